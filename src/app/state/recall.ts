import { kindOf, recall, useHistory } from './history.ts';
import { parseLeafId } from './spread/store.ts';
import type { Entry } from './viewer.ts';
import { openKeptRun } from './visits.ts';

/** Unpacks a run of the history, or of a spread. Null if there is none with this id. */
export async function recallRun(id: string): Promise<Entry | null> {
  return parseLeafId(id) ? (await import('./spread/leaves.ts')).recallLeaf(id) : recall(id);
}

/** Shows a run or a spread of the history. */
export async function openKept(id: string): Promise<void> {
  const kept = useHistory.getState().runs.find((each) => each.id === id);
  await (kept && kindOf(kept) === 'spread' ? (await import('./spread/kept.ts')).openKeptSpread(id) : openKeptRun(id));
}
