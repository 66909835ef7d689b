import { sharedLength, sum } from '../../common/lists.ts';
import type { Part } from '../../decoding/model.ts';
import type { Architecture } from '../checkpoint/config.ts';
import { CACHE_STEP, type Cache, roundedUp, type Session } from './session.ts';

/** The memory for the caches of sequences that share passes, besides the main one. */
const SHARED_CACHE_BYTES = 384 * 2 ** 20;

const SMALLEST_MAIN = 2048;

/** What a position's keys and values depend on, besides the positions before it: its token, or its whole block. */
export type CacheKey = number | string;

export interface Slot {
  cache: Cache | undefined;
  capacity: number;
  /** What the cache holds. */
  keys: CacheKey[];
  /** How much of that is not a draft. */
  firm: number;
  owner?: object | undefined;
}

/** Keeps a cache for each sequence, and finds the one that has most of a sequence already. */
export class CachePool {
  readonly #session: Session;
  readonly #contextLength: number;
  /** `SHARED_CACHE_BYTES`, in tokens. */
  readonly #budget: number;
  readonly #main: Slot = emptySlot();
  /** The least recently used first. */
  #slots = [this.#main];
  #reserved = 0;

  constructor(session: Session, { layers, kvHeads, headSize, contextLength }: Architecture) {
    this.#session = session;
    this.#contextLength = contextLength;
    this.#budget = SHARED_CACHE_BYTES / (2 * layers * kvHeads * headSize * 4);
  }

  /** There may be no memory for two main caches, so one that grows begins empty. */
  reserve(length: number): void {
    const capacity = Math.min(2 ** Math.ceil(Math.log2(Math.max(length, SMALLEST_MAIN))), this.#contextLength);
    this.#reserved = Math.max(this.#reserved, capacity);
    if (this.#reserved > this.#main.capacity) empty(this.#main);
  }

  cachedLength(keys: readonly CacheKey[]): number {
    return Math.max(...this.#slots.map((slot) => sharedLength(keys, slot.keys)));
  }

  /** See `Sharing.room`. A batch pads all its sequences to the longest. */
  room(lengths: readonly number[]): number {
    const capacities = lengths.map(roundedUp);
    const needed = (count: number): number =>
      this.#session.sharing === 'batch'
        ? count * Math.max(...capacities.slice(0, count))
        : sum(capacities.slice(0, count));
    return Math.max(1, capacities.findLastIndex((_, index) => needed(index + 1) <= this.#budget) + 1);
  }

  /** The main slot, with room for this sequence and as much of it as any slot had. */
  async placeAlone(keys: readonly CacheKey[]): Promise<Slot> {
    await this.#fill(this.#main, keys, new Set());
    return this.#main;
  }

  /** The same with a slot for each: one that it continues, or its own, or any that none of the `kept` owns, or a new one. */
  async place(parts: readonly Part[], kept: readonly object[]): Promise<Slot[]> {
    const taken = new Set(this.#slots.filter(({ owner }) => owner && kept.includes(owner)));
    const placed: Slot[] = [];
    const isOwn = (slot: Slot, { owner }: Part): boolean => !!owner && slot.owner === owner && !placed.includes(slot);
    const take = (index: number, slot: Slot): void => {
      placed[index] = slot;
      taken.add(slot);
    };
    const continuations = parts.flatMap(({ tokenIds }, index) =>
      this.#slots
        .map((slot) => ({ index, slot, shared: sharedLength<CacheKey>(tokenIds, slot.keys) }))
        .filter(({ slot, shared }) => shared >= slot.firm),
    );
    for (const { index, slot } of continuations.sort((a, b) => b.shared - a.shared)) {
      const own = this.#slots.find((other) => isOwn(other, parts[index]!));
      if (!placed[index] && (own ? slot === own : !taken.has(slot))) take(index, slot);
    }
    for (const [index, part] of parts.entries()) {
      const own = this.#slots.find((slot) => isOwn(slot, part));
      const slot = placed[index] ?? own ?? this.#slots.find((other) => !taken.has(other)) ?? emptySlot();
      take(index, Object.assign(slot, { owner: part.owner }));
      await this.#fill(slot, part.tokenIds, taken);
    }
    return placed;
  }

  /** Empties the main cache, and frees the others. */
  forget(): void {
    this.#dropOldest(new Set(), 0);
    empty(this.#main);
  }

  async #fill(slot: Slot, keys: readonly CacheKey[], taken: ReadonlySet<Slot>): Promise<void> {
    this.#slots = [...this.#slots.filter((other) => other !== slot), slot];
    slot.keys.length = sharedLength(keys, slot.keys);
    await (slot === this.#main
      ? this.#growMain(keys.length, taken)
      : this.#resize(slot, roundedUp(keys.length), taken));
    const best = this.cachedLength(keys);
    if (best === slot.keys.length) return;
    const source = this.#slots.find((other) => sharedLength(keys, other.keys) === best)!;
    slot.cache!.copyFrom(source.cache!, slot.keys.length, best);
    slot.keys = keys.slice(0, best);
  }

  async #growMain(length: number, taken: ReadonlySet<Slot>): Promise<void> {
    this.reserve(length);
    const capacity = this.#reserved;
    // If there is no memory for this cache, a shorter run can still ask for a smaller one.
    this.#reserved = 0;
    if (capacity <= this.#main.capacity) return;
    this.#dropOldest(taken, 0);
    this.#main.cache?.free();
    Object.assign(this.#main, emptySlot());
    Object.assign(this.#main, { cache: await this.#session.createCache(capacity, true), capacity });
  }

  /** It shrinks too, so that one long answer does not use up the budget for good. */
  async #resize(slot: Slot, capacity: number, taken: ReadonlySet<Slot>): Promise<void> {
    if (capacity <= slot.capacity && slot.capacity <= capacity + CACHE_STEP) return;
    this.#dropOldest(taken, this.#budget - capacity + slot.capacity);
    const cache = await this.#session.createCache(capacity, false);
    if (slot.cache) cache.copyFrom(slot.cache, 0, slot.keys.length);
    slot.cache?.free();
    Object.assign(slot, { cache, capacity });
  }

  /** Frees slots, but not the main one or those `taken`, until they have room for at most this many tokens. */
  #dropOldest(taken: ReadonlySet<Slot>, tokens: number): void {
    const others = this.#slots.filter((slot) => slot !== this.#main);
    let held = sum(others.map(({ capacity }) => capacity));
    for (const slot of others) {
      if ((held <= tokens && slot.cache) || taken.has(slot)) continue;
      held -= slot.capacity;
      slot.cache?.free();
      this.#slots = this.#slots.filter((other) => other !== slot);
    }
  }
}

const empty = (slot: Slot): Slot => Object.assign(slot, { keys: [], firm: 0 });
const emptySlot = (): Slot => ({ cache: undefined, capacity: 0, keys: [], firm: 0 });
