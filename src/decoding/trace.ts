import type { output } from 'zod/mini';
import type { Settings } from './settings.ts';
import type * as schema from './trace-schema.ts';

/** The list of tasks adds a key for each. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled by declaration merging
export interface KnownTasks {}
export type TaskName = keyof KnownTasks;

export interface RunRequest extends output<typeof schema.request> {
  task: TaskName;
  settings: Settings;
}

/** All that is known about one run. Every view, export and replay is a function of this. */
export interface Run extends output<typeof schema.run> {
  request: RunRequest;
}

export type ChatMessage = output<typeof schema.chatMessage>;
export type Constraint = output<typeof schema.constraint>;
export type Pressure = output<typeof schema.pressure>;
export type ChatTool = output<typeof schema.chatTool>;
export type ToolCall = output<typeof schema.toolCall>;
export type RunModel = output<typeof schema.model>;
export type PromptMarks = output<typeof schema.promptMarks>;
export type Diffusion = output<typeof schema.diffusion>;
export type Attempt = output<typeof schema.attempt>;
export type Sampling = output<typeof schema.sampling>;
export type AttemptEnd = output<typeof schema.attemptEnd>;
export type Verdict = output<typeof schema.verdict>;
export type TestResult = output<typeof schema.testResult>;
export type Outcome = output<typeof schema.outcome>;
export type VoteGroup = output<typeof schema.voteGroup>;
export type Step = output<typeof schema.step>;
export type Cell = output<typeof schema.cell>;
export type Candidate = output<typeof schema.candidate>;
export type StopState = output<typeof schema.stopState>;
export type OutlineNode = output<typeof schema.outlineNode>;
/** Makes a run start inside an attempt: its first tokens are given, and the model goes on from there. */
export type Branch = output<typeof schema.branch>;
/** The controls' sampling, one of the two retries', or that of the votes. */
export type Rung = output<typeof schema.rung>;
/** An attempt's start inside an earlier one. Its steps before `index` are copies, with a `pass` of 0. */
export type Rewind = output<typeof schema.rewind>;
/** One pass over a block of slots. */
export type Preview = output<typeof schema.preview>;
/** One step of a beam search, in which every live beam grows by a token. */
export type BeamRound = output<typeof schema.beamRound>;
export type BeamCandidate = output<typeof schema.beamCandidate>;
/** How one token was chosen among its rivals. */
export type Choice = output<typeof schema.choice>;
/** Enough of a row of raw logits to try other settings without the model. */
export type StoredRow = output<typeof schema.storedRow>;
/** Offsets into an attempt's text, in UTF-16 code units. */
export type Span = output<typeof schema.span>;
/** The name of a stop rule: one of the loop's, or of the task's. */
export type StopReason = StopState['rule'];

/** Whether a test showed the answer to be wrong. */
export function failsTests({ tests = [] }: Pick<Verdict, 'tests'>): boolean {
  return tests.some(({ status }) => status === 'failed' || status === 'error' || status === 'timeout');
}

/** Whether the answer was checked and found right: a test passed, and every other passed too or had nothing to check. */
export function passesTests({ tests = [] }: Pick<Verdict, 'tests'>): boolean {
  const checks = tests.filter(({ status }) => status !== 'unchecked');
  return checks.length > 0 && checks.every(({ status }) => status === 'passed');
}

export type TraceEvent =
  | ({ type: 'start' } & Pick<
      Run,
      | 'request'
      | 'model'
      | 'promptText'
      | 'promptTokens'
      | 'promptIds'
      | 'promptMarks'
      | 'promptWarnings'
      | 'unenforced'
      | 'labels'
    >)
  | { type: 'prompt'; read: number }
  | ({ type: 'attempt' } & Pick<Attempt, 'number' | 'sampling' | 'rung' | 'ballot' | 'rewind'>)
  | { type: 'step'; step: Step; labels: Record<number, string> }
  | { type: 'preview'; preview: Preview; labels: Record<number, string> }
  | { type: 'round'; round: BeamRound; labels: Record<number, string> }
  | { type: 'end'; end: AttemptEnd }
  | { type: 'finish'; outcome: Outcome };

/**
 * The run after these events. `run` is null before the `start` event. Whatever changed is a new object, except
 * `labels`, which only ever gains entries and is shared.
 */
export function applyEvents(run: Run | null, events: TraceEvent[]): Run {
  return events.reduce(applyEvent, run as Run);
}

function applyEvent(run: Run, event: TraceEvent): Run {
  switch (event.type) {
    case 'start': {
      const { type: _, ...header } = event;
      return { ...header, promptRead: 0, labels: { ...header.labels }, attempts: [] };
    }
    case 'prompt':
      return { ...run, promptRead: event.read };
    case 'attempt': {
      const { type: _, ...header } = event;
      return { ...run, attempts: [...run.attempts, { ...header, steps: [] }] };
    }
    case 'step':
      Object.assign(run.labels, event.labels);
      return withLastAttempt(run, (attempt) => ({ ...attempt, steps: [...attempt.steps, event.step] }));
    case 'preview':
      Object.assign(run.labels, event.labels);
      return withLastAttempt(run, (attempt) => ({
        ...attempt,
        previews: [...(attempt.previews ?? []), event.preview],
      }));
    case 'round':
      Object.assign(run.labels, event.labels);
      return withLastAttempt(run, (attempt) => ({ ...attempt, rounds: [...(attempt.rounds ?? []), event.round] }));
    case 'end':
      return withLastAttempt(run, (attempt) => ({ ...attempt, end: event.end }));
    case 'finish':
      return { ...run, outcome: event.outcome };
  }
}

function withLastAttempt(run: Run, change: (attempt: Attempt) => Attempt): Run {
  return { ...run, attempts: run.attempts.with(-1, change(run.attempts.at(-1)!)) };
}

/** The first token that left the constraint. A grammar knows fewer spellings than the validator, so a valid answer has none. */
export function leftConstraintAt({ steps, end }: Attempt): number | undefined {
  const index = end?.verdict.valid ? -1 : steps.findIndex(({ pressure }) => pressure?.left);
  return index < 0 ? undefined : index;
}

/** The attempt that is the answer, or the newest while the run goes on. */
export function answerOf({ attempts, outcome }: Run): Attempt | undefined {
  return attempts.find(({ number }) => number === outcome?.finalAttempt) ?? attempts.at(-1);
}
