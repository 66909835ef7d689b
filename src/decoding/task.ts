import type { Grammar } from './grammar.ts';
import type { Settings } from './settings.ts';
import type { OutlineNode, RunRequest, Span, StopReason, StopState, Verdict } from './trace.ts';

/** What the loop needs to know about one kind of answer, while it writes one. */
export interface Task {
  /** The user's message in the chat template. */
  message: string;
  /** Asks in another way: `messages` take the place of `message`, which is otherwise `raw`, or the prefix to a `suffix`. */
  form?: Pick<RunRequest, 'messages' | 'tools' | 'raw' | 'suffix'>;
  /** The message holds data, so a control token that is spelt out in it must reach the model as plain text. */
  isLiteral?: boolean;
  /** Text that opens the model's answer and counts as prompt, such as a code fence. */
  opening: string;
  /** What the answer must fit, token by token. */
  grammar?: Grammar;
  /** Starts following one attempt. */
  watch(): Watcher;
  /** Judges a finished attempt. `text` is what the stop rule kept. */
  judge(text: string, stopReason: StopReason): Promise<Verdict>;
  /**
   * For each piece that might follow `text`: why no valid answer can begin that way, or null. A piece of null ends the
   * answer, and U+FFFD stands for a character that is not whole yet.
   */
  vetoes?(text: string, pieces: (string | null)[]): Promise<(string | null)[]>;
  /** Where a failed attempt may have gone wrong. */
  suspects?(text: string, verdict: Verdict): Suspect[] | Promise<Suspect[]>;
  /** How many characters of a failed attempt the next retry may keep, if not 0. */
  soundPart?(text: string, verdict: Verdict): number;
  /** What a valid answer gives, for a vote. Null if it gives nothing after all. */
  resultOf?(output: string): Promise<AnswerResult | null>;
}

/** A stretch of a failed attempt in which another token might mend it. */
export interface Suspect extends Span {
  /** What was wrong, for people. */
  reason: string;
  /** Whether an attempt that begins with `text` can still mend it. Any can, if this is left out. */
  mends?(text: string): boolean;
}

export interface AnswerResult {
  /** Equal for results that count as the same. */
  key: string;
  summary: string;
  empty: boolean;
}

export interface Watcher {
  /**
   * Called after every token with all text so far, which only ever grows, and the number of tokens behind it. For a
   * beam that forks, the first call comes in mid-answer, and must stop where one for every token would have.
   */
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

/**
 * What a change of one of a task's settings can do to an attempt. It may change `nothing` in it, when one of the task's
 * rules `stops` it, which tokens the task `vetoes`, or the `prompt`. Only the model can settle any but the first.
 */
export type Bearing = 'nothing' | 'stops' | 'vetoes' | 'prompt';

/** What what-if must know of a run's task, which it does not load. */
export interface TaskTraits {
  /** For each of the task's settings. */
  bearings: Partial<Record<string, Bearing>>;
  /** Whether the task may veto tokens in an attempt, which may have begun inside an earlier one. */
  mayVeto(settings: Settings, isRewound: boolean): boolean;
}
