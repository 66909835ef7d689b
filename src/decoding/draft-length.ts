import type { Guess } from './drafter.ts';
import { PASS_SIZES, type PassTimes } from './pass-times.ts';

export const LONGEST_DRAFT = PASS_SIZES.at(-1)! - 1;

export interface Draft {
  ids: readonly number[];
  /** How many of its tokens are likely to be kept. */
  expected: number;
}

/**
 * For a sequence that has its pass to itself: the draft that promises the most tokens for its time, unless a size whose
 * cost is in doubt might beat it. Forced text at its start is drafted whatever it costs.
 */
export async function draftAlone(guesses: AsyncIterable<Guess>, room: number, times: PassTimes): Promise<number[]> {
  const isTimed = !times.isInDoubt(1);
  let cost = times.cost(1) ?? 1;
  const draft: number[] = [];
  let forced = 0;
  let expected = 1;
  let survival = 1;
  let best = { length: 0, rate: 1 / cost };
  for await (const { id, chance, isForced } of guesses) {
    survival *= chance;
    if (draft.length === room || survival < 0.03) break;
    if (isForced && forced === draft.length) forced++;
    else if (!isTimed) break;
    const rows = draft.push(id) + 1;
    expected += survival;
    if (!isTimed || !PASS_SIZES.includes(rows)) continue;
    // At best it costs no more than the size below. The smallest is tried first, since it risks least.
    if (times.isInDoubt(rows) && expected / cost > best.rate && forced < draft.length) return draft;
    const known = times.cost(rows);
    if (known === undefined) continue;
    cost = known;
    if (expected / cost > best.rate) best = { length: draft.length, rate: expected / cost };
  }
  return draft.slice(0, Math.max(best.length, forced));
}

/** For a shared pass: the guesses that will be kept with at least this chance. */
export async function draftShared(guesses: AsyncIterable<Guess>, room: number, leastChance: number): Promise<Draft> {
  const ids: number[] = [];
  let expected = 0;
  let survival = 1;
  for await (const { id, chance } of guesses) {
    survival *= chance;
    if (ids.length >= room || survival < leastChance) break;
    ids.push(id);
    expected += survival;
  }
  return { ids, expected };
}
