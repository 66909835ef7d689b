import type { Format } from './format.ts';

/** The checkpoint's own numbers, widened. */
export const float32: Format = {
  tensors: ({ name, inputs, outputs }) => [{ name, type: 'float32', dims: [inputs, outputs] }],

  packer({ inputs, outputs }, [bytes]) {
    const values = new Float32Array(bytes!.buffer);
    return (output, weights) => {
      for (let input = 0; input < inputs; input++) values[input * outputs + output] = weights[input]!;
    };
  },

  multiply: (graph, input, _matrix, [values]) => graph.op('MatMul', [input, values!]),
};
