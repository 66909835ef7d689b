import { ByteReader } from '../checkpoint/byte-reader.ts';
import type { Description } from '../checkpoint/description.ts';
import type { FloatType } from '../checkpoint/floats.ts';
import type { Weights } from './convert.ts';

const PREFIX = 'decodescope-weights-';
/** Raise this whenever a layout, a format or the description changes. Older entries are then converted afresh. */
const CACHE = `${PREFIX}1`;

interface Header {
  description: Description;
  embeddingType: FloatType;
  embeddingBytes: number;
}

/** One converted model in the browser's Cache Storage: a header's length, the header, and every tensor in layout order. */
export class WeightStore {
  readonly #key: string;

  constructor(...identity: string[]) {
    this.#key = `/weights/${identity.map(encodeURIComponent).join('/')}`;
  }

  /** Null if the model is not stored, or cannot be read back whole. */
  async read(
    allocate: (description: Description) => Promise<Weights['tensors']>,
    onProgress: (loaded: number, total: number) => void,
  ): Promise<{ description: Description; weights: Weights } | null> {
    try {
      const response = await (await caches.open(CACHE)).match(this.#key);
      if (!response) return null;
      const total = Number(response.headers.get('Content-Length'));
      let loaded = 0;
      const reader = new ByteReader(response.body!, this.#key, (bytes) => {
        loaded += bytes;
        onProgress(loaded, total);
      });
      const [length] = new Uint32Array((await reader.fill(new Uint8Array(4))).buffer);
      const header = new TextDecoder().decode(await reader.fill(new Uint8Array(length!)));
      const { description, embeddingType, embeddingBytes }: Header = JSON.parse(header);
      const embeddings = new Uint8Array(embeddingBytes);
      const tensors = await allocate(description);
      for (const bytes of [embeddings, ...tensors.values()]) await reader.fill(bytes);
      return { description, weights: { tensors, embeddings, embeddingType } };
    } catch {
      return null;
    }
  }

  /** An entry is stored whole or not at all. With storage full or switched off, the next visit converts again. */
  async write(description: Description, { tensors, embeddings, embeddingType }: Weights): Promise<void> {
    const header = new TextEncoder().encode(
      JSON.stringify({ description, embeddingType, embeddingBytes: embeddings.length } satisfies Header),
    );
    const parts = [new Uint8Array(Uint32Array.of(header.length).buffer), header, embeddings, ...tensors.values()];
    const headers = { 'Content-Length': String(parts.reduce((sum, { length }) => sum + length, 0)) };
    const body = new ReadableStream({
      // A response cannot take views of shared memory, so each part is copied as it is needed.
      pull: (controller) => (parts.length > 0 ? controller.enqueue(parts.shift()!.slice()) : controller.close()),
    });
    try {
      for (const name of await caches.keys()) if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
      await (await caches.open(CACHE)).put(this.#key, new Response(body, { headers }));
    } catch (error) {
      console.warn('The converted weights could not be stored.', error);
    }
  }
}
