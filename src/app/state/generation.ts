import { create } from 'zustand';
import { newId } from '../../common/ids.ts';
import { messageOf } from '../../common/wording.ts';
import type { Engine } from '../../core/engine/client.ts';
import type { Database } from '../../core/sqlite/database.ts';
import type { Run, RunRequest } from '../../decoding/trace.ts';
import { closeBrokenRun } from './broken-run.ts';
import { Checkpoints } from './checkpoints.ts';
import { core } from './core.ts';
import { dropRun, keep } from './history.ts';
import { requireEngine, requireRunnable, useModel } from './model.ts';
import { act, notify, type PageNotice, useNotice } from './notice.ts';
import { type Paced, pace } from './paced.ts';
import { takeAnswer } from './sql/queries.ts';
import { type Entry, type Provenance, refresh } from './viewer.ts';
import type { MessageEdit } from './workspace/draft.ts';

/** How often a run is drawn. When the model has every core, each frame stalls all its threads, so there are fewer. */
const drawIntervalMs = ({ info }: Engine): number => (info.threads >= navigator.hardwareConcurrency ? 200 : 100);

/** The earlier answer stays on show, and could be taken for this constraint's. */
const STOPPED_COMPILING: PageNotice = {
  tone: 'accent',
  message: 'Stopped before the constraint had compiled, so there is no new answer.',
};

interface Generation {
  status: 'idle' | 'running' | 'paused';
  /** The run in progress, once it has started. Null while several run together. */
  live: Entry | null;
}

export const useGeneration = create<Generation>(() => ({ status: 'idle', live: null }));

export interface RunOrder {
  request: RunRequest;
  /** For SQL: the message as the user has rewritten it. */
  messageEdit?: MessageEdit | null;
  /** For SQL: the request is that of an earlier run, whose message and database it keeps, as a branch does. */
  keepsMessage?: boolean;
  fork?: Provenance['fork'];
  paused?: boolean;
  /** Called once, when the request has been accepted and its run exists. */
  onStart(entry: Entry): void;
}

/** The model, for as long as one press of Run lasts. */
export interface Turn {
  engine: Engine;
  /** Aborted by Stop, and by loading another model. */
  signal: AbortSignal;
  /** For `core.generate`. */
  onBegin(): { paused: boolean };
  /** Paces a drawing for this model. Pause draws it at once. */
  paced(draw: () => boolean, waitsAtFirst?: boolean): Paced;
  isDiscarded(): boolean;
}

interface TurnHandle {
  /** Set while its runs can be steered. */
  engine: Engine | null;
  stopping: AbortController;
  discarded: boolean;
  drawings: Paced[];
}

/** The handle of the newest turn, whether it has begun or still waits. */
let newest: TurnHandle | undefined;

/** Stops any run in progress, then does `work` under the Pause and Stop buttons. */
export async function takeModel<Result>(work: (turn: Turn) => Promise<Result>, paused = false): Promise<Result> {
  stop();
  if (useNotice.getState() === STOPPED_COMPILING) notify(null);
  const handle: TurnHandle = { engine: null, stopping: new AbortController(), discarded: false, drawings: [] };
  newest = handle;
  useGeneration.setState({ status: paused ? 'paused' : 'running', live: null });
  try {
    return await core.takeTurn(() => inTurn(work, handle));
  } finally {
    if (newest === handle) useGeneration.setState({ status: 'idle', live: null });
  }
}

async function inTurn<Result>(work: (turn: Turn) => Promise<Result>, handle: TurnHandle): Promise<Result> {
  const engine = requireEngine();
  const unsubscribe = useModel.subscribe((model) => model.engine !== engine && handle.stopping.abort());
  try {
    return await work({
      engine,
      signal: handle.stopping.signal,
      onBegin() {
        handle.engine = engine;
        return { paused: useGeneration.getState().status === 'paused' };
      },
      paced(draw, waitsAtFirst) {
        handle.drawings.push(pace(draw, drawIntervalMs(engine), waitsAtFirst));
        return handle.drawings.at(-1)!;
      },
      isDiscarded: () => handle.discarded,
    });
  } finally {
    unsubscribe();
    Object.assign(handle, { engine: null, drawings: [] });
  }
}

/**
 * Stops any run in progress, then makes this one and keeps it in the history. `entry` is null if it was stopped before
 * it began. A request that cannot be run throws before anything on the page changes.
 */
export async function generate(order: RunOrder): Promise<{ entry: Entry | null; stopped: boolean }> {
  const { entries, stopped } = await generateTogether([order]);
  return { entry: entries[0]!, stopped };
}

/** As `generate`, for runs that share the model's passes. If one fails, the others go on to their ends. */
export async function generateTogether(asked: RunOrder[]): Promise<{ entries: (Entry | null)[]; stopped: boolean }> {
  const orders = asked.map((order) => ({
    ...order,
    request: { ...order.request, settings: requireRunnable(order.request.settings) },
  }));
  return takeModel(async (turn) => {
    const following = orders.map((order) => follow(order, turn, orders.length === 1));
    await Promise.allSettled(following);
    const entries = await Promise.all(following);
    const isNewest = newest?.stopping.signal === turn.signal;
    if (!entries.some(Boolean) && orders[0]!.request.constraint && isNewest && useModel.getState().engine) {
      notify(STOPPED_COMPILING);
    }
    return { entries, stopped: turn.signal.aborted };
  }, orders[0]!.paused);
}

/** The request as it is run: for SQL, with its database and the message that the user has written for it. */
export async function withQuestion({
  request,
  messageEdit,
  keepsMessage,
}: Omit<RunOrder, 'onStart'>): Promise<{ request: RunRequest; database?: Database }> {
  if (request.task !== 'sql') return { request };
  return (await import('./sql/index.ts')).prepareQuestion(request, messageEdit, keepsMessage);
}

/** Takes away the notice of an earlier failure. If the model is gone already, that notice says why, and stays. */
export function clearFailure(): void {
  if (useModel.getState().engine && useNotice.getState()?.tone === 'bad') notify(null);
}

async function follow(order: RunOrder, turn: Turn, isAlone: boolean): Promise<Entry | null> {
  const { engine, signal, onBegin } = turn;
  const { request, database } = await withQuestion(order);
  const provenance = {
    id: newId(),
    createdAt: Date.now(),
    source: 'live' as const,
    ...(order.fork && { fork: order.fork }),
    ...(!isAlone && { sharedPasses: true }),
  };
  const checkpoints = new Checkpoints(keep);
  let run: Run | null = null;
  let entry: Entry | null = null;

  const draw = (): boolean => {
    if (!run?.attempts.length) return false;
    const isFirst = !entry;
    entry = { ...provenance, run };
    if (isFirst) {
      clearFailure();
      order.onStart(entry);
    }
    if (isAlone) useGeneration.setState({ live: entry });
    refresh(entry);
    const { steps, previews } = run.attempts[0]!;
    const hasToken = steps.length > 0 || previews !== undefined;
    if (hasToken && !run.outcome) checkpoints.update(entry, useGeneration.getState().status === 'paused');
    return hasToken;
  };
  // A branch's given tokens come in a rush, and waiting for them saves a flicker.
  const drawing = turn.paced(draw, request.branch !== undefined);
  const onUpdate = (latest: Run): void => {
    run = latest;
    drawing.soon();
  };

  try {
    await core.generate(engine, request, { database, signal, onBegin, onUpdate });
  } catch (error) {
    const partial = run as Run | null;
    if (partial?.attempts.length && !partial.outcome) run = closeBrokenRun(partial, messageOf(error));
    throw error;
  } finally {
    drawing.now();
    checkpoints.end();
    if (entry) void act(() => (turn.isDiscarded() ? dropRun(provenance.id) : keep(entry!)));
  }
  if (entry && !turn.isDiscarded()) takeAnswer(entry);
  return entry;
}

/** Ends the run in progress within one model pass. With `discard`, it is left out of the history. */
export function stop({ discard = false } = {}): void {
  if (!newest || newest.stopping.signal.aborted) return;
  newest.discarded = discard;
  newest.stopping.abort();
}

export function pause(): void {
  steer('paused', (engine) => engine.pause());
  for (const drawing of newest?.drawings ?? []) drawing.now();
}

export function resume(): void {
  steer('running', (engine) => engine.resume());
}

/** Lets one more token through, and holds there. */
export function step(): void {
  steer('paused', (engine) => engine.step());
}

function steer(status: Generation['status'], command: (engine: Engine) => void): void {
  if (useGeneration.getState().status === 'idle') return;
  useGeneration.setState({ status });
  if (newest?.engine) command(newest.engine);
}
