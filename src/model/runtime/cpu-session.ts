import { sum } from '../../common/lists.ts';
import type { Architecture } from '../checkpoint/config.ts';
import { byteLength } from '../graph/builder.ts';
import { buildPieces, projectionSizes } from '../graph/decoder.ts';
import { CpuCache } from './cpu-cache.ts';
import { HeapGraph } from './heap-graph.ts';
import { HeapScope, type OrtModule, type Tensors } from './ort-heap.ts';
import {
  copyRows,
  integers,
  LOG_ERRORS,
  lastIndexes,
  type PassInputs,
  positionInputs,
  type Runtime,
  type Session,
  type SessionSource,
  type Slice,
} from './session.ts';

/** Starts the runtime and its threads, given the default export of ort-wasm-simd-threaded.mjs. */
export async function startCpuRuntime(
  factory: (options: object) => Promise<OrtModule>,
  threads: number,
  wasmUrl?: string,
): Promise<Runtime> {
  const ort = await factory({ numThreads: threads, ...(wasmUrl && { locateFile: () => wasmUrl }) });
  const scope = new HeapScope(ort);
  scope.check(ort._OrtInit(threads, LOG_ERRORS) === 0);
  return {
    allocate(spec) {
      if (!spec.resident) return new Uint8Array(byteLength(spec));
      // The heap is shared memory, so this view stays valid when it grows.
      const pointer = scope.allocate(byteLength(spec));
      return ort.HEAPU8.subarray(pointer, pointer + byteLength(spec));
    },
    open: async (source) => new CpuSession(ort, source),
  };
}

/** Gives a tensor over some rows of a buffer. */
type Rows = (first: number, count: number) => number;

/**
 * The decoder on the CPU. onnxruntime-web's `InferenceSession` copies every input into the WASM heap and every output
 * back, which for the cache takes longer than the pass itself in a long context. Calling the module under it lets the
 * cache stay in the heap, and the weights be written there in the first place.
 *
 * The rows of all sequences go through the products together, and each sequence attends in a call of its own.
 */
export class CpuSession implements Session<CpuCache> {
  /** Short enough for a stop to be felt soon, and long enough to spread a pass's overhead. */
  readonly mostRows = 192;
  readonly sharing = 'ragged';
  readonly #ort: OrtModule;
  readonly #architecture: Architecture;
  readonly #pieces: HeapGraph[];
  readonly #attention: HeapGraph;

  constructor(ort: OrtModule, { layout, tensors }: SessionSource) {
    this.#ort = ort;
    this.#architecture = layout.architecture;
    const lasting = new HeapScope(ort);
    const weights: Tensors = {};
    try {
      for (const { name, type, dims, resident } of layout.tensors) {
        const bytes = tensors.get(name)!;
        if (resident) weights[name] = lasting.tensor(type, dims, bytes.byteOffset);
        else ort.mountExternalData(name, bytes);
      }
      const { pieces, attention } = buildPieces(layout);
      this.#pieces = pieces.map((piece) => new HeapGraph(lasting, piece, weights));
      this.#attention = new HeapGraph(lasting, attention);
    } finally {
      ort.unmountExternalData();
    }
  }

  async createCache(capacity: number): Promise<CpuCache> {
    return new CpuCache(this.#ort, this.#architecture, capacity);
  }

  async run(slices: Slice<CpuCache>[]): Promise<Float32Array[][]> {
    const scope = new HeapScope(this.#ort);
    try {
      return this.#run(scope, slices);
    } finally {
      scope.free();
    }
  }

  #run(scope: HeapScope, slices: Slice<CpuCache>[]): Float32Array[][] {
    const { hiddenSize, heads, headSize, vocabSize } = this.#architecture;
    const sizes = slices.map(({ rows }) => rows);
    const placed = slices.map((slice, index) => ({ ...slice, first: sum(sizes.slice(0, index)) }));
    const rows = paddedRows(sum(sizes));
    const buffer = (width: number, values?: Float32Array[]): Rows => {
      const pointer = scope.floats((rows + 1) * width, values);
      return (first, count) => scope.tensor('float32', [1, count, width], pointer + 4 * first * width);
    };
    const between: Record<string, Rows> = { attended: buffer(heads * headSize) };
    for (const [part, size] of projectionSizes(this.#architecture).entries())
      between[`projection.${part}`] = buffer(size);
    const over = (first: number, count: number): Tensors =>
      Object.fromEntries(Object.entries(between).map(([name, rowsOf]) => [name, rowsOf(first, count)]));

    const sequences = placed.map((slice) => {
      // For a single row, attention sums in another order, and int8 rounding magnifies that into other tokens. So it
      // takes the next row along. That one's result, and its place in the cache, are overwritten later.
      const count = slice.isTwoWay ? slice.rows : Math.max(slice.rows, 2);
      const positions = positionInputs(this.#architecture, [{ ...slice, rows: count }]);
      return { cache: slice.cache, tensors: { ...over(slice.first, count), ...inHeap(scope, positions) } };
    });
    const wanted = placed.flatMap((slice) => lastIndexes(slice.first + slice.rows, slice.wanted));
    const logits = scope.allocate(4 * wanted.length * vocabSize);
    const embeddings = slices.map((slice) => slice.embeddings);
    const streams = [buffer(hiddenSize, embeddings)(0, rows), buffer(hiddenSize)(0, rows)];
    const shared = {
      ...over(0, rows),
      ...inHeap(scope, { wanted: integers(wanted) }),
      embeddings: streams[0]!,
      logits: scope.tensor('float32', [1, wanted.length, vocabSize], logits),
    };

    for (const [layer, piece] of this.#pieces.entries()) {
      const isLast = layer === this.#pieces.length - 1;
      if (isLast && wanted.length === 0) break;
      piece.run(scope, shared, { residual: streams[layer % 2]!, 'residual.next': streams[1 - (layer % 2)]! });
      if (!isLast)
        for (const { cache, tensors } of sequences) this.#attention.run(scope, tensors, cache.layers[layer]!);
    }
    const given = copyRows(new Float32Array(this.#ort.HEAPU8.buffer, logits, wanted.length * vocabSize), vocabSize);
    return slices.map((slice) => given.splice(0, slice.wanted));
  }
}

/** The integer kernel takes rows in fours, so that three cost more than four. */
const paddedRows = (rows: number): number => (rows % 4 === 3 ? rows + 1 : rows);

function inHeap(scope: HeapScope, inputs: PassInputs): Tensors {
  return Object.fromEntries(
    Object.entries(inputs).map(([name, { type, data, dims }]) => [name, scope.tensor(type, dims, scope.copy(data))]),
  );
}
