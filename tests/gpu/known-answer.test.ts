import ortFactory from 'onnxruntime-web/ort-wasm-simd-threaded.mjs';
import { expect, test } from 'vitest';
import { sameLogits, testLogits } from '../../src/model/gpu/known-answer.ts';
import { startCpuRuntime } from '../../src/model/runtime/cpu-session.ts';

const cpu = await startCpuRuntime(ortFactory, 1);
const PLAIN = { heads: 4, kvHeads: 2, headSize: 64 };
const KINDS = {
  plain: PLAIN,
  biased: { heads: 14, kvHeads: 2, headSize: 64, qkvBias: true, outputBias: true, mlpBias: true },
  'with norms': { heads: 16, kvHeads: 8, headSize: 128, queryKeyNorm: true },
  'two-way': { ...PLAIN, headSize: 16, diffusion: 'clover' },
};

/** The CPU, with `spoil` let loose on the slices of each pass. */
const faulty = (spoil) => async (source) => {
  const session = await cpu.open(source);
  const run = session.run.bind(session);
  session.run = (slices) => {
    spoil(slices);
    return run(slices);
  };
  return session;
};

test.each(Object.entries(KINDS))('every weight format gives one answer for attention that is %s', async (_, kind) => {
  const known = await testLogits(cpu.open, kind, 'float32');
  for (const weights of ['int8', 'int4'])
    expect(sameLogits(known, await testLogits(cpu.open, kind, weights))).toBe(true);
});

test.each([
  ['a long pass that loses a token', PLAIN, ([{ embeddings, rows }]) => rows > 31 && embeddings.fill(0, 0, 128)],
  [
    'a replay that keeps the position of its capture',
    PLAIN,
    ([slice]) => slice.past === 63 && slice.rows === 4 && Object.assign(slice, { past: 58 }),
  ],
  ['two-way attention that is causal', KINDS['two-way'], ([slice]) => Object.assign(slice, { isTwoWay: false })],
  [
    'a batch that gives all the length of its first',
    PLAIN,
    (slices) =>
      slices.map((slice) => Object.assign(slice, { past: Math.min(slice.past, slices[1]?.past ?? slice.past) })),
  ],
])('%s is noticed', async (_, kind, spoil) => {
  const known = await testLogits(cpu.open, kind, 'float32');
  expect(sameLogits(known, await testLogits(faulty(spoil), kind, 'float32'))).toBe(false);
});

test('logits that are not numbers are wrong', () => {
  expect(sameLogits([Float32Array.of(1, 2)], [Float32Array.of(1, Number.NaN)])).toBe(false);
});
