import type { OutlineNode, StopReason, StopState, Verdict } from './trace.ts';

/** What the loop needs to know about one kind of answer: Python, SQL or plain text. */
export interface Task {
  /** The user's message in the chat template. */
  message: string;
  /** Text that opens the model's answer and counts as prompt, such as a code fence. */
  opening: string;
  /** Starts following one attempt. */
  watch(): Watcher;
  /** Judges a finished attempt. `text` is what the stop rule kept. */
  judge(text: string, stopReason: StopReason): Promise<Verdict>;
}

export interface Watcher {
  /** Called after every token with all text so far, which only ever grows, and the number of tokens behind it. */
  read(text: string, tokenCount: number): Reading | Promise<Reading>;
  /**
   * Called once, when a rule that is not the task's own ends the attempt. Returns how many characters of `text` belong
   * to the answer, so that a half-written fence or example call can be trimmed.
   */
  finish?(text: string, stopReason: StopReason): number;
  dispose?(): void;
}

export interface Reading {
  /** The state of each of the task's own stop rules. The first one with the status `fired` ends the attempt. */
  stops: StopState[];
  /** With a fired rule: how many characters belong to the answer. All of them, if left out. */
  keep?: number;
  /** Present only when it differs from the last one given. */
  outline?: OutlineNode[];
  /** Present only when they differ from the last ones given. */
  faults?: Span[];
}

/** Offsets into an attempt's text, in UTF-16 code units. */
export interface Span {
  from: number;
  to: number;
}
