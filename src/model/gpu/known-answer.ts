import type { Architecture } from '../checkpoint/config.ts';
import type { ModelInfo, WeightFormat } from '../info.ts';
import { CachedModel } from '../runtime/cached-model.ts';
import type { Runtime } from '../runtime/session.ts';
import { Layout } from '../weights/layout.ts';
import { syntheticWeights } from '../weights/synthetic.ts';

/** The parts of an architecture that decide which kernels attention runs on. */
export type Attention = Pick<Architecture, 'heads' | 'kvHeads' | 'headSize'> & Partial<Architecture>;

/**
 * onnxruntime has other kernels for a long pass, for a few tokens and for one. The short passes come twice, so that
 * they are also replayed, and on both sides of token 64, where a second tile of keys begins.
 */
const PASSES = [58, 4, 1, 4, 1, 36];
const TWO_WAY_BLOCK = 32;
/** Where the sequences of a batch part from the first, which is on both sides of token 64 too. */
const FORKS = [70, 9, 63];

/** A row's error as a share of its size. This is far above rounding, and far below what a faulty kernel gives. */
const TOLERANCE = 1e-3;

/** The logits of a tiny made-up model that has this kind of attention, as a GPU gets it in this format. */
export async function testLogits(
  open: Runtime['open'],
  attention: Attention,
  weights: WeightFormat,
): Promise<Float32Array[]> {
  const architecture = tinyArchitecture(attention);
  const layout = new Layout(architecture, 'webgpu', weights);
  const { tensors, lookUp } = syntheticWeights(layout);
  const session = await open({ layout, tensors });
  const { contextLength, vocabSize } = architecture;
  const model = new CachedModel({ contextLength, vocabSize } as ModelInfo, architecture, session, lookUp);
  const logits: Float32Array[] = [];
  const tokens = (more: number): number[] => Array.from({ length: logits.length + more }, (_, at) => at % vocabSize);
  for (const pass of PASSES) {
    for (let left = pass; left > 0; left -= model.passLength) {
      const rows = Math.min(left, model.passLength);
      logits.push(...(await model.forward(tokens(rows), rows)));
    }
  }
  const read = tokens(0);
  for (const added of [[1], [1, 2]]) {
    const parts = FORKS.map((length) => ({ tokenIds: [...read.slice(0, length), ...added], rows: 1 }));
    if (model.sharing) logits.push(...(await model.sharing.forward(parts)).flat());
    else for (const { tokenIds } of parts) logits.push(...(await model.forward(tokenIds, 1)));
  }
  if (architecture.diffusion) {
    logits.push(...(await model.forward([...read, ...read.slice(0, TWO_WAY_BLOCK)], TWO_WAY_BLOCK, [read.length])));
  }
  return logits;
}

export function sameLogits(known: Float32Array[], given: Float32Array[]): boolean {
  return known.every(
    (row, at) => Math.hypot(...row.map((logit, id) => logit - given[at]![id]!)) < TOLERANCE * Math.hypot(...row),
  );
}

function tinyArchitecture(attention: Attention): Architecture {
  const pairs = attention.headSize / 2;
  return {
    qkvBias: false,
    outputBias: false,
    mlpBias: false,
    queryKeyNorm: false,
    diffusion: null,
    ...attention,
    vocabSize: 64,
    hiddenSize: 128,
    mlpSize: 128,
    layers: 1,
    contextLength: 192,
    normEpsilon: 1e-6,
    ropeFrequencies: Array.from({ length: pairs }, (_, pair) => 10_000 ** (-pair / pairs)),
    tiedHead: false,
  };
}
