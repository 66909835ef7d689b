import type { Architecture } from '../checkpoint/config.ts';
import { cacheDims, cacheNames } from '../graph/decoder.ts';
import { HeapScope, type OrtModule } from './ort-heap.ts';
import type { PassInputs, Session, SessionSource } from './session.ts';

const LOG_ERRORS = 3;
/** The graph is written with the fused operators already, so optimising it would only cost time. */
const NO_OPTIMISATION = 0;

/** Starts the runtime and its threads, given the default export of ort-wasm-simd-threaded.mjs. */
export async function startOrt(
  factory: (options: object) => Promise<OrtModule>,
  threads: number,
  wasmUrl?: string,
): Promise<OrtModule> {
  const ort = await factory({ numThreads: threads, ...(wasmUrl && { locateFile: () => wasmUrl }) });
  new HeapScope(ort).check(ort._OrtInit(threads, LOG_ERRORS) === 0);
  return ort;
}

/**
 * The graph on the CPU. onnxruntime-web's `InferenceSession` copies every input into the WASM heap and every output
 * back, which for the cache takes longer than the pass itself in a long context. Calling the module under it lets the
 * cache stay in the heap.
 */
export class CpuSession implements Session {
  /** Short enough for a stop to be felt soon, and long enough to spread a pass's overhead. */
  readonly mostRows = 192;
  readonly #ort: OrtModule;
  readonly #architecture: Architecture;
  readonly #session: number;
  readonly #cacheScope: HeapScope;
  #cache: { past: number; present: number; tensor: number }[] = [];

  constructor(ort: OrtModule, { architecture, graph, tensors }: SessionSource) {
    this.#ort = ort;
    this.#architecture = architecture;
    this.#cacheScope = new HeapScope(ort);
    const scope = new HeapScope(ort);
    try {
      for (const [name, bytes] of tensors) ort.mountExternalData(name, bytes);
      const options = ort._OrtCreateSessionOptions(NO_OPTIMISATION, false, false, 0, false, 0, 0, LOG_ERRORS, 0, 0);
      this.#session = ort._OrtCreateSession(scope.copy(graph), graph.length, options);
      scope.check(this.#session !== 0);
    } finally {
      ort.unmountExternalData();
      scope.free();
    }
  }

  /**
   * For a single row, attention sums in another order, and int8 rounding magnifies that into other tokens. And the
   * integer kernel takes rows in fours, so that three cost more than four.
   */
  paddedRows(tokens: number): number {
    return tokens === 1 || tokens % 4 === 3 ? tokens + 1 : tokens;
  }

  /** Fitted to passes of SmolLM2-360M on two threads. */
  cost(rows: number): number {
    return 3.5 + rows + 0.35 * (rows % 4);
  }

  allocateCache(capacity: number): void {
    const scope = this.#cacheScope;
    const dims = cacheDims(this.#architecture, capacity);
    scope.free();
    this.#cache = cacheNames(this.#architecture).map(({ past, present }) => ({
      past: scope.string(past),
      present: scope.string(present),
      tensor: scope.tensor('float32', dims, scope.allocate(dims.reduce((a, b) => a * b, 4))),
    }));
  }

  async run(inputs: PassInputs): Promise<Float32Array> {
    const ort = this.#ort;
    const cache = this.#cache;
    const scope = new HeapScope(ort);
    try {
      const given = Object.entries(inputs).map(([name, { type, data, dims }]) => ({
        past: scope.string(name),
        tensor: scope.tensor(type, dims, scope.copy(data)),
      }));
      const dims = [1, inputs.wanted!.data.length, this.#architecture.vocabSize];
      const length = dims[1]! * dims[2]!;
      const logits = scope.allocate(4 * length);
      const feeds = [...given, ...cache];
      const fetches = [{ present: scope.string('logits'), tensor: scope.tensor('float32', dims, logits) }, ...cache];
      const status = ort._OrtRun(
        this.#session,
        scope.list(feeds.map(({ past }) => past)),
        scope.list(feeds.map(({ tensor }) => tensor)),
        feeds.length,
        scope.list(fetches.map(({ present }) => present)),
        fetches.length,
        scope.list(fetches.map(({ tensor }) => tensor)),
        0,
      );
      scope.check(status === 0);
      return new Float32Array(ort.HEAPU8.buffer, logits, length).slice();
    } finally {
      scope.free();
    }
  }
}
