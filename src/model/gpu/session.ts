import { InferenceSession, Tensor } from 'onnxruntime-web/webgpu';
import type { Architecture } from '../checkpoint/config.ts';
import { buildDecoder, cacheNames } from '../graph/decoder.ts';
import {
  copyRows,
  decoderInputs,
  LOG_ERRORS,
  type PassInputs,
  type Session,
  type SessionSource,
  type Slice,
} from '../runtime/session.ts';
import { Batch, GpuCache } from './batch.ts';
import { CacheBuffers, type CacheTensors } from './cache.ts';
import { deviceInUse } from './device.ts';
import { readBack } from './read-back.ts';
import { NO_CAPTURE, Replayer } from './replayer.ts';

export interface PassPlan {
  mostRows: number;
  /** Whether short passes are captured once and then replayed. */
  replays: boolean;
  /** Whether sequences share passes. */
  batches: boolean;
}

/** onnxruntime would submit after every 16. Fewer submits cost less, but the GPU has no work until the first. */
const DISPATCHES_PER_SUBMIT = 64;

/** The decoder on WebGPU. Sequences with one new token go as one batch, and any others in turn. */
export class GpuSession implements Session<GpuCache> {
  readonly mostRows: number;
  readonly sharing: 'none' | 'batch';
  readonly #device: GPUDevice;
  readonly #session: InferenceSession;
  readonly #architecture: Architecture;
  readonly #replayer: Replayer | null;
  readonly #batch: Batch;
  /** The cache that captured graphs are bound to. */
  #main: GpuCache | undefined;

  static async open({ layout, tensors }: SessionSource, plan: PassPlan): Promise<GpuSession> {
    const { architecture } = layout;
    // Two-way attention slices the cache, so its shapes change with each pass. It also takes only one sequence.
    const { replays, batches } = architecture.diffusion ? { replays: false, batches: false } : plan;
    const session = await InferenceSession.create(buildDecoder(layout), {
      executionProviders: ['webgpu'],
      externalData: [...tensors].map(([path, data]) => ({ path, data })),
      preferredOutputLocation: Object.fromEntries(
        cacheNames(architecture).map(({ present }) => [present, 'gpu-buffer']),
      ),
      logSeverityLevel: LOG_ERRORS,
      // The session option of the same name binds the inputs only once, and so allows only one size of pass.
      extra: {
        'ep.webgpuexecutionprovider': { enableGraphCapture: replays, maxNumPendingDispatches: DISPATCHES_PER_SUBMIT },
      },
    });
    return new GpuSession(await deviceInUse(), session, architecture, { ...plan, replays, batches });
  }

  private constructor(device: GPUDevice, session: InferenceSession, architecture: Architecture, plan: PassPlan) {
    this.mostRows = plan.mostRows;
    this.sharing = plan.batches ? 'batch' : 'none';
    this.#device = device;
    this.#session = session;
    this.#architecture = architecture;
    this.#replayer = plan.replays ? new Replayer(device, session, architecture) : null;
    this.#batch = new Batch(device, architecture);
  }

  async createCache(capacity: number, isMain: boolean): Promise<GpuCache> {
    const cache = new GpuCache(await CacheBuffers.create(this.#device, this.#architecture, 1, capacity), this.#batch);
    if (isMain) {
      this.#main = cache;
      this.#replayer?.forgetGraphs();
    }
    return cache;
  }

  async run(slices: Slice<GpuCache>[]): Promise<Float32Array[][]> {
    const logits = new Map<Slice, Float32Array[]>();
    const single = slices.filter(({ rows }) => rows === 1);
    if (single.length > 1) {
      const { seated, tensors } = await this.#batch.seat(single);
      const rows = await this.#run(decoderInputs(this.#architecture, seated), tensors);
      for (const [lane, slice] of seated.entries()) logits.set(slice, [rows[lane]!]);
    }
    for (const slice of slices) if (!logits.has(slice)) logits.set(slice, await this.#runAlone(slice));
    return slices.map((slice) => logits.get(slice)!.slice(0, slice.wanted));
  }

  #runAlone(slice: Slice<GpuCache>): Promise<Float32Array[]> {
    const { cache } = slice;
    const inputs = decoderInputs(this.#architecture, [slice]);
    this.#batch.leave(cache);
    return cache === this.#main && this.#replayer?.takes(inputs)
      ? this.#replayer.run(inputs, cache.tensors)
      : this.#run(inputs, cache.tensors);
  }

  async #run(inputs: PassInputs, { past, present }: CacheTensors): Promise<Float32Array[]> {
    const feeds = Object.entries(inputs).map(([name, { type, data, dims }]) => [name, new Tensor(type, data, dims)]);
    const running = this.#session.run(
      { ...Object.fromEntries(feeds), ...past },
      { logits: null, ...present },
      NO_CAPTURE,
    );
    const { logits } = await readBack(this.#device, running);
    return copyRows(logits!.data as Float32Array, this.#architecture.vocabSize);
  }
}
