import type { Architecture } from '../checkpoint/config.ts';
import type { ElementType, TensorSpec } from '../graph/builder.ts';
import type { Layout } from '../weights/layout.ts';

/** The level at which onnxruntime logs only errors. */
export const LOG_ERRORS = 3;

/** The message of an error of onnxruntime, without the file and the C++ signature that come before its reason. */
export function withoutSourcePlace(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/^.*(ERROR_MESSAGE:|was false\.)/s, '').trim();
}

/** Inputs of a graph, by name. */
export type PassInputs = Record<string, Input>;

export interface Input {
  type: Exclude<ElementType, 'int8' | 'uint8' | 'float16'>;
  data: Float32Array | Int32Array | BigInt64Array | Uint8Array;
  dims: number[];
}

/** The keys and values of one sequence, which passes update in place. */
export interface Cache {
  /** Takes the positions from `start` up to `end` from another cache of its session. */
  copyFrom(source: this, start: number, end: number): void;
  free(): void;
}

/** The caches of shared passes grow by this many tokens. */
export const CACHE_STEP = 64;
export const roundedUp = (length: number): number => CACHE_STEP * Math.ceil(length / CACHE_STEP);

/** One sequence's part of a pass. */
export interface Slice<Kind extends Cache = Cache> {
  cache: Kind;
  /** How many positions of the cache come before the new tokens. */
  past: number;
  /** The new tokens, as a row each. */
  embeddings: Float32Array;
  rows: number;
  /** How many of the last rows give logits. */
  wanted: number;
  isTwoWay: boolean;
}

/** The decoder on one backend. */
export interface Session<Kind extends Cache = Cache> {
  /** The most rows of a causal pass. */
  readonly mostRows: number;
  /** What sequences can share: nothing, a batch with one new token each, or a pass with any number each. */
  readonly sharing: 'none' | 'batch' | 'ragged';
  /** A cache for this many tokens. The `main` one serves a sequence that runs alone. Rejects if there is no memory. */
  createCache(capacity: number, isMain: boolean): Promise<Kind>;
  /** The wanted rows of logits of each slice. No two have one cache. */
  run(slices: Slice<Kind>[]): Promise<Float32Array[][]>;
}

export const integers = (values: number[]): Input => ({
  type: 'int32',
  data: Int32Array.from(values),
  dims: [values.length],
});

/** Tells attention where the new tokens of a batch stand. */
export function positionInputs(
  { diffusion }: Architecture,
  batch: Pick<Slice, 'past' | 'rows' | 'isTwoWay'>[],
): PassInputs {
  const ends = batch.map(({ past, rows }) => past + rows);
  const { past, isTwoWay } = batch[0]!;
  return {
    last: integers(ends.map((end) => end - 1)),
    total: integers([Math.max(...ends)]),
    ...(diffusion && {
      first: { type: 'int64', data: BigInt64Array.of(BigInt(past)), dims: [1] },
      twoWay: { type: 'bool', data: Uint8Array.of(+isTwoWay), dims: [1] },
    }),
  };
}

/** All inputs of the whole decoder but the cache, for slices of equal sizes. It gives a row even if none is wanted. */
export function decoderInputs(architecture: Architecture, batch: Slice[]): PassInputs {
  const { rows, wanted, embeddings } = batch[0]!;
  const data = new Float32Array(batch.length * embeddings.length);
  for (const [index, slice] of batch.entries()) data.set(slice.embeddings, index * embeddings.length);
  return {
    embeddings: { type: 'float32', data, dims: [batch.length, rows, architecture.hiddenSize] },
    wanted: integers(lastIndexes(rows, Math.max(wanted, 1))),
    ...positionInputs(architecture, batch),
  };
}

/** The `count` indexes before `end`. */
export const lastIndexes = (end: number, count: number): number[] =>
  Array.from({ length: count }, (_, index) => end - count + index);

/** Gives each row a buffer of its own, so that keeping one does not keep the others. */
export function copyRows(logits: Float32Array, vocabSize: number): Float32Array[] {
  return Array.from({ length: logits.length / vocabSize }, (_, row) =>
    logits.slice(row * vocabSize, (row + 1) * vocabSize),
  );
}

export interface SessionSource {
  layout: Layout;
  tensors: Map<string, Uint8Array>;
}

/** onnxruntime on one backend. */
export interface Runtime {
  /** What the check found out about the device, by label. */
  readonly facts?: Record<string, string>;
  /** Throws the fault `device` unless the backend can run this model right. It needs no weights. */
  check?(layout: Layout): Promise<void>;
  /** Memory for one of the layout's tensors. Unless it is resident, it is zeroed and has a buffer to itself. */
  allocate(spec: TensorSpec): Uint8Array;
  open(source: SessionSource): Promise<Session>;
}
