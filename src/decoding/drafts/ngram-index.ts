/** Stands between two texts in one list of tokens. */
export const BOUNDARY = -1;

/** A lone match of n tokens is believed 1 / (1 + DOUBT / n). */
const DOUBT = 3;
/** How many followers of each n-gram are put forward. */
const PROPOSED = 4;

/** What a text says about the token after an ending. */
export interface Continuations {
  /** The most frequent followers of each length of match. */
  proposed: number[];
  /** The length of the longest match. */
  longest: number;
  /** The chance that the token is none of the followers. */
  unexplained: number;
  /** A token's chance, and the length of the longest match that it follows. */
  rate(id: number): { chance: number; length: number };
}

interface Followers {
  counts: Map<number, number>;
  frequent: number[];
}

interface Ngram {
  /** The index of the token after each occurrence. */
  places: number[];
  /** The n-grams that are one token longer, by their first token. */
  longer?: Map<number, Ngram>;
  followers?: Followers;
}

/**
 * Finds what follows an ending in a text. It is a trie of n-grams, read from their last token back, and each branch is
 * built when it is first needed.
 */
export class NgramIndex {
  readonly #tokens: readonly number[];
  readonly #longestMatch: number;
  readonly #gap: number;
  readonly #root: Ngram = { places: [] };

  /** The last `gap` tokens of an ending may differ from the text's: with 1, "the cat" finds "of" in "the end of". */
  constructor(tokens: readonly number[], longestMatch: number, gap = 0) {
    this.#tokens = tokens;
    this.#longestMatch = longestMatch;
    this.#gap = gap;
    for (let at = 0; at < tokens.length; at++) if (tokens[at] !== BOUNDARY) this.#root.places.push(at);
  }

  /** The share of the text's tokens that are this one. */
  frequency(id: number): number {
    return (this.#followers(this.#root).counts.get(id) ?? 0) / (this.#root.places.length || 1);
  }

  /** Longer matches override shorter ones, as far as they agree among themselves (Witten-Bell smoothing). */
  after(ending: readonly number[]): Continuations {
    const proposed: number[] = [];
    let unexplained = 1;
    const levels = this.#matches(ending).map(({ ngram, length }) => {
      const { counts, frequent } = this.#followers(ngram);
      const perCount = unexplained / (ngram.places.length + (counts.size * DOUBT) / length);
      unexplained -= perCount * ngram.places.length;
      proposed.push(...frequent);
      return { counts, perCount, length };
    });
    const rate: Continuations['rate'] = (id) => {
      const rating = { chance: 0, length: 0 };
      for (const { counts, perCount, length } of levels) {
        const count = counts.get(id);
        if (!count) continue;
        rating.chance += count * perCount;
        rating.length ||= length;
      }
      return rating;
    };
    return { proposed, longest: levels[0]?.length ?? 0, unexplained, rate };
  }

  /** Longest first. Of n-grams that occur in the same places, only the longest counts. */
  #matches(ending: readonly number[]): { ngram: Ngram; length: number }[] {
    const matches: { ngram: Ngram; length: number }[] = [];
    let ngram: Ngram | undefined = this.#root;
    for (let length = 1; length <= Math.min(this.#longestMatch, ending.length - this.#gap); length++) {
      const distance = length + this.#gap;
      ngram = this.#extend(ngram, distance, ending[ending.length - distance]!);
      if (!ngram) break;
      if (matches.at(-1)?.ngram.places.length === ngram.places.length) matches.at(-1)!.length = length;
      else matches.push({ ngram, length });
    }
    return matches.reverse();
  }

  /** The occurrences that have the token `id` this far before their follower. */
  #extend(ngram: Ngram, distance: number, id: number): Ngram | undefined {
    const { places } = ngram;
    if (places.length === 1) return this.#tokens[places[0]! - distance] === id ? ngram : undefined;
    if (!ngram.longer) {
      ngram.longer = new Map();
      for (const at of places) {
        if (at < distance) continue;
        const first = this.#tokens[at - distance]!;
        const known = ngram.longer.get(first);
        if (known) known.places.push(at);
        else ngram.longer.set(first, { places: [at] });
      }
    }
    return ngram.longer.get(id);
  }

  #followers(ngram: Ngram): Followers {
    if (ngram.followers) return ngram.followers;
    const counts = new Map<number, number>();
    for (const at of ngram.places) counts.set(this.#tokens[at]!, (counts.get(this.#tokens[at]!) ?? 0) + 1);
    const frequent = [...counts.keys()].sort((a, b) => counts.get(b)! - counts.get(a)!).slice(0, PROPOSED);
    ngram.followers = { counts, frequent };
    return ngram.followers;
  }
}
