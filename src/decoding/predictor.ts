import { sharedLength, sum } from '../common/lists.ts';
import { type Draft, draftAlone, draftShared, LONGEST_DRAFT } from './draft-length.ts';
import { Drafter, type Guesser, type Phrases } from './drafter.ts';
import { inOrder } from './in-order.ts';
import type { Model, Part } from './model.ts';
import { PassTimes } from './pass-times.ts';
import { Scheduler, type Seat } from './scheduler.ts';
import { SharingCosts } from './sharing-costs.ts';

const REMEMBERED_BYTES = 40 * 2 ** 20;
/** A sequence waits for the next pass if another reads this much of its prompt in this one. */
const WORTH_WAITING = 8;
const NO_DRAFT: Draft = { ids: [], expected: 0 };

export interface Prediction {
  logits: Float32Array;
  /** If not, it took one more pass. */
  remembered: boolean;
}

/** What is asked: the row after `sequence`. */
export interface Query {
  seat: Seat;
  sequence: readonly number[];
  /** Tokens that are known to follow. */
  upcoming?: readonly number[];
  /** If not, nothing is drafted, and the row is never one from an earlier pass. */
  speculate: boolean;
  guesser?: Guesser;
}

/** A query's part in a pass, which ends with its draft. With no `rows`, it only catches up on the sequence. */
interface Planned extends Part {
  /** The first drafts, and the others ask the same. */
  queries: Query[];
  unread: number;
  draft: Draft;
}

/** The row, or how many tokens have been read on the way to it. */
type Progress = Prediction | number;

/**
 * Gives the logits after a sequence with as few model passes as it can. A pass also reads a draft of what may follow,
 * and every row is remembered by its sequence. So the loop still goes one token at a time, and a right draft, a retry
 * or a rerun simply finds its row waiting. Loops that ask at the same time share passes, and need not know it.
 */
export class Predictor {
  readonly model: Model;
  /** Oldest first. */
  readonly #rows = new Map<string, Float32Array>();
  readonly #capacity: number;
  readonly #drafter: Drafter;
  readonly #times: PassTimes;
  readonly #costs = new SharingCosts();
  readonly #scheduler: Scheduler<Query, Progress>;

  /** `phrases` are the tokens of a text to draft from when nothing better is known. `nextTask` lets messages in. */
  constructor(model: Model, phrases: Phrases = [], times = new PassTimes(), nextTask = async (): Promise<void> => {}) {
    this.model = model;
    this.#times = times;
    this.#drafter = new Drafter(phrases);
    this.#capacity = Math.max(LONGEST_DRAFT + 1, Math.floor(REMEMBERED_BYTES / (4 * model.info.vocabSize)));
    const room = (lengths: number[]): number => this.#costs.bestCount(model.sharing?.room(lengths) ?? 1);
    this.#scheduler = new Scheduler({ room, pass: (queries, admitted) => this.#pass(queries, admitted) }, nextTask);
  }

  /** A sequence needs a seat to ask from, and must `leave` it at its end, since passes wait for it. */
  join(control: Seat['control']): Seat {
    return this.#scheduler.join(control);
  }

  leave(seat: Seat): void {
    this.#scheduler.leave(seat);
  }

  /** Gives a run's place to the next. */
  endRun(control: Seat['control']): void {
    this.#scheduler.endRun(control);
  }

  /** Yields the number of tokens read after each pass that only catches up. Null if the seat's run is stopped. */
  async *rowAfter(query: Query): AsyncGenerator<number, Prediction | null> {
    query.seat.length = query.sequence.length + (query.speculate ? LONGEST_DRAFT : 0);
    this.#scheduler.touch(query.seat);
    for (;;) {
      const progress = query.seat.control.stopped ? null : (this.#recall(query) ?? (await this.#scheduler.ask(query)));
      if (typeof progress !== 'number') return progress;
      yield progress;
    }
  }

  /** The same for several sequences at once, without drafts. */
  async *rowsAfter(
    sequences: readonly (readonly number[])[],
    control: Seat['control'],
  ): AsyncGenerator<number, Float32Array[] | null> {
    const predictions = yield* inOrder(sequences.map((sequence) => this.#rowInOwnSeat(sequence, control)));
    return predictions.every((prediction) => prediction !== null) ? predictions.map(({ logits }) => logits) : null;
  }

  async *#rowInOwnSeat(
    sequence: readonly number[],
    control: Seat['control'],
  ): AsyncGenerator<number, Prediction | null> {
    const seat = this.join(control);
    try {
      return yield* this.rowAfter({ seat, sequence, speculate: false });
    } finally {
      this.leave(seat);
    }
  }

  /** Lets later drafts draw on a finished attempt, whose answer begins at index `from`. */
  learn(sequence: readonly number[], from: number): void {
    this.#drafter.learn(sequence, from);
  }

  /** Drops what earlier runs left behind, apart from the times of their passes, which belong to the device. */
  forget(): void {
    this.model.forget();
    this.#rows.clear();
    this.#drafter.forget();
  }

  async #pass(queries: Query[], admitted: Seat[]): Promise<Map<Query, Progress>> {
    const answers = new Map<Query, Progress>();
    // Another sequence may have come the same way while these waited.
    for (const query of queries) {
      const recalled = this.#recall(query);
      if (recalled) answers.set(query, recalled);
    }
    if (answers.size > 0) return answers;

    const parts = await this.#plan(queries, admitted.length === 1);
    const given = await this.#forward(parts, admitted);
    for (const [index, { queries, tokenIds, draft }] of parts.entries()) {
      const rows = given[index]!;
      if (rows[0] && queries[0]!.speculate) this.#keep(queries[0]!, draft.ids, rows);
      for (const query of queries)
        answers.set(query, rows[0] ? { logits: rows[0], remembered: false } : tokenIds.length);
    }
    return answers;
  }

  /** Fills a pass: first the sequences that lack only a token, then prompts, and then drafts. */
  async #plan(queries: Query[], isAlone: boolean): Promise<Planned[]> {
    const { model } = this;
    if (isAlone) model.reserve(queries[0]!.sequence.length + LONGEST_DRAFT);
    const behind = queries.map((query) => ({
      query,
      unread: Math.max(1, query.sequence.length - model.cachedLength(query.sequence)),
    }));
    const parts: Planned[] = [];
    let left = model.passLength;
    for (const { query, unread } of behind.sort((a, b) => a.unread - b.unread)) {
      const { sequence } = query;
      const read = sequence.length - unread;
      const common = parts.map(({ tokenIds }) => sharedLength(tokenIds, sequence));
      const twin = parts.find(
        ({ tokenIds, rows }, at) => rows > 0 && common[at] === Math.max(sequence.length, tokenIds.length),
      );
      if (twin) twin.queries.push(query);
      if (twin || left === 0 || Math.max(...common) >= read + WORTH_WAITING) continue;
      const taken = Math.min(unread, left);
      parts.push({
        queries: [query],
        owner: query.seat,
        tokenIds: sequence.slice(0, read + taken),
        rows: +(taken === unread),
        unread: taken,
        draft: NO_DRAFT,
      });
      left -= taken;
    }
    for (const part of parts) {
      if (part.rows === 0) continue;
      const fairShare = Math.floor(this.#capacity / parts.length) - 1;
      const room = Math.min(LONGEST_DRAFT, left, fairShare, model.info.contextLength - part.tokenIds.length);
      part.draft = await this.#draft(part.queries[0]!, room, isAlone);
      part.tokenIds = [...part.tokenIds, ...part.draft.ids];
      part.rows += part.draft.ids.length;
      left -= part.draft.ids.length;
    }
    return parts;
  }

  async #draft({ sequence, upcoming = [], speculate, guesser }: Query, room: number, isAlone: boolean): Promise<Draft> {
    if (!speculate) return NO_DRAFT;
    if (upcoming.length > 0) return { ids: upcoming.slice(0, room), expected: Math.min(upcoming.length, room) };
    const guesses = this.#drafter.guesses(sequence, guesser);
    if (isAlone) return { ids: await draftAlone(guesses, room, this.#times), expected: 0 };
    return this.model.sharing!.isRagged ? draftShared(guesses, room, this.#costs.leastChance) : NO_DRAFT;
  }

  #forward(parts: Planned[], admitted: Seat[]): Promise<Float32Array[][]> {
    const { model } = this;
    const load = {
      sequences: parts.length,
      rows: sum(parts.map(({ unread, draft }) => unread + draft.ids.length)),
      promptRows: sum(parts.map(({ unread }) => unread - 1)),
      tokens: sum(parts.map(({ draft }) => 1 + draft.expected)),
    };
    if (admitted.length > 1) return this.#costs.time(load, () => model.sharing!.forward(parts, admitted));
    const { tokenIds, rows } = parts[0]!;
    const alone = async (): Promise<Float32Array[][]> => [await model.forward(tokenIds, rows)];
    return this.#costs.time(load, () => (rows > 0 && load.promptRows === 0 ? this.#times.time(rows, alone) : alone()));
  }

  #recall({ seat, sequence, speculate }: Query): Prediction | undefined {
    const key = sequence.join();
    const logits = speculate ? this.#rows.get(key) : undefined;
    if (!logits) return undefined;
    seat.unclaimed.delete(key);
    this.#remember(key, logits);
    return { logits, remembered: true };
  }

  /** Remembers the rows of a pass, in place of those that the sequence's last draft made in vain. */
  #keep({ seat: { unclaimed }, sequence }: Query, draft: readonly number[], rows: Float32Array[]): void {
    this.#drafter.observe(sequence, draft, rows);
    for (const rejected of unclaimed) this.#rows.delete(rejected);
    unclaimed.clear();
    let key = sequence.join();
    this.#remember(key, rows[0]!);
    for (const [index, id] of draft.entries()) {
      key += `,${id}`;
      if (!this.#rows.has(key)) unclaimed.add(key);
      this.#remember(key, rows[index + 1]!);
    }
  }

  #remember(key: string, row: Float32Array): void {
    this.#rows.delete(key);
    this.#rows.set(key, row);
    if (this.#rows.size > this.#capacity) this.#rows.delete(this.#rows.keys().next().value!);
  }
}
