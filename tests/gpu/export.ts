import { ELEMENTS, GraphBuilder } from '../../src/model/graph/builder.ts';

/** Rounds towards zero, and flushes what is too small. */
const toFloat16 = (values) =>
  Uint16Array.from(new Uint32Array(values.buffer, values.byteOffset, values.byteLength / 4), (bits) => {
    const exponent = ((bits >> 23) & 0xff) - 112;
    return ((bits >>> 16) & 0x8000) | (exponent > 0 ? (exponent << 10) | ((bits >> 13) & 0x3ff) : 0);
  });

/**
 * A Qwen2 layout in blocks as a graph for transformers.js, with the operators that onnxruntime-genai's builder uses for
 * WebGPU. It computes in `type`, and only the last row of logits. Its embeddings are the rows of its head.
 */
export function exportGraph(layout, tensors, type) {
  const { hiddenSize, vocabSize, heads, kvHeads, headSize, normEpsilon, ropeFrequencies, contextLength } =
    layout.architecture;
  const bits = layout.weights === 'int4' ? 4 : 8;
  const graph = new GraphBuilder();
  const externalData = [];
  const epsilon = { float: normEpsilon };

  function weight(kind, dims, bytes) {
    const name = `weight.${externalData.length}`;
    const { buffer, byteOffset, byteLength } = kind === 'float16' ? toFloat16(bytes) : bytes;
    externalData.push({ path: name, data: new Uint8Array(buffer, byteOffset, byteLength) });
    return graph.weight({ name, type: kind, dims });
  }
  const vector = ({ name, dims }) => weight(type, dims, tensors.get(name));
  const cast = (value, to) => graph.op('Cast', [value], { to: ELEMENTS[to].code });

  function product(input, K, N, codes, scales) {
    const weights = [weight('uint8', [N, K / 32, 4 * bits], codes), weight(type, [N, K / 32], scales)];
    return graph.op('ms.MatMulNBits', [input, ...weights], { K, N, bits, block_size: 32, accuracy_level: 4 });
  }
  const bytesOf = ({ name }) => [tensors.get(name), tensors.get(`${name}.scales`)];
  const linear = (input, matrix) => product(input, matrix.inputs, matrix.outputs, ...bytesOf(matrix));
  const half = (part) => (bytes) => bytes.subarray((part * bytes.length) / 2, ((part + 1) * bytes.length) / 2);
  const addAndNorm = (update, residual, scale) =>
    graph.node('ms.SkipSimplifiedLayerNormalization', [residual, update, vector(scale)], [true, false, false, true], {
      epsilon,
    });

  const mask = graph.input('attention_mask', 'int64', [1, 'total']);
  const last = cast(graph.op('Sub', [graph.op('ReduceSum', [mask, graph.integers(1)]), graph.integers(1)]), 'int32');
  const total = cast(graph.op('Gather', [graph.op('Shape', [mask]), graph.integers(1)]), 'int32');
  const pairs = ropeFrequencies.length;
  const rotary = [Math.cos, Math.sin].map((wave) => {
    const angle = (at) => Math.floor(at / pairs) * ropeFrequencies[at % pairs];
    return weight(
      type,
      [contextLength, pairs],
      Float32Array.from({ length: contextLength * pairs }, (_, at) => wave(angle(at))),
    );
  });

  const head = [0, 1].map((part) => Buffer.concat(layout.head.map((slice) => bytesOf(slice)[part])));
  const table = [
    weight('uint8', [vocabSize, (hiddenSize * bits) / 8], head[0]),
    weight(type, [vocabSize, hiddenSize / 32], head[1]),
  ];
  const ids = graph.input('input_ids', 'int64', [1, 'rows']);
  let residual = graph.op('ms.GatherBlockQuantized', [table[0], ids, table[1]], { bits, block_size: 32 });
  let normed = graph.op('SimplifiedLayerNormalization', [residual, vector(layout.layers[0].attentionNorm)], {
    epsilon,
  });

  for (const [index, { qkv, output, mlpNorm, gateUp, down }] of layout.layers.entries()) {
    const names = [`${index}.key`, `${index}.value`];
    const past = names.map((name) =>
      graph.input(`past_key_values.${name}`, type, ['batch_size', kvHeads, 'past_sequence_length', headSize]),
    );
    const present = names.map((name) =>
      graph.output(`present.${name}`, ['batch_size', kvHeads, 'total', headSize], type),
    );
    const projected = graph.op('Add', [linear(normed, qkv), vector(qkv.bias)]);
    const [attended] = graph.node(
      'ms.GroupQueryAttention',
      [projected, '', '', ...past, last, total, ...rotary],
      [true, ...present],
      { num_heads: heads, kv_num_heads: kvHeads, do_rotary: 1 },
    );
    [normed, , , residual] = addAndNorm(linear(attended, output), residual, mlpNorm);
    const [gate, up] = [0, 1].map((part) =>
      product(normed, hiddenSize, down.inputs, ...bytesOf(gateUp).map(half(part))),
    );
    const gated = graph.op('Mul', [graph.op('Mul', [gate, graph.op('Sigmoid', [gate])]), up]);
    const nextNorm = layout.layers[index + 1]?.attentionNorm ?? layout.finalNorm;
    [normed, , , residual] = addAndNorm(linear(gated, down), residual, nextNorm);
  }

  const lastRow = graph.op('Slice', [normed, ...[-1, contextLength, 1].map((value) => graph.integers(value))]);
  const logits = cast(product(lastRow, hiddenSize, vocabSize, ...head), 'float32');
  graph.rename(logits, graph.output('logits', [1, 1, vocabSize]));
  return { graph: graph.build().bytes, externalData };
}
