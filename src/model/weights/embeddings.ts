import { FLOAT_BYTES, toFloat32 } from '../checkpoint/floats.ts';
import type { Weights } from './convert.ts';
import type { Layout } from './layout.ts';

/** Writes a token's embedding into `values`. */
export type EmbeddingLookUp = (id: number, values: Float32Array) => void;

/** Embeddings are looked up outside the graph: in the head if the layout allows it, or else in the checkpoint's table. */
export function embeddingLookUp(layout: Layout, { tensors, embeddings, embeddingType }: Weights): EmbeddingLookUp {
  const { format, head, architecture } = layout;
  if (layout.embedsFromHead) {
    const unpackers = head.map((slice) =>
      format.unpacker!(
        slice,
        format.tensors(slice).map(({ name }) => tensors.get(name)!),
      ),
    );
    const sliceSize = head[0]!.outputs;
    return (id, values) => unpackers[Math.floor(id / sliceSize)]!(id % sliceSize, values);
  }
  const rowBytes = architecture.hiddenSize * FLOAT_BYTES[embeddingType];
  return (id, values) => toFloat32(embeddings.subarray(id * rowBytes, (id + 1) * rowBytes), embeddingType, values);
}
