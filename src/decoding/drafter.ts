import { Evidence } from './drafts/evidence.ts';
import { leadersOf } from './drafts/recycled-rows.ts';
import { chancesOf } from './drafts/scorer.ts';

export interface Guess {
  id: number;
  /** The estimated chance that the model picks it, if the guesses before it were right. */
  chance: number;
  /** A constraint leaves no choice about its text. */
  isForced?: boolean;
}

/** Chooses the token to follow `draft`, given the chance of each token for which there is any evidence. */
export type Guesser = (
  draft: readonly number[],
  chances: Map<number, number>,
) => Guess | undefined | Promise<Guess | undefined>;

export const likeliest: Guesser = (_, chances) => {
  if (chances.size === 0) return undefined;
  const [id, chance] = [...chances].reduce((best, other) => (other[1] > best[1] ? other : best));
  return { id, chance };
};

/** The tokens of a text of common phrases. The first draft waits for them. */
export type Phrases = readonly number[] | Promise<readonly number[]>;

/**
 * Guesses how a sequence goes on. Candidates come from the sequence itself (prompt, schema and answer so far), earlier
 * answers, common phrases and the model's earlier rows, and a small network gives each its chance. It keeps nothing
 * for a particular sequence, so several may take turns.
 */
export class Drafter {
  readonly #evidence = new Evidence();
  readonly #ready: Promise<void>;

  constructor(phrases: Phrases) {
    this.#ready = Promise.resolve(phrases).then((ids) => this.#evidence.usePhrases(ids));
  }

  /** Keeps an answer, which begins at index `from`. */
  learn(sequence: readonly number[], from: number): void {
    this.#evidence.addAnswer(sequence, from);
  }

  /** Keeps the leading tokens of a pass. `rows[i]` are the logits after `sequence` and `i` tokens of `draft`. */
  observe(sequence: readonly number[], draft: readonly number[], rows: Float32Array[]): void {
    this.#evidence.addRows(sequence, draft, rows.map(leadersOf));
  }

  /** Drops all that `learn` and `observe` kept. */
  forget(): void {
    this.#evidence.forget();
  }

  /** The likeliest next token, then the likeliest after that, for as long as there is any evidence. */
  async *guesses(sequence: readonly number[], guesser = likeliest): AsyncGenerator<Guess> {
    await this.#ready;
    const candidatesAfter = this.#evidence.about(sequence);
    const draft: number[] = [];
    for (;;) {
      const candidates = candidatesAfter(draft);
      const chances = new Map(chancesOf(candidates).map((chance, index) => [candidates.ids[index]!, chance]));
      const guess = await guesser(draft, chances);
      if (!guess) return;
      yield guess;
      draft.push(guess.id);
    }
  }
}
