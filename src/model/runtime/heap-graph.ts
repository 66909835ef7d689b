import type { BuiltGraph } from '../graph/builder.ts';
import { HeapScope, type Tensors } from './ort-heap.ts';
import { LOG_ERRORS } from './session.ts';

/** The graph is written with the fused operators already, so optimising it would only cost time. */
const NO_OPTIMISATION = 0;

/** A session of onnxruntime that reads and writes tensors in its heap. */
export class HeapGraph {
  readonly #session: number;
  readonly #inputs: string[];
  readonly #outputs: string[];
  readonly #inputNames: number;
  readonly #outputNames: number;
  readonly #weights: Tensors;

  /** `lasting` must live as long as this does. `weights` are the inputs that never change. */
  constructor(lasting: HeapScope, { bytes, inputs, outputs }: BuiltGraph, weights: Tensors = {}) {
    const { ort } = lasting;
    const scope = new HeapScope(ort);
    try {
      const options = ort._OrtCreateSessionOptions(NO_OPTIMISATION, false, false, 0, false, 0, 0, LOG_ERRORS, 0, 0);
      this.#session = ort._OrtCreateSession(scope.copy(bytes), bytes.length, options);
      scope.check(this.#session !== 0);
    } finally {
      scope.free();
    }
    this.#inputs = inputs;
    this.#outputs = outputs;
    this.#inputNames = lasting.list(inputs.map((name) => lasting.string(name)));
    this.#outputNames = lasting.list(outputs.map((name) => lasting.string(name)));
    this.#weights = weights;
  }

  /** Takes each of its inputs and outputs from whichever of the two has it. */
  run(scope: HeapScope, some: Tensors, others: Tensors): void {
    const list = (names: string[]): number =>
      scope.list(names.map((name) => some[name] ?? others[name] ?? this.#weights[name]!));
    const status = scope.ort._OrtRun(
      this.#session,
      this.#inputNames,
      list(this.#inputs),
      this.#inputs.length,
      this.#outputNames,
      this.#outputs.length,
      list(this.#outputs),
      0,
    );
    scope.check(status === 0);
  }
}
