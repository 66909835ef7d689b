import type { Format } from './format.ts';

const BLOCK = 32;

/** Integers of `bits` bits with a scale for each block of 32 inputs. WebGPU has fast kernels for these; WASM has not. */
export function blocks(bits: 4 | 8): Format {
  const zero = 2 ** (bits - 1);
  const blockBytes = (BLOCK * bits) / 8;
  const blockCount = (inputs: number): number => Math.ceil(inputs / BLOCK);

  return {
    tensors: ({ name, inputs, outputs }) => [
      { name, type: 'uint8', dims: [outputs, blockCount(inputs), blockBytes] },
      { name: `${name}.scales`, type: 'float32', dims: [outputs, blockCount(inputs)] },
    ],

    packer({ inputs }, [codes, scaleBytes]) {
      const scales = new Float32Array(scaleBytes!.buffer);
      return (output, weights) => {
        for (let start = 0, block = output * blockCount(inputs); start < inputs; start += BLOCK, block++) {
          const length = Math.min(BLOCK, inputs - start);
          let extreme = 0;
          for (let index = start; index < start + length; index++) {
            if (Math.abs(weights[index]!) > Math.abs(extreme)) extreme = weights[index]!;
          }
          // The codes reach one step further below zero than above, so the scale's sign puts the extreme there.
          scales[block] = extreme / -zero;
          const perUnit = extreme === 0 ? 0 : -zero / extreme;
          for (let index = 0; index < length; index++) {
            const code = Math.min((weights[start + index]! * perUnit + zero + 0.5) | 0, 2 * zero - 1);
            const bit = index * bits;
            codes![block * blockBytes + (bit >> 3)]! |= code << (bit & 7);
          }
        }
      };
    },

    multiply: (graph, input, { inputs, outputs }, tensors) =>
      graph.op('ms.MatMulNBits', [input, ...tensors], { K: inputs, N: outputs, bits, block_size: BLOCK }),
  };
}
