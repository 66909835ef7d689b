import { create } from 'zustand';
import { createQueue } from '../../../common/queue.ts';
import type { TaskRecords } from '../../../evaluation/job.ts';
import type { JobListing, StoredJob } from './storage.ts';

/** Where a running job stands. */
export interface Progress {
  variant: number;
  runsLeft: number;
  /** Null until a turn has shown the pace. */
  secondsLeft: number | null;
}

interface Evaluation {
  /** The job on show. */
  shown: StoredJob | null;
  rows: TaskRecords;
  running: boolean;
  progress: Progress | null;
  /** Every job that the browser keeps, newest first. */
  kept: JobListing[];
}

export const useEvaluation = create<Evaluation>(() => ({
  shown: null,
  rows: new Map(),
  running: false,
  progress: null,
  kept: [],
}));

/** Whatever changes the job on show waits here for its turn. */
export const inTurn = createQueue();
let hold = new AbortController();

/** Pauses the job, and performs `action` once it has come to rest. The next pause aborts its signal. */
export function takeOver<Result>(action: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  pauseEvaluation();
  const { signal } = hold;
  return inTurn(() => action(signal));
}

/** Stops within one model pass. The runs that were under way are made again later. */
export function pauseEvaluation(): void {
  hold.abort();
  hold = new AbortController();
}

/** Throws if there is no job on show. */
export function requireShown(): StoredJob {
  const { shown } = useEvaluation.getState();
  if (!shown) throw new Error('There is no evaluation yet.');
  return shown;
}
