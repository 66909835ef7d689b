import { ModelError } from '../info.ts';

/** Reads exact numbers of bytes from a stream, so that a file never has to be in memory whole. */
export class ByteReader {
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  readonly #name: string;
  readonly #onRead: (bytes: number) => void;
  #chunk: Uint8Array = new Uint8Array();

  constructor(stream: ReadableStream<Uint8Array>, name: string, onRead: (bytes: number) => void) {
    this.#reader = stream.getReader();
    this.#name = name;
    this.#onRead = onRead;
  }

  /** Fills `bytes`. Throws a `ModelError` if the stream breaks or ends first. */
  async fill<Bytes extends Uint8Array>(bytes: Bytes): Promise<Bytes> {
    for (let filled = 0; filled < bytes.length; ) {
      if (this.#chunk.length === 0) this.#chunk = await this.#next();
      const part = this.#chunk.subarray(0, bytes.length - filled);
      bytes.set(part, filled);
      filled += part.length;
      this.#chunk = this.#chunk.subarray(part.length);
    }
    this.#onRead(bytes.length);
    return bytes;
  }

  async skip(count: number): Promise<void> {
    const scrap = new Uint8Array(Math.min(count, 2 ** 20));
    for (let left = count; left > 0; left -= scrap.length) await this.fill(scrap.subarray(0, left));
  }

  /** Waits for the end of the stream, so that a mirror sees a whole download and not a cancelled one. */
  async drain(): Promise<void> {
    while (!(await this.#reader.read()).done);
  }

  async #next(): Promise<Uint8Array> {
    const { value } = await this.#reader.read().catch(() => {
      throw new ModelError('network', `The download of ${this.#name} broke off. Check the connection and try again.`);
    });
    if (!value) throw new ModelError('damaged', `${this.#name} is cut short.`);
    return value;
  }
}
