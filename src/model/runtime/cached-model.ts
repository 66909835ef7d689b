import { createQueue } from '../../common/queue.ts';
import type { Model, Part, Sharing } from '../../decoding/model.ts';
import type { Architecture } from '../checkpoint/config.ts';
import type { ModelInfo } from '../info.ts';
import type { EmbeddingLookUp } from '../weights/embeddings.ts';
import { type CacheKey, CachePool, type Slot } from './cache-pool.ts';
import { checkLogits, checkTokenIds } from './passes.ts';
import type { Session, Slice } from './session.ts';

/** A part of a pass, with the slot that holds its beginning. */
interface Placed extends Part {
  slot: Slot;
  blockStarts: readonly number[];
}

/** A session with a record of which tokens its caches hold, so that a pass reads only what is new. */
export class CachedModel implements Model {
  readonly info: ModelInfo;
  readonly passLength: number;
  readonly sharing: Sharing | undefined;
  readonly #session: Session;
  readonly #hiddenSize: number;
  readonly #lookUp: EmbeddingLookUp;
  readonly #pool: CachePool;
  readonly #takeTurn = createQueue();
  /** `forget` has been called, and the pool will be emptied before the next pass. One may be under way. */
  #isForgotten = false;

  constructor(info: ModelInfo, architecture: Architecture, session: Session, lookUp: EmbeddingLookUp) {
    this.info = info;
    this.passLength = session.mostRows;
    this.#hiddenSize = architecture.hiddenSize;
    this.#session = session;
    this.#lookUp = lookUp;
    this.#pool = new CachePool(session, architecture);
    if (session.sharing === 'none') return;
    this.sharing = {
      isRagged: session.sharing === 'ragged',
      room: (lengths) => this.#pool.room(lengths),
      forward: (parts, kept = []) =>
        this.#inTurn(parts, async () => {
          const slots = await this.#pool.place(parts, kept);
          return this.#pass(parts.map((part, index) => ({ ...part, slot: slots[index]!, blockStarts: [] })));
        }),
    };
  }

  reserve(length: number): void {
    this.#pool.reserve(length);
  }

  cachedLength(tokenIds: readonly number[], blockStarts: readonly number[] = []): number {
    return this.#isForgotten ? 0 : this.#pool.cachedLength(cacheKeys(tokenIds, blockStarts));
  }

  forward(tokenIds: readonly number[], rows: number, blockStarts: readonly number[] = []): Promise<Float32Array[]> {
    return this.#inTurn([{ tokenIds, rows }], async () => {
      const slot = await this.#pool.placeAlone(cacheKeys(tokenIds, blockStarts));
      return (await this.#pass([{ tokenIds, rows, blockStarts, slot }]))[0]!;
    });
  }

  forget(): void {
    this.#isForgotten = true;
    void this.#takeTurn(() => {
      this.#pool.forget();
      this.#isForgotten = false;
    });
  }

  /** Passes take turns, so a paused run can share the model with other work. */
  #inTurn<Result>(parts: readonly Part[], pass: () => Promise<Result>): Promise<Result> {
    return this.#takeTurn(() => {
      for (const { tokenIds } of parts) checkTokenIds(tokenIds, this.info.vocabSize);
      return pass().catch((error) => {
        // It may have run out of memory, and left anything in the caches.
        this.#pool.forget();
        throw error;
      });
    });
  }

  async #pass(parts: Placed[]): Promise<Float32Array[][]> {
    const slices: Slice[] = [];
    for (const { tokenIds, rows, blockStarts, slot } of parts) {
      const cached = slot.keys.length;
      const past =
        blockStarts.at(-1) ??
        Math.max(Math.min(cached, tokenIds.length - Math.max(rows, 1)), tokenIds.length - this.passLength);
      // Callers catch up pass by pass, but other work may have taken the cache since.
      if (cached < past) {
        await this.#pass([{ tokenIds: tokenIds.slice(0, past), rows: 0, blockStarts: blockStarts.slice(0, -1), slot }]);
      }
      const embeddings = this.#embed(tokenIds.slice(past));
      const isTwoWay = blockStarts.length > 0;
      slices.push({ cache: slot.cache!, past, embeddings, rows: tokenIds.length - past, wanted: rows, isTwoWay });
    }
    const logits = await this.#session.run(slices);
    for (const [index, { tokenIds, rows, blockStarts, slot }] of parts.entries()) {
      checkLogits(logits[index]!);
      slot.keys = cacheKeys(tokenIds, blockStarts);
      slot.firm = tokenIds.length - Math.max(rows - 1, 0);
    }
    return logits;
  }

  #embed(tokenIds: number[]): Float32Array {
    const size = this.#hiddenSize;
    const values = new Float32Array(tokenIds.length * size);
    for (const [row, id] of tokenIds.entries()) this.#lookUp(id, values.subarray(row * size, (row + 1) * size));
    return values;
  }
}

function cacheKeys(tokenIds: readonly number[], blockStarts: readonly number[]): CacheKey[] {
  const keys: CacheKey[] = [...tokenIds];
  for (const [block, start] of blockStarts.entries()) {
    const end = blockStarts[block + 1] ?? tokenIds.length;
    keys.fill(tokenIds.slice(start, end).join(), start, end);
  }
  return keys;
}
