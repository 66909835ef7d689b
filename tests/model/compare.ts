import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const TINY_CHECKPOINTS = ['llama', 'llama-biased', 'qwen2', 'qwen3'];

const readFloats = (path) => new Float32Array(Uint8Array.from(readFileSync(path)).buffer);

/** The tokens that PyTorch read for a checkpoint of make_fixtures.py, and all the logits that it gave. */
export function expectedOf(folder) {
  const ids = JSON.parse(readFileSync(join(folder, 'expected-ids.json'), 'utf8'));
  const logits = readFloats(join(folder, 'expected-logits.f32'));
  return { ids, logits };
}

/** A text that is longer than a pass, and the error of the worst of the rows that a checkpoint gave for it from `from` on. */
export const LONG_TEXT = Array.from({ length: 320 }, (_, at) => (at * at) % 330);

export function longTextError(name, rows, from = 0) {
  const tenths = rows.map((row) => row.filter((_, id) => id % 10 === 0));
  const expected = readFloats(join(import.meta.dirname, 'fixtures/long', `${name}.f32`));
  return worstError(tenths, expected.subarray(33 * from, 33 * (from + rows.length)));
}

/**
 * The worst error over passes that beginnings of the long text share. They grow past 64 and 128 tokens, join, leave,
 * change places and go back, and some read several tokens while others read one.
 */
export async function sharedError(name, model) {
  const passes = [
    [
      [62, 3],
      [7, 7],
      [127, 40],
    ],
    [
      [63, 1],
      [8, 1],
      [128, 1],
    ],
    [
      [129, 1],
      [64, 1],
      [9, 1],
      [30, 1],
    ],
    [
      [65, 1],
      [31, 1],
      [133, 4],
      [10, 1],
    ],
    [
      [134, 1],
      [11, 1],
    ],
    [
      [66, 1],
      [135, 1],
      [32, 1],
      [100, 1],
      [1, 1],
    ],
    [[136, 1]],
  ];
  const errors = [];
  model.forget();
  for (const pass of passes) {
    const parts = pass.map(([length, rows]) => ({ tokenIds: LONG_TEXT.slice(0, length), rows }));
    const given = await model.sharing.forward(parts);
    errors.push(...pass.map(([length, rows], at) => longTextError(name, given[at], length - rows)));
  }
  return Math.max(...errors);
}

/**
 * A block diffusion fixture is a config laid over a tiny checkpoint. Each case is committed tokens and then a block to
 * preview; the second commits the block that the first previewed.
 */
export function diffusionFixture(family) {
  const folder = join(import.meta.dirname, 'fixtures', family);
  const { ids, logits } = expectedOf(folder);
  return { folders: [folder, join(folder, '..', ids.base)], cases: ids.cases, logits };
}

/** The error of the worst row, as a share of the size of that row's logits (both root mean squares). */
export function worstError(rows, expected) {
  if (rows.length * rows[0].length !== expected.length) throw new Error('The logits have the wrong shape.');
  return Math.max(
    ...rows.map((row, index) => {
      let error = 0;
      let size = 0;
      for (let id = 0; id < row.length; id++) {
        const wanted = expected[index * row.length + id];
        error += (row[id] - wanted) ** 2;
        size += wanted ** 2;
      }
      return Math.sqrt(error / size);
    }),
  );
}

/** The fixtures' weights fit 4-bit and 8-bit blocks exactly. Only the CPU's int8, which also rounds activations, strays. */
export const tolerance = (backend, weights) => (backend === 'wasm' && weights === 'int8' ? 0.1 : 1e-4);

/** KL divergence of the softmax of `logits` from that of `reference`, in nats. */
export function klDivergence(reference, logits) {
  const [p, q] = [reference, logits].map((row) => {
    const peak = row.reduce((a, b) => Math.max(a, b));
    const logMass = peak + Math.log(row.reduce((sum, logit) => sum + Math.exp(logit - peak), 0));
    return (id) => row[id] - logMass;
  });
  return reference.reduce((sum, _, id) => sum + Math.exp(p(id)) * (p(id) - q(id)), 0);
}
