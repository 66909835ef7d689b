import type { Description } from '../checkpoint/description.ts';
import type { FloatType } from '../checkpoint/floats.ts';
import type { Weights } from './convert.ts';

const PREFIX = 'decodescope-weights-';
/** Raise this whenever a layout, a format or the description changes. Older entries are then converted afresh. */
const FOLDER = `${PREFIX}1`;

interface Header {
  description: Description;
  embeddingType: FloatType;
  embeddingBytes: number;
}

/** A file of the origin private file system, as workers can open it. It is locked against other tabs until closed. */
interface AccessHandle {
  read(bytes: Uint8Array): number;
  write(bytes: Uint8Array, options?: { at: number }): number;
  truncate(size: number): void;
  getSize(): number;
  flush(): void;
  close(): void;
}

/**
 * One converted model in the browser's private file system, which reads straight into the runtime's memory. The file is
 * a header's length, the header, the embeddings, and every tensor in layout order.
 */
export class WeightStore {
  readonly #name: string;

  constructor(...identity: string[]) {
    this.#name = identity.map(encodeURIComponent).join(' ');
  }

  /** Null if the model is not stored, cannot be read back whole, or is held by another tab. */
  async read(
    allocate: (description: Description) => Promise<Weights['tensors']>,
    onProgress: (loaded: number, total: number) => void,
  ): Promise<{ description: Description; weights: Weights } | null> {
    let file: AccessHandle | undefined;
    try {
      file = await this.#open(false);
      const total = file.getSize();
      let loaded = 0;
      const fill = <Bytes extends Uint8Array>(bytes: Bytes): Bytes => {
        if (file!.read(bytes) < bytes.length) throw new RangeError('The file is cut short.');
        loaded += bytes.length;
        onProgress(loaded, total);
        return bytes;
      };
      const [length] = new Uint32Array(fill(new Uint8Array(4)).buffer);
      const header: Header = JSON.parse(new TextDecoder().decode(fill(new Uint8Array(length!))));
      const { description, embeddingType } = header;
      const embeddings = fill(new Uint8Array(header.embeddingBytes));
      const tensors = await allocate(description);
      for (const bytes of tensors.values()) fill(bytes);
      return { description, weights: { tensors, embeddings, embeddingType } };
    } catch {
      return null;
    } finally {
      file?.close();
    }
  }

  /** With storage full or switched off, the next visit converts again. */
  async write(description: Description, { tensors, embeddings, embeddingType }: Weights): Promise<void> {
    const fields: Header = { description, embeddingType, embeddingBytes: embeddings.length };
    const header = new TextEncoder().encode(JSON.stringify(fields));
    let file: AccessHandle | undefined;
    try {
      await removeOlderFormats();
      file = await this.#open(true);
      file.truncate(0);
      for (const bytes of [new Uint8Array(4), header, embeddings, ...tensors.values()]) {
        if (file.write(bytes) < bytes.length) throw new RangeError('The storage is full.');
      }
      // The header's length goes in last, so that a file whose writing broke off never reads as whole.
      file.flush();
      file.write(new Uint8Array(Uint32Array.of(header.length).buffer), { at: 0 });
    } catch (error) {
      file?.truncate(0);
      console.warn('The converted weights could not be stored.', error);
    } finally {
      file?.close();
    }
  }

  async #open(create: boolean): Promise<AccessHandle> {
    const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, { create });
    const file = await folder.getFileHandle(this.#name, { create });
    // TypeScript declares this method only in its library for workers.
    return (file as unknown as { createSyncAccessHandle(): Promise<AccessHandle> }).createSyncAccessHandle();
  }
}

async function removeOlderFormats(): Promise<void> {
  const root = await navigator.storage.getDirectory();
  for await (const name of root.keys()) {
    if (name.startsWith(PREFIX) && name !== FOLDER) await root.removeEntry(name, { recursive: true });
  }
}
