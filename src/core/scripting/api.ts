import { createQueue } from '../../common/queue.ts';
import type { Run, RunRequest } from '../../decoding/trace.ts';
import type { Plan } from '../../evaluation/plan.ts';
import type { Report } from '../../evaluation/report.ts';
import type { BatchLine } from '../../formats/batch/line.ts';
import { targetNamed } from '../../formats/requests/targets.ts';
import type { LoadOptions, ModelInfo, ModelSource } from '../../model/info.ts';
import type { DatabaseFiles } from '../../tasks/sql/files/sort-files.ts';
import type { ScoreOptions } from '../../tasks/sql/scoring/options.ts';
import type { Core } from '../decodescope.ts';
import type { Engine } from '../engine/client.ts';
import { checkSeeds, type SampleOptions } from '../sampling.ts';
import type { Database } from '../sqlite/database.ts';
import type { Scores } from '../sqlite/sqlite.ts';
import { runRequestOf } from './generate-request.ts';
import { databaseInfo, generateResult, resultsBySeed, scoreResult } from './results.ts';
import type { ImportResult, ScriptingApi } from './types.ts';

/** Where a script's model, databases and jobs are kept: in the page's stores, or in memory. Arguments come checked. */
export interface ScriptHost {
  /** Null while none is loaded. */
  engine(): Engine | null;
  /** Throws if none is loaded. */
  requireEngine(): Engine;
  loadModel(source: ModelSource, options: LoadOptions): Promise<ModelInfo>;
  /** Null if it was stopped before it began. */
  generate(request: RunRequest, signal: AbortSignal): Promise<Run | null>;
  /** Runs `count` seeds together, and gives `onEnd` each run that began. */
  sample(request: RunRequest, count: number, signal: AbortSignal, onEnd: SampleOptions['onEnd']): Promise<void>;
  /** Like `resume`, it ends when the job is finished, or `signal` pauses it. */
  evaluate(plan: Plan, signal: AbortSignal): Promise<void>;
  resume(id: string | undefined, signal: AbortSignal): Promise<void>;
  report(): Promise<Report | null>;
  /** What an SQL request is asked of. */
  databaseFor(request: RunRequest): Promise<Database>;
  addDatabase(files: DatabaseFiles): Promise<Database>;
  score(lines: BatchLine[], options: ScoreOptions): Promise<Scores>;
  /** Surrounds each call that uses the model. */
  around?<Result>(call: () => Promise<Result>): Promise<Result>;
  onStop?(): void;
}

const stoppedEarly = (): DOMException => new DOMException('The run was stopped before it began.', 'AbortError');

export function createScriptingApi(core: Core, host: ScriptHost): ScriptingApi {
  const inOrder = createQueue();
  /** Aborted by `stop`, for the calls that are under way or still wait for their turn. */
  let waiting = new AbortController();

  /** Calls that use the model run in the order in which they were made. */
  function call<Result>(action: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { signal } = waiting;
    return inOrder(() => host.around?.(() => action(signal)) ?? action(signal));
  }

  return {
    loadModel: (source, options = {}) =>
      call(async () => {
        const { backend, weights } = await host.loadModel(source, options);
        return { backend, weights };
      }),
    generate: (request) =>
      call(async (signal) => {
        signal.throwIfAborted();
        const run = await host.generate(runRequestOf(request, host.engine()?.info), signal);
        if (!run) throw stoppedEarly();
        return generateResult(run);
      }),
    sample: (asked, options) =>
      call(async (signal) => {
        signal.throwIfAborted();
        const request = runRequestOf(asked, host.engine()?.info);
        const { count, ...others } = options ?? {};
        const [stray] = Object.keys(others);
        if (stray) throw new TypeError(`sample has no option named "${stray}".`);
        checkSeeds(request.settings.seed, count);
        const runs = await resultsBySeed((onEnd) => host.sample(request, count, signal, onEnd));
        if (runs.length === 0) throw stoppedEarly();
        return { runs };
      }),
    importRequest: (body, options) =>
      inOrder(async () => {
        const { importRequest } = await import('../../formats/requests/import.ts');
        return importRequest(body, options, host.engine()?.info) as ImportResult;
      }),
    exportRequest: (asked, name) =>
      inOrder(async () => {
        const { exportRequest, writeJson } = await import('../../formats/requests/export.ts');
        const [target, engine] = [targetNamed(name), host.engine()];
        const checked = runRequestOf(asked, engine?.info);
        const request =
          checked.task === 'sql' ? await core.withDatabase(checked, await host.databaseFor(checked), engine) : checked;
        const exported = await exportRequest(request, target, engine?.info);
        return { ...exported, json: writeJson(exported.body, target) };
      }),
    evaluate: (request) =>
      call(async (signal) => {
        const { planOf } = await import('./evaluate-request.ts');
        await host.evaluate(await planOf(request, core.platform), signal);
        return (await host.report())!;
      }),
    resumeEvaluation: (id) =>
      call(async (signal) => {
        await host.resume(id, signal);
        return (await host.report())!;
      }),
    evaluationReport: () => host.report(),
    stop() {
      waiting.abort(stoppedEarly());
      waiting = new AbortController();
      host.onStop?.();
    },
    forget: () => call(() => core.takeTurn(() => host.requireEngine().forget())),
    logits: (tokenIds, blockStarts) =>
      call(() => core.takeTurn(() => host.requireEngine().logits(tokenIds, blockStarts))),
    async checkPython(code) {
      const { syntaxOk, completionScore } = await core.python.checkPython(code);
      return { syntaxOk, completionScore };
    },
    runPython: core.python.runPython,
    async openDatabase(files) {
      const { databaseAmong } = await import('./sql-requests.ts');
      return databaseInfo(await host.addDatabase(await databaseAmong(files)));
    },
    async score(rollouts, options = {}) {
      const { checkOptions, linesOf } = await import('./sql-requests.ts');
      const checked = checkOptions(options);
      return (await host.score(linesOf(rollouts), checked)).map((score) => scoreResult(score));
    },
  };
}
