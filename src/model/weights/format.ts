import type { GraphBuilder, TensorSpec } from '../graph/builder.ts';

/** A linear layer's weights, as the checkpoint has them: a row of `inputs` numbers for each output. */
export interface Matrix {
  name: string;
  inputs: number;
  outputs: number;
}

/** One way to store a matrix and multiply by it. */
export interface Format {
  /** The tensors that hold the matrix. */
  tensors(matrix: Matrix): TensorSpec[];
  /** Returns a function that stores the weights of one output in those tensors' bytes. It may overwrite `weights`. */
  packer(matrix: Matrix, bytes: Uint8Array[]): (output: number, weights: Float32Array) => void;
  /** The reverse of `packer`, for a format whose weights stay within reach once the session is open. */
  unpacker?(matrix: Matrix, bytes: Uint8Array[]): (output: number, weights: Float32Array) => void;
  /** Adds the nodes that take `input`, of shape [1, rows, inputs], to [1, rows, outputs]. */
  multiply(graph: GraphBuilder, input: string, matrix: Matrix, tensors: string[]): string;
}
