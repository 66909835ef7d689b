import type { RunModel } from './trace.ts';

/** Tokens in, logits out. It keeps the keys and values of the last sequence that it read. */
export interface Model {
  readonly info: RunModel;
  /** The most new tokens that one pass can read. */
  readonly passLength: number;
  /** The time of a pass over this many new tokens, in any unit. It decides how long a draft is worth making. */
  passCost(rows: number): number;
  /** Makes room for a sequence of this length, which may empty the cache. */
  reserve(length: number): void;
  /** How many leading tokens need not be read again. */
  cachedLength(tokenIds: readonly number[]): number;
  /** One pass. Returns the logits after each of the last `rows` tokens; with `rows` 0 it only fills the cache. */
  forward(tokenIds: readonly number[], rows: number): Promise<Float32Array[]>;
  /** Empties the cache. */
  forget(): void;
}

export interface Tokenizer {
  encode(text: string): number[];
  /** The prompt that asks `message` as the one user turn. */
  chat(message: string): string;
  /** One token as people should see it. */
  label(id: number): string;
  /** Returns a function that takes tokens one by one and gives the whole characters that each completes. */
  textStream(): (id: number) => string;
}
