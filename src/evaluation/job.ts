import { isSameModel } from '../decoding/same-model.ts';
import type { RunRequest } from '../decoding/trace.ts';
import type { Doubted } from '../tasks/sql/scoring/doubts.ts';
import type { EvalTask, Question, TaskSet } from './task-set.ts';
import type { Variant } from './variants.ts';

export interface JobModel {
  name: string;
  backend: string;
  weights: string;
  promptTemplate?: string;
  /** A few of its logits, which tell apart two models of one name. */
  fingerprint: number[];
}

/** What tells a job's database from another of its name. */
export interface JobDatabase {
  path: string;
  digest: string;
  isWalMissing: boolean;
}

/** What is to be measured. It does not change once it has begun. */
export interface Job {
  id: string;
  createdAt: number;
  model: JobModel;
  /** Holds only the chosen tasks. */
  set: TaskSet;
  /** By the names that its tasks use. Jobs of version 0.2.0 have none. */
  databases?: Map<string, JobDatabase>;
  variants: Variant[];
  /** Variants use each other's work, so their times say nothing. */
  share: boolean;
}

/** What the key says of an answer. */
export interface Grade extends Doubted {
  /** Absent for a JSON task with no expected value. */
  right?: boolean;
  /** The Python compiles and is not empty, the query runs, or the JSON is whole and fits its schema. */
  valid: boolean;
  /** For JSON with an expected value: the share of its fields that the answer has. */
  fields?: number;
  /** For SQL. */
  reward?: number;
  reason: string;
}

/** One variant's answer to one task. */
export interface Result extends Grade {
  output: string;
  /** Attempts after the first of each vote. */
  retries: number;
  /** Over all attempts, without those that a rewind copied. */
  tokens: number;
  /** Its share of the time of the runs that it shared passes with, which goes by their tokens. */
  seconds: number;
}

/** All that is known of one task. */
export interface TaskRecord {
  /** For each variant, once it has answered. */
  results: (Result | undefined)[];
  /** Why the task cannot be counted, through no fault of an answer. */
  fault?: string;
}

/** Records by the index of their task. A task that has not been reached has none. */
export type TaskRecords = ReadonlyMap<number, TaskRecord>;

/** One variant's run on one task, by their indexes. */
export interface Entry {
  task: number;
  variant: number;
}

/** Runs that are started together, and share passes. */
export type Turn = Entry[];

/** The most tasks of a round. SQL rounds are longer, since each variant reads the schema again at the start of one. */
const ROUND_SIZE = { python: 16, sql: 32, text: 16 };

/** The only way from a task to a run. It is given no key, so none can leak. */
export function requestFor(question: Question, { settings }: Variant): RunRequest {
  return { ...question, settings };
}

/**
 * The order of work: rounds of tasks on one database, in which the variants take turns to go first. When they share
 * their work, a round is one turn.
 */
export function turnsOf({ set, variants, share }: Job): Turn[] {
  const groups = new Map<string, number[]>();
  for (const [index, { question }] of set.tasks.entries()) {
    const name = `${question.task} ${question.database}`;
    if (!groups.get(name)?.push(index)) groups.set(name, [index]);
  }
  const rounds = [...groups.values()].flatMap((group) => {
    const count = Math.ceil(group.length / ROUND_SIZE[set.tasks[group[0]!]!.question.task]);
    const edge = (round: number): number => Math.round((round * group.length) / count);
    return Array.from({ length: count }, (_, round) => group.slice(edge(round), edge(round + 1)));
  });
  return rounds.flatMap((tasks, round) =>
    share
      ? [tasks.flatMap((task) => variants.map((_, variant) => ({ task, variant })))]
      : variants.map((_, place) => tasks.map((task) => ({ task, variant: (place + round) % variants.length }))),
  );
}

/** What is still to run. */
export function turnsLeft(job: Job, rows: TaskRecords): Turn[] {
  const isOpen = ({ task, variant }: Entry): boolean => !rows.get(task)?.fault && !rows.get(task)?.results[variant];
  return turnsOf(job)
    .map((turn) => turn.filter(isOpen))
    .filter((turn) => turn.length > 0);
}

export const runsIn = (turns: Turn[]): number => turns.flat().length;

/** The tasks that count: sound ones that every variant has answered. So all figures are paired at all times. */
export function pairedRows({ set, variants }: Job, rows: TaskRecords): { task: EvalTask; results: Result[] }[] {
  return set.tasks.flatMap((task, index) => {
    const row = rows.get(index);
    return row && !row.fault && variants.every((_, variant) => row.results[variant])
      ? [{ task, results: row.results as Result[] }]
      : [];
  });
}

/** Whether these are the same weights, computed and prompted in the same way. */
export function isSameJobModel(a: JobModel, b: JobModel): boolean {
  const isNear = (logit: number, at: number): boolean => Math.abs(logit - b.fingerprint[at]!) < 1e-3;
  return isSameModel(a, b) && a.promptTemplate === b.promptTemplate && a.fingerprint.every(isNear);
}

/** Says which model a job needs. */
export function otherModelText({ name, weights, backend, promptTemplate }: JobModel, isAnyLoaded: boolean): string {
  const template = promptTemplate ? `, the template ${JSON.stringify(promptTemplate)}` : '';
  const wanted = `${name.split('/').at(-1)} (${weights} weights, ${backend} backend${template})`;
  return `This evaluation was begun with ${wanted}, and ${isAnyLoaded ? 'cannot go on with another model' : 'needs it loaded'}.`;
}
