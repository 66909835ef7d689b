import type { Divergence } from '../../decoding/divergence.ts';
import { recordingOf } from '../../decoding/replay.ts';
import type { Settings } from '../../decoding/settings.ts';
import type { Attempt, Run, RunRequest, TraceEvent } from '../../decoding/trace.ts';
import { type LoadOptions, type LoadProgress, ModelError, type ModelInfo, type ModelSource } from '../../model/info.ts';
import type { Interpreters } from '../../tasks/python/running/run.ts';
import type { Source } from '../../tasks/sql/session.ts';
import type { Platform } from '../platform.ts';
import type { Python } from '../python.ts';
import { expose, type Remote, transfer } from '../rpc.ts';
import { Supervisor } from '../supervisor.ts';
import { crash, failureOf } from './failure.ts';
import { checkLoadOptions } from './load-options.ts';
import type { EngineHost, EngineService } from './service.ts';

export interface LoadHooks {
  onProgress?(progress: LoadProgress): void;
  signal?: AbortSignal;
  /** Called once if the loaded model is lost. Every call to it then rejects with this error. */
  onFailure?(error: ModelError): void;
  /** Starts CPython beside a download, or else after the load, so that the first verdict need not wait for it. */
  warmsUpPython?: boolean;
}

export interface RunHooks {
  onEvent(event: TraceEvent): void;
  /** Needed for the SQL task. */
  database?: Source | undefined;
  /** Holds the run before the first token that the model chooses. */
  paused?: boolean | undefined;
  /** Stops this run, and no other. */
  signal?: AbortSignal | undefined;
}

/** A run that goes on for this long after a stop is stuck. */
const LONGEST_STOP_MS = 120_000;

/** One loaded model in a worker of its own, so that a failed load harms no other and disposing frees all memory. */
export class Engine {
  readonly options: LoadOptions;
  /** The CPython that judges this model's answers. */
  readonly python: Python = {
    checkPython: (...args) => this.#ask(({ python }) => (python as unknown as Python).checkPython(...args)),
    runPython: (...args) => this.#ask(({ python }) => (python as unknown as Python).runPython(...args)),
  };
  readonly #supervisor: Supervisor<EngineService>;
  #ended: { reason: unknown } | undefined;
  #info!: ModelInfo;
  readonly #runs = new Map<number, RunHooks & { stuck?: ReturnType<typeof setTimeout> }>();
  #runCount = 0;
  #onMeasured: EngineHost['onMeasured'] = () => false;
  #onFailure: LoadHooks['onFailure'];

  /** Rejects with a `ModelError`, or with the signal's reason. */
  static async load(
    platform: Platform,
    sandbox: Interpreters,
    source: ModelSource,
    options: LoadOptions,
    { onProgress, signal, onFailure, warmsUpPython = false }: LoadHooks = {},
  ): Promise<Engine> {
    checkLoadOptions(source, options);
    const place = await platform.locateModel(source);
    signal?.throwIfAborted();
    const warmUp = (): void => {
      // A failure is left for the first real check to meet and report.
      if (warmsUpPython) engine.python.checkPython('').catch(() => {});
      warmsUpPython = false;
    };
    const engine = new Engine(platform, sandbox, options, (progress) => {
      if (progress.stage === 'download') warmUp();
      onProgress?.(progress);
    });
    const cancel = (): void => engine.#end(signal?.reason);
    signal?.addEventListener('abort', cancel);
    try {
      engine.#info = await engine.#ask((service) => service.load(place, options));
      engine.#onFailure = onFailure;
      warmUp();
      return engine;
    } catch (error) {
      engine.dispose();
      throw (error instanceof ModelError && error.fault === 'runtime' && failureOf(error)) || error;
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  private constructor(
    platform: Platform,
    sandbox: Interpreters,
    options: LoadOptions,
    onProgress: EngineHost['onProgress'],
  ) {
    const host: EngineHost = {
      onProgress,
      onEvent: (run, event) => this.#runs.get(run)?.onEvent(event),
      onMeasured: (done) => this.#onMeasured(done),
      onLost: (fault, message) => this.#fail(new ModelError(fault, message)),
      openInterpreter: () => sandbox.open().then((port) => transfer(port, [port])),
      resetSandbox: () => sandbox.reset(),
    };
    this.options = options;
    this.#supervisor = new Supervisor({
      start: platform.startEngine,
      prepare: (_, port) => expose(host, port),
      deathError: (message) => this.#fail(failureOf({ name: 'Error', message }) ?? crash(message)),
    });
  }

  get info(): ModelInfo {
    return this.#info;
  }

  /** Decodes a request whose settings are already checked. Runs that overlap share passes, and are steered together. */
  async generate(request: RunRequest, hooks: RunHooks): Promise<void> {
    const { paused = false, database, signal } = hooks;
    const run = ++this.#runCount;
    const stop = (): void => this.#stop([run]);
    this.#runs.set(run, { ...hooks });
    signal?.addEventListener('abort', stop);
    try {
      await this.#useModel((service) => service.generate(run, request, paused, database));
    } finally {
      signal?.removeEventListener('abort', stop);
      clearTimeout(this.#runs.get(run)!.stuck);
      this.#runs.delete(run);
    }
  }

  pause(): void {
    this.#steer('pause');
  }

  resume(): void {
    this.#steer('resume');
  }

  /** Lets one more token through, and stays paused. */
  step(): void {
    this.#steer('step');
  }

  /** Ends every run after the pass that is under way. */
  stop(): void {
    this.#stop([...this.#runs.keys()]);
  }

  /** Asks the model where `settings` first leave this attempt. A newer search or run rejects it with an `AbortError`. */
  async findDivergence(run: Run, attempt: Attempt, settings: Settings, database?: Source): Promise<Divergence | null> {
    const request = { ...run.request, settings };
    const divergence = await this.#useModel<Divergence | null | 'superseded'>((service) =>
      service.findDivergence(request, recordingOf(run, attempt), database),
    );
    if (divergence === 'superseded') throw new DOMException('A newer request took over the model.', 'AbortError');
    return divergence;
  }

  /** The raw logits at each of these tokens. For a block diffusion model, two-way blocks begin at `blockStarts`. */
  logits(tokenIds: number[], blockStarts: number[] = []): Promise<Float32Array[]> {
    return this.#useModel((service) => service.logits(tokenIds, blockStarts));
  }

  /** A report of the model's speed on this device. `goOn` hears the share that is done, and may end it with null. */
  measure(goOn: (done: number) => boolean): Promise<string | null> {
    this.#onMeasured = goOn;
    return this.#useModel((service) => service.measure());
  }

  countTokens(text: string): Promise<number> {
    return this.#useModel((service) => service.countTokens(text));
  }

  /** The tokens that someone may mean by a text. `isSplit` says that no one token spells it. */
  tokensFor(text: string): Promise<{ ids: number[]; isSplit: boolean }> {
    return this.#useModel((service) => service.tokensFor(text));
  }

  labelsOf(ids: number[]): Promise<Record<number, string>> {
    return this.#useModel((service) => service.labelsOf(ids));
  }

  /** Clears the cached prefix, the remembered rows and what earlier runs taught the drafter. */
  forget(): Promise<void> {
    return this.#useModel((service) => service.forget());
  }

  dispose(): void {
    this.#end(new DOMException('The model was unloaded.', 'AbortError'));
  }

  #stop(runs: number[]): void {
    this.#steer('stop', runs);
    for (const run of runs) {
      this.#runs.get(run)!.stuck ??= setTimeout(() => this.#fail(crash('it no longer answers')), LONGEST_STOP_MS);
    }
  }

  /** If the worker has died, the runs themselves are told. */
  #steer(action: Parameters<EngineService['steer']>[0], runs = [...this.#runs.keys()]): void {
    this.#ask((service) => service.steer(action, runs)).catch(() => {});
  }

  #fail(error: ModelError): ModelError {
    if (this.#ended) return error;
    this.#end(error);
    this.#onFailure?.(error);
    return error;
  }

  #end(reason: unknown): void {
    this.#ended ??= { reason };
    this.#supervisor.stop(reason);
  }

  /** The model is gone with its worker, so no other is started. */
  #ask<Value>(job: (service: Remote<EngineService>) => Promise<Value>): Promise<Value> {
    return this.#ended ? Promise.reject(this.#ended.reason) : this.#supervisor.call(job);
  }

  /** An error after which the model cannot go on ends it. */
  #useModel<Value>(job: (service: Remote<EngineService>) => Promise<Value>): Promise<Value> {
    return this.#ask(job).catch((error: Error) => {
      const failure = !this.#ended && failureOf(error);
      throw failure ? this.#fail(failure) : error;
    });
  }
}
