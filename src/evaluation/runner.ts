import { RequestError } from '../common/failure.ts';
import type { Run, RunRequest, Verdict } from '../decoding/trace.ts';
import { answerOf } from '../decoding/trace.ts';
import {
  type Entry,
  type Grade,
  type Job,
  type Result,
  requestFor,
  runsIn,
  type TaskRecord,
  type TaskRecords,
  type Turn,
  turnsLeft,
} from './job.ts';
import type { EvalTask } from './task-set.ts';

/** A task that cannot be counted, through no fault of an answer. */
export class TaskFault extends Error {}

export interface Grader {
  /** Throws a `TaskFault` if the task's key is broken. */
  vet(task: EvalTask): Promise<void>;
  /** `verdict` is the run's own, on the answer `output`. */
  grade(task: EvalTask, output: string, verdict: Verdict): Promise<Grade>;
}

/** The model, while the runner has it to itself. */
export interface Decoder {
  forget(): Promise<void>;
  /** Calls may overlap. Throws a `RequestError` if the prompt does not fit, and gives null if stopped before it began. */
  decode(request: RunRequest): Promise<Run | null>;
}

/** What a job is run with. */
export interface JobContext {
  grader: Grader;
  withModel<Value>(work: (decoder: Decoder) => Promise<Value>): Promise<Value>;
  /** Makes a run that is not measured, so that the first one that is does not pay for starting things up. */
  warmUp(request: RunRequest): Promise<void>;
  /** Told of the oldest run under way whenever one ends, with how many are left, that one included. */
  onRun(task: number, variant: number, left: number): void;
  /** Takes the rows that a turn has changed. */
  onTurn(changed: TaskRecords): Promise<void>;
  signal: AbortSignal;
}

/** After a pause, the answers that were finished are still graded for this long. The rest are made again. */
const GRADING_AFTER_PAUSE_MS = 2000;

/** A finished run, as far as grading needs it. */
interface Answer extends Entry {
  cost: Omit<Result, keyof Grade>;
  verdict: Verdict;
}

/** Runs what `known` lacks. An abort, or an error that is not one task's fault, rejects and keeps the answers that were finished and can be graded. */
export async function runJob(job: Job, known: TaskRecords, context: JobContext): Promise<void> {
  const { grader, signal } = context;
  const rows = new Map(known);
  const turns = turnsLeft(job, rows);
  let left = runsIn(turns);
  const rowOf = (task: number): TaskRecord => rows.get(task) ?? { results: job.variants.map(() => undefined) };
  const requestOf = ({ task, variant }: Entry): RunRequest =>
    requestFor(job.set.tasks[task]!.question, job.variants[variant]!);

  /** Leaves out a task that is known to be broken, or that the work shows to be. */
  async function attempt(task: number, work: () => Promise<void>): Promise<void> {
    try {
      if (!rowOf(task).fault) await work();
    } catch (error) {
      if (!(error instanceof TaskFault || error instanceof RequestError)) throw error;
      rows.set(task, { ...rowOf(task), fault: error.message });
    }
  }

  async function vet(turn: Turn): Promise<void> {
    for (const { task } of turn) {
      signal.throwIfAborted();
      if (!rows.has(task)) await attempt(task, async () => grader.vet(job.set.tasks[task]!));
      rows.set(task, rowOf(task));
    }
  }

  /** Fills `answers`, also if a run fails. */
  async function decode(turn: Turn, decoder: Decoder, answers: Map<Entry, Answer>): Promise<void> {
    if (!job.share) await decoder.forget();
    const [open, start] = [[...turn], performance.now()];
    let tokens = 0;
    const decodeOne = async (entry: Entry): Promise<void> => {
      await attempt(entry.task, async () => {
        const run = await decoder.decode(requestOf(entry));
        if (!run) return;
        const cost = { ...measure(run), seconds: 0 };
        tokens += cost.tokens;
        // A run that was stopped ends like any other, but its answer is not the variant's.
        if (!signal.aborted) answers.set(entry, { ...entry, cost, verdict: finalVerdict(run) });
      });
      open.splice(open.indexOf(entry), 1);
      left--;
      if (open[0] && !signal.aborted) context.onRun(open[0].task, open[0].variant, left);
    };
    const outcomes = await Promise.allSettled(turn.map(decodeOne));
    const seconds = (performance.now() - start) / 1000;
    for (const { cost } of answers.values()) cost.seconds = (seconds * cost.tokens) / Math.max(tokens, 1);
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  async function grade(answers: Answer[]): Promise<void> {
    let deadline: number | undefined;
    for (const { task: index, variant, cost, verdict } of answers) {
      if (signal.aborted) deadline ??= performance.now() + GRADING_AFTER_PAUSE_MS;
      if (deadline && performance.now() > deadline) return;
      await attempt(index, async () => {
        const [task, { results }] = [job.set.tasks[index]!, rowOf(index)];
        // Equal JSON texts need not be equally valid: the budget may have cut off one of them.
        const twin = task.question.task !== 'text' && results.find((result) => result?.output === cost.output);
        const given = twin || (await grader.grade(task, cost.output, verdict));
        rows.set(index, { results: results.with(variant, { ...given, ...cost }) });
      });
    }
  }

  if (turns[0] && !job.share) await context.warmUp(requestOf(turns[0][0]!));
  for (const turn of turns) {
    context.onRun(turn[0]!.task, turn[0]!.variant, left);
    await vet(turn);
    const answers = new Map<Entry, Answer>();
    const failures: unknown[] = [];
    await context.withModel((decoder) => decode(turn, decoder, answers)).catch((error) => failures.push(error));
    await grade(turn.flatMap((entry) => answers.get(entry) ?? [])).catch((error) => failures.push(error));
    const changed = turn.map(({ task }) => [task, rowOf(task)] as const);
    await context.onTurn(new Map(changed.filter(([, { fault, results }]) => fault || results.some(Boolean))));
    if (failures.length > 0) throw failures[0];
    signal.throwIfAborted();
  }
}

function finalVerdict(run: Run): Verdict {
  return answerOf(run)!.end!.verdict;
}

/** A finished run's answer, and what it cost. */
export function measure(run: Run): Pick<Result, 'output' | 'retries' | 'tokens'> {
  const { attempts } = run;
  return {
    output: finalVerdict(run).output,
    retries: attempts.length - new Set(attempts.map(({ ballot }) => ballot)).size,
    tokens: attempts.reduce((sum, { steps, rewind }) => sum + Math.max(0, steps.length - (rewind?.index ?? 0)), 0),
  };
}
