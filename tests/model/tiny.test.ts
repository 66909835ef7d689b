import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { readLogits } from '../../src/core/engine/logits.ts';
import { Predictor } from '../../src/decoding/predictor.ts';
import { localFiles } from '../../src/model/checkpoint/local.ts';
import { CpuSession } from '../../src/model/runtime/cpu-session.ts';
import { decode, scriptedTokenizer } from '../decoding/scripted.ts';
import { diffusionFixture, expectedOf, sharedError, TINY_CHECKPOINTS, tolerance, worstError } from './compare.ts';
import { FIXTURES, filesIn } from './files.ts';
import { loadInNode, readInPasses } from './node-model.ts';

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

  test.each(['float32', 'int8'])(
    "gives PyTorch's logits as %s to sequences of different lengths in one pass",
    async (weights) => {
      const { model } = await loadInNode(await filesIn(folder), weights, 1);
      expect(await sharedError(name, model)).toBeLessThan(tolerance('wasm', weights));
    },
  );
});

describe.each(['clover', 'bd3lm'])('%s', (family) => {
  const { folders, cases, logits } = diffusionFixture(family);
  const load = async (weights) => loadInNode((await Promise.all(folders.map(filesIn))).flat(), weights, 1);

  test.each(['float32', 'int8'])("gives PyTorch's preview and commit logits as %s", async (weights) => {
    const { model } = await load(weights);
    const rows = [];
    for (const { ids, blockStarts } of cases) rows.push(...(await readLogits(model, ids, blockStarts)));
    expect(worstError(rows, logits)).toBeLessThan(tolerance('wasm', weights));
  });

  test("the block loop's second block is previewed as PyTorch would, also after losing the cache", async () => {
    const { model, tokenizer } = await load('float32');
    const { ids } = cases[1];
    const [prompt, tokenIds] = [ids.slice(0, -64), ids.slice(-64, -32)];
    const setup = {
      predictor: new Predictor(model),
      tokenizer: { ...scriptedTokenizer([]), encode: () => prompt, textStream: () => tokenizer.textStream() },
    };
    const onEvent = (event) => event.type === 'prompt' && model.forget();
    const run = await decode(
      setup,
      { mode: 'block', threshold: 0, max_new_tokens: 64 },
      { branch: { attempt: 1, tokenIds }, onEvent },
    );
    const { cells } = run.attempts[0].previews.find(({ start }) => start === 32);
    const expected = logits.subarray(-32 * 330);
    for (const [slot, { candidates }] of cells.entries()) {
      expect(candidates[0].rawLogit).toBeCloseTo(expected[slot * 330 + candidates[0].id], 3);
    }
  });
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

test.each(['llama', 'qwen3'])(
  '%s as int8 gives each sequence of a shared pass the bits that it gets alone',
  async (name) => {
    const load = async () => (await loadInNode(await filesIn(join(FIXTURES, name)), 'int8', 1)).model;
    const [alone, shared] = [await load(), await load()];
    const owners = [{}, {}, {}, {}];
    const move = fc.record({
      from: fc.nat(5),
      back: fc.constantFrom(0, 0, 0, 1, 9),
      added: fc.oneof(
        fc.array(fc.nat(3), { minLength: 1, maxLength: 3 }),
        fc.array(fc.nat(329), { minLength: 30, maxLength: 50 }),
      ),
      rows: fc.nat(3),
    });
    const passes = fc.array(fc.array(move, { minLength: 1, maxLength: 6 }), { minLength: 5, maxLength: 8 });
    const property = fc.asyncProperty(passes, async (passes) => {
      let parts = [{ tokenIds: [1, 2, 3] }];
      for (const moves of passes) {
        parts = moves.map(({ from, back, added, rows }, at) => {
          const { tokenIds } = parts[from % parts.length];
          return {
            tokenIds: [...tokenIds.slice(0, Math.max(2, tokenIds.length - back)), ...added],
            rows,
            owner: owners[at],
          };
        });
        const given = await shared.sharing.forward(parts, owners.slice(0, 3));
        for (const [at, { tokenIds, rows }] of parts.entries())
          expect(given[at]).toEqual(await alone.forward(tokenIds, rows));
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 12 });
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

test('after a cache that did not fit, a shorter text still runs', async () => {
  const { model: loaded } = await loadInNode(await filesIn(join(FIXTURES, 'llama')), 'int8', 1);
  const allocate = vi.spyOn(CpuSession.prototype, 'createCache').mockRejectedValueOnce(new RangeError('no memory'));
  loaded.reserve(4000);
  await expect(loaded.forward([5], 1)).rejects.toThrow('no memory');
  expect(await loaded.forward([5], 1)).toHaveLength(1);
  expect(allocate.mock.calls).toEqual([
    [4096, true],
    [2048, true],
  ]);
  allocate.mockRestore();
});

test('checkpoints from plain files get a name that follows their weights', async () => {
  const names = await Promise.all(
    ['llama', 'qwen3', 'llama'].map(async (folder) => (await localFiles(await filesIn(join(FIXTURES, folder)))).name),
  );
  expect(names.map((name) => name === names[0])).toEqual([true, false, true]);
});
