import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectedOf, TINY_CHECKPOINTS, tolerance, worstError } from './compare.ts';
import { FIXTURES, filesIn, loadInNode, readInPasses } from './node-model.ts';

describe.each(TINY_CHECKPOINTS)('%s', (name) => {
  const folder = join(FIXTURES, name);
  const { ids, logits } = expectedOf(folder);

  test.each(['float32', 'int8', 'int4'])(
    "gives PyTorch's logits as %s, over prefill and cached steps",
    async (weights) => {
      const { model } = await loadInNode(await filesIn(folder), weights, 1);
      const rows = await readInPasses(model, ids, [20, 1, 1, 2, 3]);
      expect(worstError(rows, logits)).toBeLessThan(tolerance('wasm', weights));
    },
  );
});

test.each(['qwen2', 'qwen3'])(
  '%s as int8 gives the same bits however passes are split or rolled back',
  async (name) => {
    const { model } = await loadInNode(await filesIn(join(FIXTURES, name)), 'int8', 1);
    const ids = Array.from({ length: 1100 }, (_, index) => (index * index) % 330);
    const whole = await readInPasses(model, ids, [100]);
    const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 6 });
    const property = fc.asyncProperty(fc.integer({ min: 1, max: 1080 }), sizes, async (from, split) => {
      await model.forward([...ids.slice(0, from), 5, 6, 7], 0);
      const rows = await readInPasses(model, ids.slice(0, from + 20), split, from);
      expect(rows.every((row, index) => row.every((logit, id) => logit === whole[from + index][id]))).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  },
);

test('the cache grows to the whole context', async () => {
  const { model } = await loadInNode(await filesIn(join(FIXTURES, 'llama')), 'int8', 1);
  const ids = Array.from({ length: model.info.contextLength }, (_, index) => index % 330);
  const [early] = await model.forward(ids.slice(0, 9), 1);
  await model.forward(ids.slice(0, -1), 0);
  expect((await model.forward(ids, 1))[0].every(Number.isFinite)).toBe(true);
  expect(await model.forward(ids.slice(0, 9), 1)).toEqual([early]);
  await expect(model.forward([330], 1)).rejects.toThrow('The token id 330 must be a whole number from 0 to 329.');
});
