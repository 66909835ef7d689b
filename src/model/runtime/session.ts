import type { Architecture } from '../checkpoint/config.ts';

/** The inputs of the decoder graph, apart from the cache. */
export interface PassInputs {
  embeddings: { data: Float32Array; dims: number[] };
  wanted: { data: Int32Array; dims: number[] };
  last: { data: Int32Array; dims: number[] };
  total: { data: Int32Array; dims: number[] };
}

/** The decoder graph on one backend, with a cache that each pass updates in place. */
export interface Session {
  /** A pass is padded to at least this many rows. */
  readonly leastRows: number;
  /** The most rows of a causal pass. */
  readonly mostRows: number;
  /** What a pass costs whatever its length, measured in the time that one more row takes. */
  readonly overheadRows: number;
  /** Replaces the cache with an empty one that holds this many tokens. */
  allocateCache(capacity: number): void;
  /** The wanted rows of logits, end to end. They may be overwritten by the next pass. */
  run(inputs: PassInputs): Promise<Float32Array>;
}

export interface SessionSource {
  architecture: Architecture;
  graph: Uint8Array;
  tensors: Map<string, Uint8Array>;
}
