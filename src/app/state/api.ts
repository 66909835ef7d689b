import { createScriptingApi } from '../../core/scripting/api.ts';
import type { ScriptingApi } from '../../core/scripting/types.ts';
import type { Run, RunRequest } from '../../decoding/trace.ts';
import { core } from './core.ts';
import { generate, stop, useGeneration } from './generation.ts';
import { loadModel, requireEngine, useModel } from './model.ts';
import { notifyOf } from './notice.ts';
import { visitRun } from './visits.ts';

declare global {
  interface Window {
    decodescope: ScriptingApi;
  }
}

async function generateInVisit(request: RunRequest): Promise<Run | null> {
  const { entry } = await generate({ request, onStart: (started) => visitRun('script', started) });
  return entry?.run ?? null;
}

/** `window.decodescope`. It calls the same actions as the controls, so the page shows what it does, failures included. */
export const api = createScriptingApi(core, {
  engine: () => useModel.getState().engine,
  requireEngine,
  loadModel,
  generate: generateInVisit,
  async sample(request, seeds, signal, onEnd) {
    if (seeds === 1) {
      const run = await generateInVisit(request);
      if (run) onEnd(run, { column: 0, offset: 0 });
      return;
    }
    const [{ runSpread }, { visitSpread }] = await Promise.all([
      import('./spread/running.ts'),
      import('./spread/visits.ts'),
    ]);
    signal.throwIfAborted();
    await runSpread({ requests: [request], seeds, onEnd, onStart: (started) => visitSpread('script', started) });
  },
  evaluate: async (...args) => (await import('./evaluation/api.ts')).evaluate(...args),
  resume: async (...args) => (await import('./evaluation/api.ts')).resume(...args),
  report: async () => (await import('./evaluation/api.ts')).report(),
  databaseFor: async (request) => (await (await import('./sql/index.ts')).prepareQuestion(request)).database,
  addDatabase: async (...args) => (await import('./sql/index.ts')).addDatabase(...args),
  score: async (...args) => (await import('./sql/index.ts')).score(...args),
  around(call) {
    if (useGeneration.getState().status === 'paused') stop();
    return call().catch((error) => {
      notifyOf(error);
      throw error;
    });
  },
  onStop: stop,
});
