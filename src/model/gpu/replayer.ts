import { type InferenceSession, Tensor } from 'onnxruntime-web/webgpu';
import { PASS_SIZES } from '../../decoding/pass-times.ts';
import type { Architecture } from '../checkpoint/config.ts';
import { copyRows, type PassInputs } from '../runtime/session.ts';
import type { CacheTensors } from './cache.ts';
import { storageBuffer } from './device.ts';
import { readBack } from './read-back.ts';

const MOST_ROWS = PASS_SIZES.at(-1)!;

const asGraph = (id: number): InferenceSession.RunOptions => ({ extra: { gpu_graph_id: id } });
export const NO_CAPTURE = asGraph(-1);

/**
 * Runs the sizes of pass that recur as captured graphs. onnxruntime records the dispatches of a size's first pass, and
 * afterwards only submits them again, with no work for each operator. They read and write the same buffers each time.
 */
export class Replayer {
  readonly #device: GPUDevice;
  readonly #session: InferenceSession;
  readonly #vocabSize: number;
  readonly #inputs: Record<string, GPUBuffer>;
  readonly #logits: GPUBuffer;
  readonly #staging: GPUBuffer;
  /** A graph's id is this plus its rows. */
  #firstId = 0;

  constructor(device: GPUDevice, session: InferenceSession, { hiddenSize, vocabSize }: Architecture) {
    const buffer = (valuesPerRow: number): GPUBuffer => storageBuffer(device, 4 * valuesPerRow * MOST_ROWS);
    this.#device = device;
    this.#session = session;
    this.#vocabSize = vocabSize;
    this.#inputs = { embeddings: buffer(hiddenSize), wanted: buffer(1), last: buffer(1), total: buffer(1) };
    this.#logits = buffer(vocabSize);
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    this.#staging = device.createBuffer({ size: this.#logits.size, usage });
  }

  takes({ embeddings, wanted }: PassInputs): boolean {
    const rows = wanted!.data.length;
    return embeddings!.dims[1] === rows && PASS_SIZES.includes(rows);
  }

  /** Call this when the cache moves to other buffers. */
  forgetGraphs(): void {
    this.#firstId += MOST_ROWS;
  }

  async run(inputs: PassInputs, { past, present }: CacheTensors): Promise<Float32Array[]> {
    const rows = inputs.wanted!.data.length;
    const feeds = { ...past };
    for (const [name, { type, data, dims }] of Object.entries(inputs)) {
      this.#device.queue.writeBuffer(this.#inputs[name]!, 0, data as GPUAllowSharedBufferSource);
      feeds[name] = Tensor.fromGpuBuffer(this.#inputs[name]!, { dataType: type, dims });
    }
    const logits = Tensor.fromGpuBuffer(this.#logits, { dataType: 'float32', dims: [1, rows, this.#vocabSize] });
    await this.#session.run(feeds, { logits, ...present }, asGraph(this.#firstId + rows));

    const bytes = 4 * rows * this.#vocabSize;
    const encoder = this.#device.createCommandEncoder();
    encoder.copyBufferToBuffer(this.#logits, 0, this.#staging, 0, bytes);
    this.#device.queue.submit([encoder.finish()]);
    await readBack(this.#device, this.#staging.mapAsync(GPUMapMode.READ, 0, bytes));
    try {
      return copyRows(new Float32Array(this.#staging.getMappedRange(0, bytes)), this.#vocabSize);
    } finally {
      this.#staging.unmap();
    }
  }
}
