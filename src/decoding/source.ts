import type { Choice, Pressure, StoredRow, TraceEvent } from './trace.ts';

export interface ChosenToken extends Choice {
  row: StoredRow;
  pass: number;
  pressure?: Pressure;
}

/** Where the tokens of one attempt come from: one at a time, a block at a time, or a beam search. */
export interface TokenSource {
  /** Model passes so far. */
  readonly passes: number;
  /**
   * Returns the token after `sequence`, which is the prompt and every token returned so far, or null once the user
   * stops. It yields an event between any two passes, so that a stop can get in. `text` is the answer so far, or null
   * while the model is thinking.
   */
  next(sequence: readonly number[], text: string | null): AsyncGenerator<TraceEvent, ChosenToken | null>;
  dispose?(): void;
}
