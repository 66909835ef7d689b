import type { Architecture } from '../checkpoint/config.ts';
import type { Layer, Layout, Linear, Vector } from '../weights/layout.ts';
import { type BuiltGraph, GraphBuilder, type TensorSpec } from './builder.ts';
import { attendTwoWay } from './two-way.ts';

/** A pass may be padded with up to this many rows, so the cache and the rotary tables have that much to spare. */
export const SPARE_ROWS = 1;

/** The names of the cache tensors as the graph takes and gives them. Each pair shares one buffer. */
export function cacheNames({ layers }: Architecture): { past: string; present: string }[] {
  return Array.from({ length: 2 * layers }, (_, index) => ({ past: `past.${index}`, present: `present.${index}` }));
}

export function cacheDims<Size>(
  { kvHeads, headSize }: Architecture,
  capacity: Size,
  sequences: Size | number = 1,
): (number | Size)[] {
  return [sequences, kvHeads, capacity, headSize];
}

/** The widths of what attention takes: queries, keys and values packed in one tensor, unless they are needed apart. */
export function projectionSizes({ heads, kvHeads, headSize, queryKeyNorm, diffusion }: Architecture): number[] {
  const sizes = [heads * headSize, kvHeads * headSize, kvHeads * headSize];
  return queryKeyNorm || diffusion ? sizes : [sizes.reduce((a, b) => a + b)];
}

/**
 * The ONNX model of a Llama or Qwen decoder. For a batch of sequences with equally many new tokens, it takes their
 * `embeddings`, each sequence's `last` position, the `total` length of the longest, and the indexes of the new tokens
 * whose `logits` are `wanted`. For block diffusion, which has batches of one, it also takes the `first` new position,
 * and whether the new tokens attend `twoWay`.
 */
export function buildDecoder(layout: Layout): Uint8Array {
  const decoder = new DecoderGraph(layout);
  let state = decoder.begin();
  decoder.takePositions();
  for (const index of layout.layers.keys()) {
    state = decoder.finishLayer(decoder.attend(decoder.project(state.normed, index), index), state.residual, index);
  }
  decoder.giveLogits(state.normed);
  return decoder.graph.build().bytes;
}

/**
 * The same decoder, cut at each attention, so that sequences of any lengths can share all that has weights. Each of the
 * `pieces` gives `projection.0` and so on, and `residual.next`. The next takes that as `residual`, and `attended` from
 * the `attention` graph, which serves every layer. The first takes `embeddings`, and the last gives `logits`.
 */
export function buildPieces(layout: Layout): { pieces: BuiltGraph[]; attention: BuiltGraph } {
  const { hiddenSize, heads, headSize } = layout.architecture;
  const sizes = projectionSizes(layout.architecture);
  const pieces = Array.from({ length: layout.layers.length + 1 }, (_, index) => {
    const decoder = new DecoderGraph(layout);
    const { normed, residual } =
      index === 0
        ? decoder.begin()
        : decoder.finishLayer(
            decoder.takeRows('attended', heads * headSize),
            decoder.takeRows('residual', hiddenSize),
            index - 1,
          );
    if (index === layout.layers.length) decoder.giveLogits(normed);
    else {
      for (const [part, value] of decoder.project(normed, index).entries()) {
        decoder.giveRows(value, `projection.${part}`, sizes[part]!);
      }
      decoder.giveRows(decoder.graph.op('Identity', [residual]), 'residual.next', hiddenSize);
    }
    return decoder.graph.build();
  });

  const decoder = new DecoderGraph(layout);
  decoder.takePositions();
  const projections = sizes.map((size, part) => decoder.takeRows(`projection.${part}`, size));
  decoder.giveRows(decoder.attend(projections, 0), 'attended', heads * headSize);
  return { pieces, attention: decoder.graph.build() };
}

/** The residual stream, and its norm for what reads it next. */
interface Stream {
  residual: string;
  normed: string;
}

class DecoderGraph {
  readonly graph = new GraphBuilder();
  readonly #layout: Layout;
  readonly #architecture: Architecture;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#architecture = layout.architecture;
  }

  takeRows(name: string, width: number): string {
    return this.graph.input(name, 'float32', ['batch', 'rows', width]);
  }

  giveRows(value: string, name: string, width: number): void {
    this.graph.rename(value, this.graph.output(name, ['batch', 'rows', width]));
  }

  takePositions(): void {
    this.graph.input('last', 'int32', ['batch']);
    this.graph.input('total', 'int32', [1]);
    if (!this.#architecture.diffusion) return;
    this.graph.input('first', 'int64', [1]);
    this.graph.input('twoWay', 'bool', [1]);
  }

  begin(): Stream {
    const residual = this.takeRows('embeddings', this.#architecture.hiddenSize);
    return { residual, normed: this.#norm(residual, this.#layout.layers[0]!.attentionNorm) };
  }

  project(input: string, index: number): string[] {
    const { graph } = this;
    const { qkv, queryNorm, keyNorm } = this.#layout.layers[index]!;
    const sizes = projectionSizes(this.#architecture);
    const packed = this.#linear(input, qkv);
    if (sizes.length === 1) return [packed];
    // A 0 keeps the size of that axis.
    return graph.split(packed, sizes).map((value, part) => {
      const norm = [queryNorm, keyNorm][part];
      if (!norm) return value;
      const byHead = graph.reshape(value, 0, -1, this.#architecture.headSize);
      return graph.reshape(this.#norm(byHead, norm), 0, -1, sizes[part]!);
    });
  }

  finishLayer(attended: string, residual: string, index: number): Stream {
    const { graph } = this;
    const { layers, finalNorm } = this.#layout;
    const [layer, next] = [layers[index]!, layers[index + 1]];
    if (!next) {
      // The cache is complete here, so only the wanted rows go on.
      const wanted = graph.input('wanted', 'int32', ['wanted']);
      attended = graph.op('Gather', [attended, wanted], { axis: 1 });
      residual = graph.op('Gather', [residual, wanted], { axis: 1 });
    }
    const middle = this.#addAndNorm(this.#linear(attended, layer.output), residual, layer.mlpNorm);
    return this.#addAndNorm(this.#mlp(middle.normed, layer), middle.residual, next?.attentionNorm ?? finalNorm);
  }

  giveLogits(normed: string): void {
    const { graph } = this;
    const slices = this.#layout.head.map((slice) => this.#linear(normed, slice));
    const logits = slices.length > 1 ? graph.op('Concat', slices, { axis: -1 }) : slices[0]!;
    graph.rename(logits, graph.output('logits', ['batch', 'wanted', this.#architecture.vocabSize]));
  }

  attend([queries, keys = '', values = '']: string[], index: number): string {
    const { graph } = this;
    const { heads, kvHeads, diffusion } = this.#architecture;
    const cache = cacheNames(this.#architecture).slice(2 * index, 2 * index + 2);
    const dims = cacheDims(this.#architecture, 'capacity', 'batch');
    const past = cache.map(({ past }) => graph.input(past, 'float32', dims));
    const present = cache.map(({ present }) => graph.output(present, dims));
    const rotary = [this.#rotary('cos'), this.#rotary('sin')];
    const inputs = [queries!, keys, values, ...past, 'last', 'total', ...rotary];
    if (this.#layout.backend === 'wasm') inputs.push('', '', this.#emptySinks());
    const attributes = { num_heads: heads, kv_num_heads: kvHeads, do_rotary: 1 };
    const causal = graph.node('ms.GroupQueryAttention', inputs, [true, ...present], attributes)[0]!;
    if (!diffusion) return causal;
    return graph.op('Where', ['twoWay', attendTwoWay(graph, this.#architecture, queries!, present, rotary), causal]);
  }

  /**
   * Attention sinks that take no weight change no result, but make the CPU use its plain attention kernel. Unlike its
   * tiled one, that gives a token the same bits however many others share its pass.
   */
  #emptySinks(): string {
    const { heads } = this.#architecture;
    const spec: TensorSpec = { name: 'sinks', type: 'float32', dims: [heads] };
    return this.graph.constant(spec, () => new Float32Array(heads).fill(-1e30));
  }

  #mlp(input: string, { gateUp, down }: Layer): string {
    const { graph } = this;
    const [gate, up] = graph.split(this.#linear(input, gateUp), [down.inputs, down.inputs]);
    const silu = graph.op('ms.QuickGelu', [gate!], { alpha: { float: 1 } });
    return this.#linear(graph.op('Mul', [silu, up!]), down);
  }

  #linear(input: string, linear: Linear): string {
    const { graph } = this;
    const { format } = this.#layout;
    const tensors = format.tensors(linear).map((spec) => graph.weight(spec));
    const product = format.multiply(graph, input, linear, tensors);
    return linear.bias ? graph.op('Add', [product, graph.weight(linear.bias)]) : product;
  }

  #norm(input: string, scale: Vector): string {
    const attributes = { axis: -1, epsilon: { float: this.#architecture.normEpsilon } };
    return this.graph.op('SimplifiedLayerNormalization', [input, this.graph.weight(scale)], attributes);
  }

  #addAndNorm(update: string, residual: string, scale: Vector): Stream {
    const [normed, , , sum] = this.graph.node(
      'ms.SkipSimplifiedLayerNormalization',
      [update, residual, this.graph.weight(scale)],
      [true, false, false, true],
      { epsilon: { float: this.#architecture.normEpsilon } },
    );
    return { normed: normed!, residual: sum! };
  }

  #rotary(wave: 'cos' | 'sin'): string {
    const { ropeFrequencies: frequencies, contextLength } = this.#architecture;
    const positions = contextLength + SPARE_ROWS;
    return this.graph.constant({ name: wave, type: 'float32', dims: [positions, frequencies.length] }, () => {
      const table = new Float32Array(positions * frequencies.length);
      for (let at = 0; at < table.length; at++) {
        // PyTorch rounds the frequency and the angle to float32, which shows at far positions.
        const frequency = Math.fround(frequencies[at % frequencies.length]!);
        table[at] = Math[wave](Math.fround(Math.floor(at / frequencies.length) * frequency));
      }
      return table;
    });
  }
}
