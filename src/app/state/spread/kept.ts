import { newId } from '../../../common/ids.ts';
import { sizeText } from '../../../common/wording.ts';
import { readSpreadFile, type Spread, writeSpreadFile } from '../../../formats/spread-file.ts';
import { keepPacked, MOST_BYTES, readKept } from '../history.ts';
import { notify } from '../notice.ts';
import { isFinished } from './sample.ts';
import { holdSpread, type SpreadEntry, useSpreads } from './store.ts';
import { showKeptSpread, visitSpread } from './visits.ts';

/** A larger one would push most other runs out of the history. */
const LARGEST_KEPT = MOST_BYTES / 2;

/** Adds a spread to the history, or its later self, as one entry. */
export async function keepSpread({ spread, isLive: _, ...provenance }: SpreadEntry): Promise<void> {
  const file = writeSpreadFile(spread);
  if (file.size > LARGEST_KEPT) {
    throw new Error(
      `This spread takes ${sizeText(file.size)}, and the history keeps at most ${sizeText(LARGEST_KEPT)} of one. To keep all of it, save it from Share.`,
    );
  }
  const { task, prompt } = spread.columns[0]!.request;
  const samples = spread.columns.flatMap((column) => column.samples);
  const tokens = samples.reduce((sum, { ids }) => sum + ids.length, 0);
  const answers = answersIn(spread);
  await keepPacked({ ...provenance, task, title: prompt, model: spread.model, tokens, answers, file });
}

const answersIn = ({ columns }: Spread): number => columns.flatMap(({ samples }) => samples).filter(isFinished).length;

/** A spread that is held or in the history, whichever has come further: another tab may be running it. */
export async function recallSpread(id: string): Promise<SpreadEntry | null> {
  const held = useSpreads.getState()[id];
  const kept = held?.isLive ? undefined : await readKept(id);
  if (!kept || (held && answersIn(held.spread) >= kept.answers!)) return held ?? null;
  return { id, createdAt: kept.createdAt, source: kept.source, spread: await readSpreadFile(kept.file, 'This spread') };
}

export async function loadSpread(id: string): Promise<void> {
  const before = useSpreads.getState()[id];
  const entry = await recallSpread(id);
  if (entry && entry !== before && useSpreads.getState()[id] === before) holdSpread(entry);
}

export async function openKeptSpread(id: string): Promise<void> {
  const entry = await recallSpread(id);
  if (entry) showKeptSpread(entry);
}

/** Shows a saved spread and adds it to the history. A file that cannot be read changes nothing. */
export async function openSpreadFile(file: File): Promise<void> {
  await readSpreadFile(file, file.name);
  // Runs are read later, by when the file on disk may have changed.
  const spread = await readSpreadFile(await new Response(file.stream()).blob(), file.name);
  const entry: SpreadEntry = { id: newId(), createdAt: Date.now(), source: 'file', spread };
  notify(null);
  visitSpread('file', entry);
  await keepSpread(entry);
}
