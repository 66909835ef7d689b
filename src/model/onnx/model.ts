import { sharedLength } from '../../common/lists.ts';
import { createQueue } from '../../common/queue.ts';
import type { Model } from '../../decoding/model.ts';
import type { ModelInfo } from '../info.ts';
import { checkLogits, checkTokenIds } from '../runtime/passes.ts';
import { type OnnxSession, reasonOf } from './session.ts';

/** An exported graph as the decoder's model. With `passLength` 1, each row is the last of a pass of its own. */
export class OnnxModel implements Model {
  readonly info: ModelInfo;
  readonly passLength: number;
  readonly #session: OnnxSession;
  readonly #hasCache: boolean;
  readonly #takeTurn = createQueue();
  #cached: readonly number[] = [];

  constructor(info: ModelInfo, session: OnnxSession, passLength: number) {
    this.info = info;
    this.passLength = passLength;
    this.#session = session;
    this.#hasCache = session.signature.cache.length > 0;
  }

  /** The graph makes a cache of the right size in each pass. */
  reserve(): void {}

  /** Without a cache, reading ahead would be of no use. */
  cachedLength(tokenIds: readonly number[]): number {
    return this.#hasCache ? sharedLength(tokenIds, this.#cached) : tokenIds.length;
  }

  /** Passes take turns, so a paused run can share the model with other work. */
  forward(tokenIds: readonly number[], rows: number): Promise<Float32Array[]> {
    return this.#takeTurn(async () => {
      checkTokenIds(tokenIds, this.info.vocabSize);
      const firstWanted = tokenIds.length - rows;
      const logits: Float32Array[] = [];
      for (let read = Math.min(this.cachedLength(tokenIds), firstWanted); read < tokenIds.length;) {
        const end = Math.min(read + this.passLength, tokenIds.length);
        const wanted = Math.max(end - Math.max(read, firstWanted), 0);
        logits.push(...(await this.#pass(tokenIds.slice(0, end), this.#hasCache ? read : 0, wanted)));
        read = end;
      }
      checkLogits(logits);
      return logits;
    });
  }

  forget(): void {
    this.#cached = [];
  }

  async #pass(tokenIds: readonly number[], past: number, rows: number): Promise<Float32Array[]> {
    // A pass that fails may leave anything in the cache.
    this.forget();
    const logits = await this.#session.run(past, tokenIds.slice(past), rows).catch((error) => {
      throw new Error(`${this.info.name} failed on a text of ${tokenIds.length} tokens. ${reasonOf(error)}`);
    });
    this.#cached = tokenIds;
    return logits;
  }
}
