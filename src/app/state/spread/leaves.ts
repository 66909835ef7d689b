import { runFiles } from '../sharing/run-files.ts';
import type { Entry } from '../viewer.ts';
import { visitRun } from '../visits.ts';
import { getDraft } from '../workspace/store.ts';
import { recallSpread } from './kept.ts';
import { growingRun } from './running.ts';
import { leafEntry, parseLeafId } from './store.ts';

/** Unpacks one run of a spread. Null if that is no longer kept. */
export async function recallLeaf(id: string): Promise<Entry | null> {
  const { spread, column, seed } = parseLeafId(id)!;
  const entry = await recallSpread(spread);
  if (!entry) return null;
  const file = entry.spread.columns[column]?.samples.find((sample) => sample.seed === seed)?.file;
  const run = file ? await runFiles.read(file, `The run of seed ${seed}`) : growingRun(id);
  return run ? leafEntry(entry, id, run) : null;
}

/** Shows one run of the spread on show, under a bar that leads back to it. The gold query on show comes along. */
export async function openLeaf(id: string): Promise<void> {
  const entry = await recallLeaf(id);
  if (entry) visitRun('spread', entry, {}, entry.run.request.task === 'sql' ? { gold: getDraft().gold } : {});
}
