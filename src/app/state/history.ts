import { createStore, delMany, get, setMany, update, values } from 'idb-keyval';
import { create } from 'zustand';
import { createQueue } from '../../common/queue.ts';
import { counted } from '../../common/wording.ts';
import type { TaskName } from '../../decoding/trace.ts';
import { answerOf } from '../../decoding/trace.ts';
import { closeBrokenRun } from './broken-run.ts';
import { type Mark, markOf } from './mark.ts';
import { runFiles } from './sharing/run-files.ts';
import { moveToTrash } from './undo/trash.ts';
import type { Entry, Provenance } from './viewer.ts';

export const MOST_RUNS = 100;
export const MOST_BYTES = 200e6;
const LONGEST_TITLE = 200;
const UNFINISHED = 'This is as far as it had come. Its tab was closed or reloaded, or is still running it';

/** A run or a spread in the history. It stays packed as a file until it is opened. */
export interface KeptRun extends Provenance {
  task: TaskName;
  title: string;
  model: string;
  tokens: number;
  /** Format 1 has none, until `addMarks` has read the run. */
  mark?: Mark | 'unfinished';
  /** Only for a spread, which has no mark: how many of its runs finished. */
  answers?: number;
  file: Blob;
}

/** The runs of all tabs, newest first. They survive a reload. */
export const useHistory = create<{ runs: KeptRun[] }>(() => ({ runs: [] }));

const database = createStore('decodescope-history', 'runs');
const otherTabs = new BroadcastChannel('decodescope-history');
const inTurn = createQueue();

otherTabs.onmessage = () => void loadHistory();

async function read(): Promise<KeptRun[]> {
  const runs = (await values<KeptRun>(database)).sort((a, b) => b.createdAt - a.createdAt);
  useHistory.setState({ runs });
  return runs;
}

export async function loadHistory(): Promise<void> {
  await inTurn(read);
}

/** Makes a change to the stored runs, and shows it in every tab. */
function change(work: () => Promise<unknown>): Promise<void> {
  return inTurn(async () => {
    await work();
    await read();
    otherTabs.postMessage(null);
  });
}

/** Adds a run, or its later self. One that is still going is stored as if it had broken off there. */
export function keep({ run: asItIs, ...provenance }: Entry): Promise<void> {
  return change(async () => {
    const run = asItIs.outcome ? asItIs : closeBrokenRun(asItIs, UNFINISHED);
    const { steps, end } = answerOf(run)!;
    await add({
      ...provenance,
      task: run.request.task,
      title: run.request.prompt,
      model: run.model.name,
      tokens: steps.length,
      mark: asItIs.outcome ? markOf(run.request, end!.verdict) : 'unfinished',
      file: await runFiles.write(run),
    });
  });
}

/** Adds what is packed already, or its later self. */
export function keepPacked(kept: KeptRun): Promise<void> {
  return change(() => add(kept));
}

async function add(kept: KeptRun): Promise<void> {
  await store([{ ...kept, title: kept.title.slice(0, LONGEST_TITLE) }]).catch((error) => {
    throw new Error(`The browser could not keep this ${kindOf(kept)} in its history: ${error?.message}`);
  });
  await makeRoomFor(kept);
}

export const kindOf = ({ answers }: KeptRun): 'run' | 'spread' => (answers === undefined ? 'run' : 'spread');

function store(runs: KeptRun[]): Promise<void> {
  return setMany(
    runs.map((run) => [run.id, run]),
    database,
  );
}

async function makeRoomFor({ id, file }: KeptRun): Promise<void> {
  let bytes = file.size;
  const others = (await read()).filter((run) => run.id !== id);
  const surplus = others.filter((run, index) => {
    bytes += run.file.size;
    return index + 1 >= MOST_RUNS || bytes > MOST_BYTES;
  });
  await delMany(
    surplus.map((run) => run.id),
    database,
  );
}

/** Gives each run of format 1 the mark that its trace bears out. */
export async function addMarks(): Promise<void> {
  for (const { id, file } of useHistory.getState().runs.filter((kept) => !kept.mark && kindOf(kept) === 'run')) {
    const run = await runFiles.read(file, 'This run').catch(() => null);
    const mark = run ? markOf(run.request, answerOf(run)!.end!.verdict) : 'unchecked';
    await change(async () => (await get(id, database)) && update(id, (kept) => ({ ...kept, mark }), database));
  }
}

/** Deletes runs, in a step that can be undone. */
export function deleteRuns(ids: string[]): Promise<void> {
  return change(async () => {
    const runs = (await read()).filter(({ id }) => ids.includes(id));
    if (runs.length === 0) return;
    const what =
      runs.length === 1 ? `The ${kindOf(runs[0]!)} “${runs[0]!.title.slice(0, 60)}”` : counted(runs.length, 'run');
    await moveToTrash('history', runs, what, 'deleted');
    await delMany(ids, database);
  });
}

export function restoreRuns(runs: KeptRun[]): Promise<void> {
  return change(() => store(runs));
}

/** Removes a run that a later one continues. */
export function dropRun(id: string): Promise<void> {
  return change(() => delMany([id], database));
}

export function readKept(id: string): Promise<KeptRun | undefined> {
  return inTurn(() => get<KeptRun>(id, database));
}

/** Unpacks a run of the history. Null if there is none with this id. */
export function recall(id: string): Promise<Entry | null> {
  return inTurn(async () => {
    const kept = await get<KeptRun>(id, database);
    if (!kept) return null;
    const { createdAt, source, fork, sharedPasses, file } = kept;
    const run = await runFiles.read(file, 'This run');
    return { id, createdAt, source, ...(fork && { fork }), ...(sharedPasses && { sharedPasses }), run };
  });
}
