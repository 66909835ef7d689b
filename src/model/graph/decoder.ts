import type { Architecture } from '../checkpoint/config.ts';
import type { Layer, Layout, Linear, Vector } from '../weights/layout.ts';
import { GraphBuilder, type TensorSpec } from './builder.ts';
import { attendTwoWay } from './two-way.ts';

/** A pass may be padded with up to this many rows, so the cache and the rotary tables have that much to spare. */
export const SPARE_ROWS = 1;

/** The names of the cache tensors as the graph takes and gives them. Each pair shares one buffer. */
export function cacheNames({ layers }: Architecture): { past: string; present: string }[] {
  return Array.from({ length: 2 * layers }, (_, index) => ({ past: `past.${index}`, present: `present.${index}` }));
}

export function cacheDims<Capacity>({ kvHeads, headSize }: Architecture, capacity: Capacity): (number | Capacity)[] {
  return [1, kvHeads, capacity, headSize];
}

/**
 * The ONNX model of a Llama or Qwen decoder. It takes the new tokens' `embeddings`, the `total` length with them, the
 * `last` position, and the indexes of the new tokens whose `logits` are `wanted`. For block diffusion it also
 * takes the `first` new position, and whether the new tokens attend `twoWay`.
 */
export function buildDecoder(layout: Layout): Uint8Array {
  return new DecoderGraph(layout).build();
}

class DecoderGraph {
  readonly #graph = new GraphBuilder();
  readonly #layout: Layout;
  readonly #architecture: Architecture;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#architecture = layout.architecture;
  }

  build(): Uint8Array {
    const graph = this.#graph;
    const { layers, finalNorm, head } = this.#layout;
    const { hiddenSize, vocabSize } = this.#architecture;
    let residual = graph.input('embeddings', 'float32', [1, 'rows', hiddenSize]);
    const wanted = graph.input('wanted', 'int32', ['wanted']);
    graph.input('last', 'int32', [1]);
    graph.input('total', 'int32', [1]);
    if (this.#architecture.diffusion) {
      graph.input('first', 'int64', [1]);
      graph.input('twoWay', 'bool', [1]);
    }

    let normed = this.#norm(residual, layers[0]!.attentionNorm);
    for (const [index, layer] of layers.entries()) {
      const next = layers[index + 1];
      let attended = this.#attend(normed, layer, index);
      if (!next) {
        // The cache is complete here, so only the wanted rows go on.
        attended = graph.op('Gather', [attended, wanted], { axis: 1 });
        residual = graph.op('Gather', [residual, wanted], { axis: 1 });
      }
      [normed, residual] = this.#addAndNorm(this.#linear(attended, layer.output), residual, layer.mlpNorm);
      [normed, residual] = this.#addAndNorm(this.#mlp(normed, layer), residual, next?.attentionNorm ?? finalNorm);
    }

    const slices = head.map((slice) => this.#linear(normed, slice));
    const logits = slices.length > 1 ? graph.op('Concat', slices, { axis: -1 }) : slices[0]!;
    graph.rename(logits, graph.output('logits', [1, 'wanted', vocabSize]));
    return graph.toBytes();
  }

  #attend(input: string, { qkv, queryNorm, keyNorm }: Layer, index: number): string {
    const graph = this.#graph;
    const { heads, kvHeads, headSize, diffusion } = this.#architecture;
    // The operator takes queries, keys and values packed in its first input, unless they are needed apart.
    let projections = [this.#linear(input, qkv), '', ''];
    if (queryNorm || diffusion) {
      const sizes = qkv.pieces.map(({ count }) => count);
      projections = graph.split(projections[0]!, sizes).map((value, part) => {
        const norm = [queryNorm, keyNorm][part];
        return norm
          ? graph.reshape(this.#norm(graph.reshape(value, 1, -1, headSize), norm), 1, -1, sizes[part]!)
          : value;
      });
    }

    const cache = cacheNames(this.#architecture).slice(2 * index, 2 * index + 2);
    const dims = cacheDims(this.#architecture, 'capacity');
    const past = cache.map(({ past }) => graph.input(past, 'float32', dims));
    const present = cache.map(({ present }) => graph.output(present, dims));
    const rotary = [this.#rotary('cos'), this.#rotary('sin')];
    const inputs = [...projections, ...past, 'last', 'total', ...rotary];
    if (this.#layout.backend === 'wasm') inputs.push('', '', this.#emptySinks());
    const attributes = { num_heads: heads, kv_num_heads: kvHeads, do_rotary: 1 };
    const causal = graph.node('ms.GroupQueryAttention', inputs, [true, ...present], attributes)[0]!;
    if (!diffusion) return causal;
    return graph.op('Where', [
      'twoWay',
      attendTwoWay(graph, this.#architecture, projections[0]!, present, rotary),
      causal,
    ]);
  }

  /**
   * Attention sinks that take no weight change no result, but make the CPU use its plain attention kernel. Unlike its
   * tiled one, that gives a token the same bits however many others share its pass.
   */
  #emptySinks(): string {
    const { heads } = this.#architecture;
    const spec: TensorSpec = { name: 'sinks', type: 'float32', dims: [heads] };
    return this.#graph.constant(spec, () => new Float32Array(heads).fill(-1e30));
  }

  #mlp(input: string, { gateUp, down }: Layer): string {
    const graph = this.#graph;
    const [gate, up] = graph.split(this.#linear(input, gateUp), [down.inputs, down.inputs]);
    const silu = graph.op('ms.QuickGelu', [gate!], { alpha: { float: 1 } });
    return this.#linear(graph.op('Mul', [silu, up!]), down);
  }

  #linear(input: string, linear: Linear): string {
    const graph = this.#graph;
    const { format } = this.#layout;
    const tensors = format.tensors(linear).map((spec) => graph.weight(spec));
    const product = format.multiply(graph, input, linear, tensors);
    return linear.bias ? graph.op('Add', [product, graph.weight(linear.bias)]) : product;
  }

  #norm(input: string, scale: Vector): string {
    const attributes = { axis: -1, epsilon: { float: this.#architecture.normEpsilon } };
    return this.#graph.op('SimplifiedLayerNormalization', [input, this.#graph.weight(scale)], attributes);
  }

  #addAndNorm(update: string, residual: string, scale: Vector): [normed: string, sum: string] {
    const [normed, , , sum] = this.#graph.node(
      'ms.SkipSimplifiedLayerNormalization',
      [update, residual, this.#graph.weight(scale)],
      [true, false, false, true],
      { epsilon: { float: this.#architecture.normEpsilon } },
    );
    return [normed!, sum!];
  }

  #rotary(wave: 'cos' | 'sin'): string {
    const { ropeFrequencies: frequencies, contextLength } = this.#architecture;
    const positions = contextLength + SPARE_ROWS;
    return this.#graph.constant({ name: wave, type: 'float32', dims: [positions, frequencies.length] }, () => {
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
