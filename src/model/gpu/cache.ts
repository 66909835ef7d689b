import { Tensor } from 'onnxruntime-web/webgpu';
import type { Architecture } from '../checkpoint/config.ts';
import { cacheDims, cacheNames } from '../graph/decoder.ts';
import { storageBuffer } from './device.ts';

/** A cache as the graph takes and gives it. Each buffer is both a past input and a present output. */
export interface CacheTensors {
  past: Record<string, Tensor>;
  present: Record<string, Tensor>;
}

/** The keys and values of a batch on the GPU. Each sequence has a lane with room for `capacity` tokens. */
export class CacheBuffers {
  readonly lanes: number;
  readonly capacity: number;
  readonly #device: GPUDevice;
  readonly #architecture: Architecture;
  readonly #buffers: GPUBuffer[];

  /** Rejects with a `RangeError` if the GPU has no memory for them. */
  static async create(
    device: GPUDevice,
    architecture: Architecture,
    lanes: number,
    capacity: number,
  ): Promise<CacheBuffers> {
    const bytes = cacheDims(architecture, capacity, lanes).reduce((a, b) => a * b, 4);
    device.pushErrorScope('out-of-memory');
    const created = new CacheBuffers(device, architecture, lanes, capacity, bytes);
    if (!(await device.popErrorScope())) return created;
    created.destroy();
    throw new RangeError("The model and a text this long do not fit in the GPU's memory.");
  }

  private constructor(device: GPUDevice, architecture: Architecture, lanes: number, capacity: number, bytes: number) {
    this.lanes = lanes;
    this.capacity = capacity;
    this.#device = device;
    this.#architecture = architecture;
    this.#buffers = cacheNames(architecture).map(() => storageBuffer(device, bytes));
  }

  /** The first `lanes` lanes. */
  tensors(lanes: number): CacheTensors {
    const dims = cacheDims(this.#architecture, this.capacity, lanes);
    const tensors: CacheTensors = { past: {}, present: {} };
    for (const [index, { past, present }] of cacheNames(this.#architecture).entries()) {
      const tensor = Tensor.fromGpuBuffer(this.#buffers[index]!, { dataType: 'float32', dims });
      tensors.past[past] = tensors.present[present] = tensor;
    }
    return tensors;
  }

  /** Copies the positions from `start` up to `end` into a lane. */
  copy(lane: number, source: CacheBuffers, sourceLane: number, start: number, end: number): void {
    if (start >= end) return;
    const { kvHeads, headSize } = this.#architecture;
    const encoder = this.#device.createCommandEncoder();
    for (let head = 0; head < kvHeads; head++) {
      const offset = ({ capacity }: CacheBuffers, inLane: number): number =>
        4 * headSize * ((inLane * kvHeads + head) * capacity + start);
      const [from, to] = [offset(source, sourceLane), offset(this, lane)];
      for (const [index, buffer] of this.#buffers.entries()) {
        encoder.copyBufferToBuffer(source.#buffers[index]!, from, buffer, to, 4 * headSize * (end - start));
      }
    }
    this.#device.queue.submit([encoder.finish()]);
  }

  destroy(): void {
    for (const buffer of this.#buffers) buffer.destroy();
  }
}
