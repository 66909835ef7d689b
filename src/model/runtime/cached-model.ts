import type { Model } from '../../decoding/model.ts';
import type { Architecture } from '../checkpoint/config.ts';
import { FLOAT_BYTES, toFloat32 } from '../checkpoint/floats.ts';
import { SPARE_ROWS } from '../graph/decoder.ts';
import type { ModelInfo } from '../info.ts';
import type { Weights } from '../weights/convert.ts';
import type { Session } from './session.ts';

const SMALLEST_CACHE = 2048;

type EmbeddingTable = Omit<Weights, 'tensors'>;

/** A session with a record of which tokens its cache holds, so that a pass reads only what is new. */
export class CachedModel implements Model {
  readonly info: ModelInfo;
  readonly passLength: number;
  readonly #session: Session;
  readonly #architecture: Architecture;
  readonly #table: EmbeddingTable;
  #reserved = 0;
  #allocated = 0;
  #lastPass: Promise<unknown> = Promise.resolve();
  #cached: readonly number[] = [];

  constructor(info: ModelInfo, architecture: Architecture, session: Session, table: EmbeddingTable) {
    this.info = info;
    this.passLength = session.mostRows;
    this.#architecture = architecture;
    this.#session = session;
    this.#table = table;
  }

  passCost(rows: number): number {
    return this.#session.overheadRows + Math.max(rows, this.#session.leastRows);
  }

  reserve(length: number): void {
    const capacity = Math.min(2 ** Math.ceil(Math.log2(Math.max(length, SMALLEST_CACHE))), this.info.contextLength);
    if (capacity <= this.#reserved) return;
    this.#reserved = capacity;
    this.forget();
  }

  cachedLength(tokenIds: readonly number[]): number {
    let length = 0;
    while (length < tokenIds.length && tokenIds[length] === this.#cached[length]) length++;
    return length;
  }

  /** Passes take turns, so a paused run can share the model with other work. */
  forward(tokenIds: readonly number[], rows: number): Promise<Float32Array[]> {
    const pass = this.#lastPass.then(() => this.#pass(tokenIds, rows));
    this.#lastPass = pass.catch(() => {});
    return pass;
  }

  forget(): void {
    this.#cached = [];
  }

  async #pass(tokenIds: readonly number[], rows: number): Promise<Float32Array[]> {
    this.reserve(tokenIds.length);
    if (this.#allocated < this.#reserved) {
      this.forget();
      this.#session.allocateCache(this.#reserved + SPARE_ROWS);
      this.#allocated = this.#reserved;
    }
    const { hiddenSize, vocabSize } = this.#architecture;
    const wantedRows = Math.max(rows, 1);
    const past = Math.min(this.cachedLength(tokenIds), tokenIds.length - wantedRows);
    const fresh = tokenIds.slice(past);
    // Padding comes after the real rows, which never look ahead, and is overwritten by the next pass.
    const padded = Math.max(fresh.length, this.#session.leastRows);
    const wanted = Int32Array.from({ length: wantedRows }, (_, row) => fresh.length - wantedRows + row);

    this.#cached = tokenIds.slice(0, past);
    const logits = await this.#session.run({
      embeddings: { data: this.#embed(fresh, padded), dims: [1, padded, hiddenSize] },
      wanted: { data: wanted, dims: [wantedRows] },
      last: { data: Int32Array.of(past + padded - 1), dims: [1] },
      total: { data: Int32Array.of(past + padded), dims: [1] },
    });
    if (Number.isNaN(logits.at(-1)))
      throw new Error('The model gave logits that are not numbers. Its weights may be damaged.');
    this.#cached = [...tokenIds];
    return Array.from({ length: rows }, (_, row) => logits.slice(row * vocabSize, (row + 1) * vocabSize));
  }

  #embed(tokenIds: number[], rows: number): Float32Array {
    const { hiddenSize, vocabSize } = this.#architecture;
    const { embeddings, embeddingType } = this.#table;
    const rowBytes = hiddenSize * FLOAT_BYTES[embeddingType];
    const values = new Float32Array(rows * hiddenSize);
    for (let row = 0; row < rows; row++) {
      const id = tokenIds[Math.min(row, tokenIds.length - 1)]!;
      if (!Number.isInteger(id) || id < 0 || id >= vocabSize) {
        throw new RangeError(`The token id ${id} must be a whole number from 0 to ${vocabSize - 1}.`);
      }
      toFloat32(
        embeddings.subarray(id * rowBytes, (id + 1) * rowBytes),
        embeddingType,
        values.subarray(row * hiddenSize),
      );
    }
    return values;
  }
}
