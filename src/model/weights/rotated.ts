import type { GraphBuilder } from '../graph/builder.ts';
import type { Format } from './format.ts';

/**
 * Outputs are stored in tiles of this many. onnxruntime's WASM kernel repacks its weights on every call, and does so
 * far faster from a tile that lies in one piece than from columns of a wide matrix.
 */
const TILE = 64;

const tileCount = (outputs: number): number => Math.ceil(outputs / TILE);

const firstCode = (output: number, inputs: number): number =>
  Math.floor(output / TILE) * inputs * TILE + (output % TILE);

/** How many inputs are rotated together: the largest power of four up to 64 that divides them. */
const groupSize = (inputs: number): number => [64, 16, 4, 1].find((size) => inputs % size === 0)!;

/**
 * int8 weights times uint8 activations, the fastest product that WASM has. A few huge channels would ruin 8-bit
 * activations, so both sides are first rotated by a Hadamard matrix, which spreads those out and keeps the product.
 * Each row of activations has its own scale, so a token's result does not depend on the others in its pass.
 */
export const rotated: Format = {
  tensors: ({ name, inputs, outputs }) => [
    { name, type: 'int8', dims: [tileCount(outputs), inputs, TILE], resident: true },
    { name: `${name}.scales`, type: 'float32', dims: [tileCount(outputs), 1, TILE] },
  ],

  packer({ inputs }, [codes, scaleBytes]) {
    const scales = new Float32Array(scaleBytes!.buffer);
    const group = groupSize(inputs);
    return (output, weights) => {
      hadamard(weights, group);
      let largest = 0;
      for (let input = 0; input < inputs; input++) {
        const size = Math.abs(weights[input]!);
        if (size > largest) largest = size;
      }
      // Besides the weights' step, this undoes the activations' step and the growth of both sides in the rotation.
      scales[output] = largest / 127 / 127 / group;
      const perUnit = largest === 0 ? 0 : 127 / largest;
      const first = firstCode(output, inputs);
      for (let input = 0; input < inputs; input++) {
        codes![first + input * TILE] = ((weights[input]! * perUnit + 128.5) | 0) - 128;
      }
    };
  },

  unpacker({ inputs }, [bytes, scaleBytes]) {
    const codes = new Int8Array(bytes!.buffer, bytes!.byteOffset, bytes!.length);
    const scales = new Float32Array(scaleBytes!.slice().buffer);
    return (output, weights) => {
      const first = firstCode(output, inputs);
      for (let input = 0; input < inputs; input++)
        weights[input] = codes[first + input * TILE]! * scales[output]! * 127;
      hadamard(weights, groupSize(inputs));
    };
  },

  multiply(graph, input, { inputs, outputs }, [codes, scales]) {
    const zero = graph.constant({ name: 'zero point', type: 'uint8', dims: [] }, () => Uint8Array.of(128));
    const turned = rotate(graph, input, inputs);
    const largest = graph.op('ReduceMax', [graph.op('Abs', [turned]), graph.integers(-1)]);
    // A row of zeros gives 0 / 0 here. Whatever code that becomes is multiplied by the same 0 again.
    const bytes = graph.op('QuantizeLinear', [graph.op('Div', [turned, largest]), graph.scalar(1 / 127), zero]);
    const tiles = graph.op('ms.MatMulIntegerToFloat', [bytes, codes!, largest, scales!, zero]);
    const width = tileCount(outputs) * TILE;
    const product = graph.reshape(graph.op('Transpose', [tiles], { perm: [1, 0, 2] }), 1, -1, width);
    return width === outputs ? product : graph.split(product, [outputs, width - outputs])[0]!;
  },
};

function rotate(graph: GraphBuilder, input: string, inputs: number): string {
  const group = groupSize(inputs);
  const matrix = graph.constant({ name: `hadamard ${group}`, type: 'float32', dims: [group, group] }, () => {
    const identity = Float32Array.from({ length: group * group }, (_, index) => +(index % (group + 1) === 0));
    hadamard(identity, group);
    return identity;
  });
  return graph.reshape(graph.op('MatMul', [graph.reshape(input, -1, group), matrix]), -1, inputs);
}

/** The Walsh-Hadamard transform of each group of values, in place and not normalised. Two stages share a sweep. */
function hadamard(values: Float32Array, group: number): void {
  for (let span = 1; span < group; span *= 4) {
    for (let start = 0; start < values.length; start += span * 4) {
      for (let at = start; at < start + span; at++) {
        const a = values[at]!;
        const b = values[at + span]!;
        const c = values[at + 2 * span]!;
        const d = values[at + 3 * span]!;
        values[at] = a + b + (c + d);
        values[at + span] = a - b + (c - d);
        values[at + 2 * span] = a + b - (c + d);
        values[at + 3 * span] = a - b - (c - d);
      }
    }
  }
}
