import type { Architecture } from '../checkpoint/config.ts';
import { type Cache, roundedUp, type Slice } from '../runtime/session.ts';
import { CacheBuffers, type CacheTensors } from './cache.ts';

/** One sequence's cache. While the sequence is in the batch, its newest positions are only there. */
export class GpuCache implements Cache {
  readonly buffers: CacheBuffers;
  readonly tensors: CacheTensors;
  readonly #batch: Batch;

  constructor(buffers: CacheBuffers, batch: Batch) {
    this.buffers = buffers;
    this.tensors = buffers.tensors(1);
    this.#batch = batch;
    batch.add(this);
  }

  copyFrom(source: GpuCache, start: number, end: number): void {
    this.#batch.leave(source);
    this.#batch.leave(this);
    this.buffers.copy(0, source.buffers, 0, start, end);
  }

  free(): void {
    this.#batch.remove(this);
    this.buffers.destroy();
  }
}

/** A sequence in the batch, and the positions that passes have written there. */
interface Lane {
  cache: GpuCache;
  start: number;
  end: number;
}

/**
 * Attention takes the caches of a batch as one tensor, and cannot take a part of a buffer as another. So a sequence's
 * cache is copied into a lane when it joins, and what it gained is copied back when it leaves.
 */
export class Batch {
  readonly #device: GPUDevice;
  readonly #architecture: Architecture;
  /** All that could join. */
  readonly #caches = new Set<GpuCache>();
  #buffers: CacheBuffers | undefined;
  #lanes: (Lane | undefined)[] = [];

  constructor(device: GPUDevice, architecture: Architecture) {
    this.#device = device;
    this.#architecture = architecture;
  }

  add(cache: GpuCache): void {
    this.#caches.add(cache);
  }

  /** The batch's memory is freed when there is no second cache to share it. */
  remove(cache: GpuCache): void {
    this.leave(cache);
    this.#caches.delete(cache);
    if (this.#caches.size < 2) this.#clear();
  }

  /** Readies a pass over slices of one row. They come back in the order of their lanes. */
  async seat(slices: Slice<GpuCache>[]): Promise<{ seated: Slice<GpuCache>[]; tensors: CacheTensors }> {
    const buffers = await this.#withRoom(slices.length, Math.max(...slices.map(({ past }) => past + 1)));
    const staying = this.#lanes.map((lane, index) => {
      const slice = index < slices.length ? slices.find(({ cache }) => cache === lane?.cache) : undefined;
      if (lane && !slice) this.leave(lane.cache);
      return slice;
    });
    const joining = slices.filter((slice) => !staying.includes(slice));
    const seated = slices.map((_, index) => {
      const slice = staying[index] ?? joining.shift()!;
      const { cache, past } = slice;
      if (!staying[index]) buffers.copy(index, cache.buffers, 0, 0, past);
      this.#lanes[index] = { cache, start: Math.min(past, this.#lanes[index]?.start ?? past), end: past + 1 };
      return slice;
    });
    return { seated, tensors: buffers.tensors(slices.length) };
  }

  /** Makes a cache whole again, if it is in the batch. */
  leave(cache: GpuCache): void {
    const index = this.#lanes.findIndex((lane) => lane?.cache === cache);
    if (index < 0) return;
    const { start, end } = this.#lanes[index]!;
    cache.buffers.copy(0, this.#buffers!, index, start, end);
    this.#lanes[index] = undefined;
  }

  #clear(): void {
    for (const lane of this.#lanes) if (lane) this.leave(lane.cache);
    this.#buffers?.destroy();
    this.#buffers = undefined;
  }

  async #withRoom(lanes: number, length: number): Promise<CacheBuffers> {
    if (this.#buffers && this.#buffers.lanes >= lanes && this.#buffers.capacity >= length) return this.#buffers;
    this.#clear();
    this.#buffers = await CacheBuffers.create(this.#device, this.#architecture, lanes, roundedUp(length));
    return this.#buffers;
  }
}
