import { ELEMENTS, type ElementType } from '../graph/builder.ts';

/**
 * The part of onnxruntime-web's WebAssembly module that we call, as its lib/wasm/wasm-types.ts declares it. This
 * interface is not a stable one, which is why package.json pins the exact version.
 */
export interface OrtModule {
  HEAPU8: Uint8Array;
  _malloc(bytes: number): number;
  _free(pointer: number): void;
  getValue(pointer: number, type: '*'): number;
  setValue(pointer: number, value: number, type: '*'): void;
  UTF8ToString(pointer: number): string;
  mountExternalData(path: string, data: Uint8Array): void;
  unmountExternalData(): void;
  _OrtInit(threads: number, logLevel: number): number;
  _OrtGetLastError(code: number, message: number): number;
  _OrtCreateSessionOptions(
    optimisation: number,
    arena: boolean,
    memoryPattern: boolean,
    executionMode: number,
    profiling: boolean,
    profilePrefix: number,
    logId: number,
    logLevel: number,
    verbosity: number,
    optimisedPath: number,
  ): number;
  _OrtCreateSession(graph: number, length: number, options: number): number;
  _OrtCreateTensor(type: number, data: number, bytes: number, dims: number, rank: number, location: number): number;
  _OrtReleaseTensor(tensor: number): number;
  _OrtRun(
    session: number,
    inputNames: number,
    inputs: number,
    inputCount: number,
    outputNames: number,
    outputCount: number,
    outputs: number,
    options: number,
  ): number;
}

const ON_THE_CPU = 1;

/** Tensors in the heap, by the names that a graph knows them by. */
export type Tensors = Record<string, number>;

/** Memory and tensors in onnxruntime's heap that are freed together. */
export class HeapScope {
  readonly ort: OrtModule;
  readonly #pointers: number[] = [];
  readonly #tensors: number[] = [];

  constructor(ort: OrtModule) {
    this.ort = ort;
  }

  /** The bytes are not cleared, so pages that are never written take no memory. */
  allocate(bytes: number): number {
    const pointer = this.ort._malloc(Math.max(bytes, 1)) >>> 0;
    if (pointer === 0)
      throw new RangeError("The model and a text this long do not fit in WebAssembly's 4 GiB of memory.");
    this.#pointers.push(pointer);
    // Another thread may have grown the heap. This call makes the module renew its view of it.
    this.ort.getValue(pointer, '*');
    return pointer;
  }

  copy({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
    const pointer = this.allocate(byteLength);
    this.ort.HEAPU8.set(new Uint8Array(buffer, byteOffset, byteLength), pointer);
    return pointer;
  }

  /** Room for this many floats, which begin with `parts` and are otherwise zero. */
  floats(length: number, parts: Float32Array[] = []): number {
    const pointer = this.allocate(4 * length);
    const values = new Float32Array(this.ort.HEAPU8.buffer, pointer, length).fill(0);
    let at = 0;
    for (const part of parts) {
      values.set(part, at);
      at += part.length;
    }
    return pointer;
  }

  /** A C array of pointers or sizes. */
  list(values: number[]): number {
    return this.copy(Uint32Array.from(values));
  }

  string(text: string): number {
    return this.copy(new TextEncoder().encode(`${text}\0`));
  }

  /** A tensor over memory that is already in the heap. */
  tensor(type: ElementType, dims: number[], pointer: number): number {
    const { code, bytes } = ELEMENTS[type];
    const length = dims.reduce((a, b) => a * b, bytes);
    const tensor = this.ort._OrtCreateTensor(code, pointer, length, this.list(dims), dims.length, ON_THE_CPU);
    this.check(tensor !== 0);
    this.#tensors.push(tensor);
    return tensor;
  }

  /** Throws onnxruntime's last error unless `succeeded`. */
  check(succeeded: boolean): void {
    if (succeeded) return;
    const slots = this.list([0, 0]);
    this.ort._OrtGetLastError(slots, slots + 4);
    throw new Error(this.ort.UTF8ToString(this.ort.getValue(slots + 4, '*')));
  }

  free(): void {
    for (const tensor of this.#tensors.splice(0)) this.ort._OrtReleaseTensor(tensor);
    for (const pointer of this.#pointers.splice(0)) this.ort._free(pointer);
  }
}
