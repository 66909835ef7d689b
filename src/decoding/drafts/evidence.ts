import { BOUNDARY, NgramIndex } from './ngram-index.ts';
import { type Leaders, RecycledRows } from './recycled-rows.ts';

/** Matching more tokens than this says no more about what follows. */
export const LONGEST_MATCH = 48;
const LONGEST_PHRASE = 8;
const LONGEST_GAPPED_PHRASE = 3;
const REMEMBERED_TOKENS = 20_000;
/** How many leaders of each recycled row are put forward. */
const PROPOSED = 4;

/** The tokens that may come next, and the inputs of the scorer. A change to these needs new weights. */
export interface Candidates {
  ids: number[];
  /** How much each source knows here. */
  situation: number[];
  /** For each token, what each source says of it. */
  features: number[][];
}

/** Spreads out the small chances, which a linear input would not tell apart. */
const stretched = (chance: number): number => (chance > 0 ? Math.log1p(100 * chance) / 3 : 0);

/** All that a draft can draw on: the sequence itself, earlier answers, common phrases, and the model's earlier rows. */
export class Evidence {
  readonly #rows = new RecycledRows();
  #phrases = new NgramIndex([], 0);
  #gappedPhrases = this.#phrases;
  #earlierTokens: number[] = [];
  #earlier: NgramIndex | undefined;

  usePhrases(phrases: readonly number[]): void {
    this.#phrases = new NgramIndex(phrases, LONGEST_PHRASE);
    this.#gappedPhrases = new NgramIndex(phrases, LONGEST_GAPPED_PHRASE, 1);
  }

  /** Keeps an answer, which begins at index `from`, with enough of its prompt to recognise the start. */
  addAnswer(sequence: readonly number[], from: number): void {
    const answer = sequence.slice(Math.max(0, from - LONGEST_MATCH));
    this.#earlierTokens = [...this.#earlierTokens, BOUNDARY, ...answer].slice(-REMEMBERED_TOKENS);
    this.#earlier = undefined;
  }

  /** `rows[i]` are the leaders after `sequence` and `i` tokens of `draft`. */
  addRows(sequence: readonly number[], draft: readonly number[], rows: readonly Leaders[]): void {
    const ending = sequence.slice(-3);
    for (const [index, leaders] of rows.entries()) this.#rows.add([...ending, ...draft.slice(0, index)], leaders);
  }

  /** Drops all but the phrases. */
  forget(): void {
    this.#earlierTokens = [];
    this.#earlier = undefined;
    this.#rows.clear();
  }

  /** Returns a function that gives the candidates after `sequence` and a draft. */
  about(sequence: readonly number[]): (draft: readonly number[]) => Candidates {
    this.#earlier ??= new NgramIndex(this.#earlierTokens, LONGEST_MATCH);
    const indexes = [new NgramIndex(sequence, LONGEST_MATCH), this.#earlier, this.#phrases, this.#gappedPhrases];
    return (draft) => this.#candidates(indexes, [...sequence.slice(-LONGEST_MATCH), ...draft]);
  }

  #candidates(indexes: NgramIndex[], ending: number[]): Candidates {
    const texts = indexes.map((index) => index.after(ending));
    const rows = this.#rows.after(ending);
    const last = ending.at(-1)!;
    const commonness = (id: number): number => Math.log1p(10_000 * this.#phrases.frequency(id)) / 4;

    const proposed = new Set<number>();
    const situation = [commonness(last)];
    for (const text of texts) {
      for (const id of text.proposed) proposed.add(id);
      situation.push(Math.log1p(text.longest), 1 - text.unexplained);
    }
    for (const leaders of rows) {
      for (const id of [...leaders.keys()].slice(0, PROPOSED)) proposed.add(id);
      situation.push(leaders.size > 0 ? 1 : 0);
    }

    const ids = [...proposed];
    const features = ids.map((id) => {
      const values = [commonness(id), id === last ? 1 : 0];
      for (const text of texts) {
        const { chance, length } = text.rate(id);
        values.push(chance, stretched(chance), Math.log1p(length));
      }
      for (const leaders of rows) {
        const share = leaders.get(id) ?? 0;
        values.push(share, stretched(share));
      }
      return values;
    });
    return { ids, situation, features };
  }
}
