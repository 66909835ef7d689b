import { sum } from '../../common/lists.ts';

const LEADERS = 8;
/** Each row is filed under three keys, so this holds the last 2,000 rows or more, in about 3 MB. */
export const REMEMBERED_KEYS = 6000;

/** The highest tokens of a row, likeliest first, with each one's share of their probability. */
export type Leaders = ReadonlyMap<number, number>;

const NONE: Leaders = new Map();

/**
 * Token recycling: keeps the leaders of the model's rows by the tokens that came before them. Rows after rejected
 * guesses tell the most, since they show what follows a token that the text does not have yet.
 */
export class RecycledRows {
  /** Least recently written first. */
  readonly #leaders = new Map<string, Leaders>();

  /** Files the leaders of the row after `ending`. Each earlier row under the same key counts half as much as the next. */
  add(ending: readonly number[], leaders: Leaders): void {
    if (leaders.size === 0) return;
    for (const key of keysOf(ending)) {
      const known = this.#leaders.get(key);
      this.#leaders.delete(key);
      this.#leaders.set(key, known ? blend(known, leaders) : leaders);
      if (this.#leaders.size > REMEMBERED_KEYS) this.#leaders.delete(this.#leaders.keys().next().value!);
    }
  }

  /**
   * For an ending "a b c", the leaders after "c", after "b c", after "a b" and any token (often the guess that "c"
   * replaced), and after "a b" (the runners-up to "c", which often come one token later).
   */
  after(ending: readonly number[]): Leaders[] {
    const keys = [...keysOf(ending), `${ending.at(-3)} ${ending.at(-2)}`];
    return keys.map((key) => this.#leaders.get(key) ?? NONE);
  }

  clear(): void {
    this.#leaders.clear();
  }
}

function keysOf(ending: readonly number[]): string[] {
  const [a, b, c] = [ending.at(-3), ending.at(-2), ending.at(-1)];
  return [`${c}`, `${b} ${c}`, `${a} ${b} *`];
}

function blend(older: Leaders, newer: Leaders): Leaders {
  const shares = new Map<number, number>();
  for (const leaders of [older, newer]) {
    for (const [id, share] of leaders) shares.set(id, (shares.get(id) ?? 0) + share / 2);
  }
  return new Map([...shares].sort((a, b) => b[1] - a[1]).slice(0, LEADERS));
}

/** Logits that are not finite are left out. */
export function leadersOf(logits: Float32Array): Leaders {
  const ids = highest(logits);
  const weights = ids.map((id) => Math.exp(logits[id]! - logits[ids[0]!]!));
  const total = sum(weights);
  return new Map(ids.map((id, rank) => [id, weights[rank]! / total]));
}

/** The indexes of the highest finite logits, in order, found in one sweep. */
function highest(logits: Float32Array): number[] {
  const ids: number[] = [];
  let id = nextAbove(logits, 0, Number.NEGATIVE_INFINITY);
  while (id >= 0) {
    let rank = Math.min(ids.length, LEADERS - 1);
    for (; rank > 0 && logits[ids[rank - 1]!]! < logits[id]!; rank--) ids[rank] = ids[rank - 1]!;
    ids[rank] = id;
    id = nextAbove(logits, id + 1, ids.length < LEADERS ? Number.NEGATIVE_INFINITY : logits[ids.at(-1)!]!);
  }
  return ids;
}

/** The first finite logit above `floor`, from index `from` on, or -1. A loop this small compiles to faster code. */
function nextAbove(logits: Float32Array, from: number, floor: number): number {
  for (let id = from, end = logits.length; id < end; id++) {
    if (logits[id]! > floor && Number.isFinite(logits[id])) return id;
  }
  return -1;
}
