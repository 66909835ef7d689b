import type { Architecture } from '../checkpoint/config.ts';
import type { GraphBuilder } from './builder.ts';

/**
 * Attention in which every new token sees the whole cache, the later new tokens included. `GroupQueryAttention` has
 * just written their keys and values there, but can attend both ways only on the CPU, so plain operators do it.
 */
export function attendTwoWay(
  graph: GraphBuilder,
  { heads, kvHeads, headSize }: Architecture,
  queries: string,
  cache: string[],
  rotary: string[],
): string {
  const index = (value: number): string =>
    graph.constant({ name: `index ${value}`, type: 'int32', dims: [1] }, () => Int32Array.of(value));
  const [keys, values] = cache.map((buffer) => graph.op('Slice', [buffer, index(0), 'total', index(2)]));
  const swapRowsAndHeads = (value: string): string => graph.op('Transpose', [value], { perm: [0, 2, 1, 3] });

  const rotated = graph.op('ms.RotaryEmbedding', [queries, 'first', ...rotary]);
  const scaled = graph.op('Mul', [rotated, graph.scalar(headSize ** -0.5)]);
  // The queries of all the heads that share a key head become the rows of one product.
  const grouped = graph.reshape(
    swapRowsAndHeads(graph.reshape(scaled, 1, -1, heads, headSize)),
    1,
    kvHeads,
    -1,
    headSize,
  );
  const scores = graph.op('MatMul', [grouped, graph.op('Transpose', [keys!], { perm: [0, 1, 3, 2] })]);
  const mixed = graph.op('MatMul', [graph.op('Softmax', [scores]), values!]);
  return graph.reshape(swapRowsAndHeads(graph.reshape(mixed, 1, heads, -1, headSize)), 1, -1, heads * headSize);
}
