import { create } from 'zustand';
import type { Spread } from '../../../formats/spread-file.ts';
import type { SpreadEntry } from './store.ts';

const TICK_MS = 80;
/** A long spread moves several tokens a tick, so that its replay ends in about this many. */
const MOST_TICKS = 150;

interface SpreadView {
  form: 'tree' | 'answers';
  /** While a spread is replayed or scrubbed: how many tokens of each answer are shown. */
  replay: { id: string; tokens: number; isPlaying: boolean } | null;
  /** The leaf that is open as a run, so that coming back finds it. */
  opened: string | null;
}

/** How spreads are looked at. */
export const useSpreadView = create<SpreadView>(() => ({ form: 'tree', replay: null, opened: null }));

export function showAs(form: SpreadView['form']): void {
  useSpreadView.setState({ form });
}

export function noteOpened(opened: string | null): void {
  useSpreadView.setState({ opened });
}

/** The number of tokens in the longest answer. */
export function lengthOf({ columns }: Spread): number {
  return Math.max(0, ...columns.flatMap(({ samples }) => samples.map(({ ids }) => ids.length)));
}

let timer: ReturnType<typeof setTimeout> | undefined;

/** Shows each answer up to this token, and holds there or plays on. At the last token the replay is over. */
export function seek(entry: SpreadEntry, tokens: number, isPlaying = false): void {
  clearTimeout(timer);
  const length = lengthOf(entry.spread);
  const replay = tokens < length ? { id: entry.id, tokens, isPlaying } : null;
  useSpreadView.setState({ replay });
  if (replay?.isPlaying) timer = setTimeout(seek, TICK_MS, entry, tokens + Math.ceil(length / MOST_TICKS), true);
}
