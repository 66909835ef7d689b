import { create } from 'zustand';
import type { Run } from '../../../decoding/trace.ts';
import type { Spread } from '../../../formats/spread-file.ts';
import type { Entry, Provenance } from '../viewer.ts';
import { useDraft } from '../workspace/store.ts';

export interface SpreadEntry extends Provenance {
  spread: Spread;
  /** Its runs are under way in this tab. */
  isLive?: boolean;
}

/** The spreads that the drafts point at, by id. */
export const useSpreads = create<Record<string, SpreadEntry>>(() => ({}));

/** Takes in a spread, or its later self. */
export function holdSpread(entry: SpreadEntry): void {
  useSpreads.setState({ [entry.id]: entry });
}

/** Lets go of all others, but for one that is live. */
export function keepOnlySpreads(ids: string[]): void {
  const kept = Object.entries(useSpreads.getState()).filter(([id, { isLive }]) => isLive || ids.includes(id));
  useSpreads.setState(Object.fromEntries(kept), true);
}

/** The spread of the draft on show, if that is set to several seeds. */
export function useSpread(): SpreadEntry | undefined {
  const id = useDraft(({ seeds, spread }) => (seeds > 1 && spread?.id) || '');
  return useSpreads((held) => held[id]);
}

/** The id of one run in a spread. */
export const leafId = (spread: string, column: number, seed: number): string => `${spread}#${column}#${seed}`;

export function leafEntry({ createdAt, source }: Provenance, id: string, run: Run): Entry {
  return { id, createdAt, source, sharedPasses: true, run };
}

export function parseLeafId(id: string): { spread: string; column: number; seed: number } | null {
  const [, spread, column, seed] = /^(.+)#(\d+)#(\d+)$/.exec(id) ?? [];
  return spread ? { spread, column: Number(column), seed: Number(seed) } : null;
}
