import type { Architecture } from '../checkpoint/config.ts';
import { cacheDims, SPARE_ROWS } from '../graph/decoder.ts';
import { HeapScope, type OrtModule, type Tensors } from './ort-heap.ts';
import type { Cache } from './session.ts';

/** One block of the WASM heap, which holds a run of positions for each head of each layer's keys and values. */
export class CpuCache implements Cache {
  /** For each layer, its cache as the attention graph takes and gives it. */
  readonly layers: Tensors[];
  readonly #ort: OrtModule;
  readonly #scope: HeapScope;
  readonly #positionBytes: number;
  readonly #heads: number[];

  constructor(ort: OrtModule, architecture: Architecture, capacity: number) {
    const { layers, kvHeads, headSize } = architecture;
    this.#ort = ort;
    this.#scope = new HeapScope(ort);
    this.#positionBytes = 4 * headSize;
    const headBytes = (capacity + SPARE_ROWS) * this.#positionBytes;
    const pointer = this.#scope.allocate(2 * layers * kvHeads * headBytes);
    this.#heads = Array.from({ length: 2 * layers * kvHeads }, (_, head) => pointer + head * headBytes);
    const dims = cacheDims(architecture, capacity + SPARE_ROWS);
    const tensor = (index: number): number => this.#scope.tensor('float32', dims, this.#heads[index * kvHeads]!);
    this.layers = Array.from({ length: layers }, (_, layer) => {
      const [keys, values] = [tensor(2 * layer), tensor(2 * layer + 1)];
      return { 'past.0': keys, 'present.0': keys, 'past.1': values, 'present.1': values };
    });
  }

  copyFrom(source: CpuCache, start: number, end: number): void {
    const [from, to] = [start * this.#positionBytes, end * this.#positionBytes];
    for (const [head, pointer] of source.#heads.entries()) {
      this.#ort.HEAPU8.copyWithin(this.#heads[head]! + from, pointer + from, pointer + to);
    }
  }

  free(): void {
    this.#scope.free();
  }
}
