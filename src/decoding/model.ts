import type { ChatMessage, ChatTool, RunModel } from './trace.ts';

/**
 * Tokens in, logits out. It keeps the keys and values of the last sequence that it read. A sequence is causal up to the
 * first of its `blockStarts`, if it has any. From there on it is blocks, whose tokens see each other both ways; a pass
 * then reads the last block.
 */
export interface Model {
  readonly info: RunModel;
  /** The most new tokens that one pass can read. */
  readonly passLength: number;
  /** Left out if sequences must take turns. */
  readonly sharing?: Sharing | undefined;
  /** Makes room for a sequence of this length that runs alone, which may empty its cache. */
  reserve(length: number): void;
  /** How many leading tokens need not be read again. */
  cachedLength(tokenIds: readonly number[], blockStarts?: readonly number[]): number;
  /** One pass. Returns the logits after each of the last `rows` tokens; with `rows` 0 it only fills the cache. */
  forward(tokenIds: readonly number[], rows: number, blockStarts?: readonly number[]): Promise<Float32Array[]>;
  /** Empties the cache. */
  forget(): void;
}

/** Several causal sequences in one pass. Each has a cache, which begins as a copy of the one that shares most with it. */
export interface Sharing {
  /** Whether they may have several new tokens each. If not, such a sequence costs a pass of its own. */
  readonly isRagged: boolean;
  /** How many of the first of these sequences, given by their lengths, fit in the memory for caches. At least one does. */
  room(lengths: readonly number[]): number;
  /** Like `Model.forward` for each of the `parts`. The caches of the `kept` owners are not given to others. */
  forward(parts: readonly Part[], kept?: readonly object[]): Promise<Float32Array[][]>;
}

export interface Part {
  tokenIds: readonly number[];
  rows: number;
  /** Stands for its sequence from pass to pass. */
  owner?: object;
}

export interface Tokenizer {
  /** What it puts before every text, such as `<s>`, and its model expects. `encode` leaves that out. */
  readonly start: { text: string; ids: number[] };
  encode(text: string): number[];
  /** Encodes text that follows other text, so without the space that SentencePiece puts at the start. */
  encodeContinuation(text: string): number[];
  /** Cuts `text` inside each control token that it spells, such as `<|im_end|>`. Encoded apart, the parts are plain text. */
  splitControlTokens(text: string): string[];
  isControl(id: number): boolean;
  /** The prompt for a conversation, or for one user message. A last message from the assistant is left open. */
  chat(messages: string | ChatMessage[], thinking: boolean, tools?: ChatTool[]): string;
  /** The prompt that asks for the text between the two. Like `chat`, it throws a `RequestError` if it cannot. */
  fillIn(prefix: string, suffix: string): string;
  /** One token as people should see it. */
  label(id: number): string;
  /** Returns a function that takes tokens one by one and gives the whole characters that each completes. */
  textStream(): (id: number) => string;
}
