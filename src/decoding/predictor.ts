import { Drafter } from './drafter.ts';
import type { Model } from './model.ts';

const REMEMBERED_BYTES = 40 * 2 ** 20;
const LONGEST_DRAFT = 31;

export interface Prediction {
  logits: Float32Array;
  /** If not, it took one more pass. */
  remembered: boolean;
}

/**
 * Gives the logits after a sequence with as few model passes as it can. A pass also reads a draft of what may follow,
 * and every row is remembered by its sequence. So the loop still goes one token at a time, and a right draft, a retry
 * or a rerun simply finds its row waiting.
 */
export class Predictor {
  readonly model: Model;
  /** Oldest first. */
  readonly #rows = new Map<string, Float32Array>();
  readonly #capacity: number;
  readonly #drafter: Drafter;
  /** The rows that the last pass made for its draft, until they are asked for. */
  readonly #unclaimed = new Set<string>();

  /** `phrases` are the tokens of a text to draft from when nothing better is known. */
  constructor(model: Model, phrases: readonly number[] = []) {
    this.model = model;
    this.#drafter = new Drafter(phrases);
    this.#capacity = Math.max(LONGEST_DRAFT + 1, Math.floor(REMEMBERED_BYTES / (4 * model.info.vocabSize)));
  }

  /**
   * Yields the number of tokens read after each pass that only catches up, and returns the row after `sequence`.
   * `upcoming` are tokens known to follow. With `speculate` off, the row always comes from a pass of its own.
   */
  async *rowAfter(
    sequence: readonly number[],
    upcoming: readonly number[],
    speculate: boolean,
  ): AsyncGenerator<number, Prediction> {
    const key = sequence.join();
    const remembered = speculate ? this.#rows.get(key) : undefined;
    if (remembered) {
      this.#unclaimed.delete(key);
      this.#remember(key, remembered);
      return { logits: remembered, remembered: true };
    }

    const { model } = this;
    model.reserve(sequence.length + LONGEST_DRAFT);
    let read = model.cachedLength(sequence);
    while (sequence.length - read > model.passLength) {
      read += model.passLength;
      await model.forward(sequence.slice(0, read), 0);
      yield read;
    }
    if (!speculate) return { logits: (await model.forward(sequence, 1))[0]!, remembered: false };

    const unread = Math.max(1, sequence.length - read);
    const room = Math.min(LONGEST_DRAFT, model.passLength - unread, model.info.contextLength - sequence.length);
    const draft = upcoming.length > 0 ? upcoming.slice(0, room) : this.#draft(sequence, unread, room);
    const rows = await model.forward([...sequence, ...draft], draft.length + 1);

    for (const rejected of this.#unclaimed) this.#rows.delete(rejected);
    this.#unclaimed.clear();
    this.#remember(key, rows[0]!);
    draft.reduce((before, id, index) => {
      const drafted = `${before},${id}`;
      if (!this.#rows.has(drafted)) this.#unclaimed.add(drafted);
      this.#remember(drafted, rows[index + 1]!);
      return drafted;
    }, key);
    return { logits: rows[0]!, remembered: false };
  }

  /** Lets later drafts draw on a finished attempt, whose answer begins at index `from`. */
  learn(sequence: readonly number[], from: number): void {
    this.#drafter.learn(sequence, from);
  }

  /** Drops everything that earlier runs left behind. */
  forget(): void {
    this.model.forget();
    this.#rows.clear();
    this.#drafter.forget();
  }

  /** The draft that promises the most tokens for its time. */
  #draft(sequence: readonly number[], unread: number, room: number): number[] {
    // Reading the prompt costs the same whatever is drafted, so it does not count against the draft.
    const sunk = this.model.passCost(unread) - this.model.passCost(1);
    const draft: number[] = [];
    let expected = 1;
    let survival = 1;
    let best = { length: 0, rate: 1 / this.model.passCost(1) };
    for (const { id, chance } of this.#drafter.guesses(sequence)) {
      survival *= chance;
      if (draft.length === room || survival < 0.03) break;
      draft.push(id);
      expected += survival;
      const rate = expected / (this.model.passCost(unread + draft.length) - sunk);
      if (rate > best.rate) best = { length: draft.length, rate };
    }
    return draft.slice(0, best.length);
  }

  #remember(key: string, row: Float32Array): void {
    this.#rows.delete(key);
    this.#rows.set(key, row);
    if (this.#rows.size > this.#capacity) this.#rows.delete(this.#rows.keys().next().value!);
  }
}
