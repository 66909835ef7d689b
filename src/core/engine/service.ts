import { messageOf } from '../../common/wording.ts';
import { Control } from '../../decoding/control.ts';
import type { Divergence } from '../../decoding/divergence.ts';
import { encodePhrases } from '../../decoding/drafts/encode-phrases.ts';
import phrases from '../../decoding/drafts/phrases.txt?raw';
import { Predictor } from '../../decoding/predictor.ts';
import { countLiteralTokens } from '../../decoding/prompt.ts';
import { findDivergence, type Recording } from '../../decoding/replay.ts';
import { runRequest, type Setup } from '../../decoding/run.ts';
import type { RunRequest, TraceEvent } from '../../decoding/trace.ts';
import { type LoadOptions, type LoadProgress, ModelError, type ModelFault, type ModelInfo } from '../../model/info.ts';
import type { LoadedModel } from '../../model/load-plan.ts';
import { measureSpeeds } from '../../model/speeds.ts';
import { createTask } from '../../tasks/list.ts';
import type { Source } from '../../tasks/sql/session.ts';
import { type ConstraintWorker, createConstraints } from '../constraints.ts';
import type { JudgeThreads } from '../platform.ts';
import { createPython, type Python } from '../python.ts';
import { type Endpoint, expose, type Remote, transfer, wrap } from '../rpc.ts';
import { refereeOn } from '../sqlite/referee.ts';
import { SqlWorker } from '../sqlite/sql-worker.ts';
import { Admission } from './admission.ts';
import { deviceReport } from './device-report.ts';
import { readLogits } from './logits.ts';
import { tokensFor } from './vocabulary.ts';

/** What the worker calls on the main thread. */
export interface EngineHost {
  onProgress(progress: LoadProgress): void;
  onEvent(run: number, event: TraceEvent): void;
  /** Hears the share of a measurement that is done, and says whether to go on. */
  onMeasured(done: number): boolean;
  /** The model can no longer run. */
  onLost(fault: ModelFault, message: string): void;
  /** Only the main thread can start an interpreter. Code and results then go through its port directly. */
  openInterpreter(): Promise<MessagePort>;
  resetSandbox(): void;
}

export interface LoadEvents {
  onProgress(progress: LoadProgress): void;
  onLost(error: ModelError): void;
}

/** A platform's part in the worker. `Place` is what its `locateModel` gives. */
export interface EnginePlatform<Place> extends JudgeThreads {
  loadModel(place: Place, options: LoadOptions, events: LoadEvents): Promise<LoadedModel>;
  /** Lets waiting messages in, such as a stop. A pass on the CPU blocks this thread, and timers are too slow. */
  nextTask(): Promise<void>;
}

/** Holds one model, and runs the decoding loop beside it. CPython, SQLite and XGrammar are workers of its own. */
export class EngineService<Place = unknown> {
  readonly python: Python;
  readonly #sqlite: SqlWorker;
  readonly #constraints: ConstraintWorker;
  readonly #platform: EnginePlatform<Place>;
  readonly #host: Remote<EngineHost>;
  #loaded!: LoadedModel;
  #predictor!: Predictor;
  /** The runs that are under way or wait for their place, by the client's numbers. */
  readonly #runs = new Map<number, Control>();
  readonly #admission = new Admission();
  /** Counts jobs, so that a search can tell when a newer one has begun. */
  #latestJob = 0;

  constructor(platform: EnginePlatform<Place>, host: Remote<EngineHost>) {
    this.#platform = platform;
    this.#host = host;
    this.#sqlite = new SqlWorker(platform);
    this.#constraints = createConstraints(platform.startConstraints, () =>
      this.#loaded.tokenizer.vocabulary(this.#loaded.model.info.vocabSize),
    );
    this.python = createPython(platform.startCpython, {
      open: async () => host.openInterpreter(),
      reset: () => void host.resetSandbox(),
    });
  }

  /** Throws only a `ModelError`. */
  async load(place: Place, options: LoadOptions): Promise<ModelInfo> {
    try {
      this.#loaded = await this.#platform.loadModel(place, options, {
        onProgress: throttled((progress) => this.#host.onProgress(progress)),
        onLost: ({ fault, message }) => this.#host.onLost(fault, message),
      });
      const { model, tokenizer } = this.#loaded;
      const { nextTask } = this.#platform;
      this.#predictor = new Predictor(model, encodePhrases(phrases, tokenizer, nextTask), undefined, nextTask);
      return model.info;
    } catch (error) {
      if (error instanceof ModelError) throw error;
      throw new ModelError('runtime', `The model could not be started: ${messageOf(error)}`);
    }
  }

  /** Runs that overlap share passes. One that is stopped before it begins has no events. */
  async generate(run: number, request: RunRequest, paused: boolean, database?: Source): Promise<void> {
    this.#latestJob++;
    const control = new Control(paused);
    this.#runs.set(run, control);
    if (database) this.#sqlite.warmUp();
    const canShare = !!this.#loaded.model.sharing && request.settings.mode === 'token';
    const decode = async (): Promise<void> => {
      const setup = control.stopped ? null : await this.#prepare(request, database, control);
      if (!setup) return;
      for await (const event of runRequest(request, { ...setup, control })) {
        void this.#host.onEvent(run, event);
        await this.#platform.nextTask();
      }
    };
    await this.#admission.run(canShare, decode).finally(() => this.#runs.delete(run));
  }

  steer(action: 'pause' | 'resume' | 'step' | 'stop', runs: number[]): void {
    for (const run of runs) this.#runs.get(run)?.[action]();
  }

  async findDivergence(
    request: RunRequest,
    recording: Recording,
    database?: Source,
  ): Promise<Divergence | null | 'superseded'> {
    const job = ++this.#latestJob;
    const search = findDivergence(recording, request, await this.#setup(request, database));
    while (job === this.#latestJob) {
      const { done, value } = await search.next();
      if (done) return value;
      await this.#platform.nextTask();
    }
    await search.return(null);
    return 'superseded';
  }

  async logits(tokenIds: number[], blockStarts: number[]): Promise<Float32Array[]> {
    const rows = await readLogits(this.#loaded.model, tokenIds, blockStarts);
    const buffers = rows.map(({ buffer }) => buffer);
    return transfer(rows, buffers);
  }

  /** Null if the host calls it off. */
  async measure(): Promise<string | null> {
    this.#latestJob++;
    const measuring = measureSpeeds(this.#loaded.model);
    for (;;) {
      const { done, value } = await measuring.next();
      if (done) return deviceReport(this.#loaded, value);
      if (!(await this.#host.onMeasured(value))) return null;
    }
  }

  /** For the budget of an SQL message, which is literal. */
  countTokens(text: string): number {
    return countLiteralTokens(text, this.#loaded.tokenizer);
  }

  tokensFor(text: string): ReturnType<typeof tokensFor> {
    const { tokenizer, model } = this.#loaded;
    return tokensFor(text, tokenizer, Math.min(tokenizer.size, model.info.vocabSize));
  }

  labelsOf(ids: number[]): Record<number, string> {
    const { tokenizer } = this.#loaded;
    return Object.fromEntries(ids.filter((id) => id < tokenizer.size).map((id) => [id, tokenizer.label(id)]));
  }

  forget(): void {
    this.#predictor.forget();
  }

  /** Null if a stop has cut it short, since a constraint may take long to compile. */
  #prepare(
    request: RunRequest,
    database: Source | undefined,
    control: Control,
  ): Promise<Omit<Setup, 'control'> | null> {
    control.restartClock();
    return this.#setup(request, database, control.signal).catch((error) =>
      control.stopped && error.name === 'AbortError' ? null : Promise.reject(error),
    );
  }

  async #setup(
    request: RunRequest,
    database: Source | undefined,
    signal?: AbortSignal,
  ): Promise<Omit<Setup, 'control'>> {
    const task = await createTask(request, {
      ...this.python,
      referee: refereeOn(this.#sqlite, database!),
      constraints: {
        ...this.#constraints,
        compile: (constraint, use) => this.#constraints.compile(constraint, use, signal),
      },
    });
    return { predictor: this.#predictor, tokenizer: this.#loaded.tokenizer, task };
  }
}

/** The body of the model's worker. */
export function serveEngine<Place>(port: Endpoint, platform: EnginePlatform<Place>): void {
  expose(new EngineService(platform, wrap<EngineHost>(port)), port);
}

const PROGRESS_INTERVAL_MS = 200;

/** Reports a few times a second, and at once when a stage begins, or a wait begins or ends. */
function throttled(report: (progress: LoadProgress) => void): (progress: LoadProgress) => void {
  let last: (LoadProgress & { time: number }) | undefined;
  return (progress) => {
    const time = performance.now();
    const isRoutine = progress.stage === last?.stage && !progress.wait && !last.wait;
    if (isRoutine && time - last!.time < PROGRESS_INTERVAL_MS) return;
    last = { ...progress, time };
    report(progress);
  };
}
