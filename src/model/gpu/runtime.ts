import type { env } from 'onnxruntime-web/webgpu';
import { byteLength, type TensorSpec } from '../graph/builder.ts';
import { ModelError, type WeightFormat } from '../info.ts';
import { type Runtime, type Session, type SessionSource, withoutSourcePlace } from '../runtime/session.ts';
import type { Layout } from '../weights/layout.ts';
import { checkFitsBuffer, describeDevice, deviceInUse, prepareDevice } from './device.ts';
import { type Attention, sameLogits, testLogits } from './known-answer.ts';
import { openReference } from './reference.ts';
import { GpuSession, type PassPlan } from './session.ts';

const FAST: PassPlan = { mostRows: 256, replays: true, batches: true };
const UNBATCHED: PassPlan = { ...FAST, batches: false };
/** From 32 rows on, onnxruntime takes another attention kernel, which is the one that adapters have got wrong. */
const CAUTIOUS: PassPlan = { mostRows: 31, replays: false, batches: false };

/** onnxruntime on the GPU. Nothing else may be called until a check has found a way to run that kind of model right. */
export class GpuRuntime implements Runtime {
  device!: GPUDevice;
  facts: Record<string, string> = {};
  readonly #onFailure: (error: ModelError) => void;
  readonly #refusal: Promise<never>;
  #plan!: PassPlan;

  /** `wasm` says where onnxruntime's asyncify build is. `onFailure` hears of whatever befalls the GPU after the check. */
  constructor(wasm: typeof env.wasm, onFailure: (error: ModelError) => void) {
    this.#refusal = prepareDevice(wasm);
    this.#onFailure = onFailure;
  }

  get mostRows(): number {
    return this.#plan.mostRows;
  }

  async check({ tensors, architecture, weights }: Layout): Promise<void> {
    await this.checkKnownAnswer(architecture, weights);
    for (const spec of tensors) checkFitsBuffer(this.device, byteLength(spec));
  }

  /** Throws the fault `device` unless the GPU gives the CPU's logits for this kind of attention, if only in short passes. */
  async checkKnownAnswer(attention: Attention, weights: WeightFormat): Promise<void> {
    const known = testLogits(openReference, attention, 'float32');
    async function faultWith(plan: PassPlan): Promise<string | null> {
      try {
        const isRight = sameLogits(
          await known,
          await testLogits((source) => GpuSession.open(source, plan), attention, weights),
        );
        return isRight ? null : 'gave a wrong answer to a test calculation';
      } catch (error) {
        return `failed a test calculation (${withoutSourcePlace(error)})`;
      }
    }
    const fastFault = await Promise.race([faultWith(FAST), this.#refusal]);
    const longFault = fastFault && (await faultWith(UNBATCHED));
    const fault = longFault && (await faultWith(CAUTIOUS));
    if (fault) throw new ModelError('device', `The GPU ${fault}.`);
    this.#plan = longFault ? CAUTIOUS : fastFault ? UNBATCHED : FAST;
    const limit = longFault
      ? `in passes of up to ${CAUTIOUS.mostRows} rows, without replay`
      : 'for one sequence at a time';
    const finding = fastFault
      ? `right only ${limit}. Otherwise the GPU ${longFault ?? fastFault}`
      : 'right, also in long passes and batches';

    this.device = await deviceInUse();
    this.facts = { ...describeDevice(this.device), 'Known answer': finding };
    void this.device.lost.then(({ message }) => this.#fail(message || 'the browser took it away'));
    // A call that fails on the GPU throws nothing, and leaves wrong numbers behind.
    this.device.addEventListener('uncapturederror', ({ error }) =>
      this.#fail(error instanceof GPUOutOfMemoryError ? 'its memory is full' : error.message),
    );
  }

  allocate(spec: TensorSpec): Uint8Array {
    return new Uint8Array(byteLength(spec));
  }

  async open(source: SessionSource): Promise<Session> {
    const session = await GpuSession.open(source, this.#plan);
    const run = session.run.bind(session);
    session.run = (slices) =>
      run(slices).catch((error) => {
        // A batch for which there was no memory has harmed nothing.
        if (!(error instanceof RangeError)) this.#fail(withoutSourcePlace(error));
        throw error;
      });
    return session;
  }

  #fail(cause: string): void {
    this.#onFailure(new ModelError('device', `The GPU stopped working: ${cause.split('\n')[0]!.replace(/\.$/, '')}.`));
  }
}
