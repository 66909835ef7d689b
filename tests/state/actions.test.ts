import { beforeEach, expect, test, vi } from 'vitest';
import { runComparison } from '../../src/app/state/compare.ts';
import { databaseFor } from '../../src/app/state/evaluation/databases.ts';
import { openAsRun } from '../../src/app/state/evaluation/open-as-run.ts';
import { startEvaluation } from '../../src/app/state/evaluation/running.ts';
import { saveJob } from '../../src/app/state/evaluation/storage.ts';
import { useEvaluation } from '../../src/app/state/evaluation/store.ts';
import { useGeneration } from '../../src/app/state/generation.ts';
import { measureDevice, useMeasurement } from '../../src/app/state/measure.ts';
import { useModel } from '../../src/app/state/model.ts';
import { playReplay } from '../../src/app/state/replay.ts';
import { openSample, useDatabases } from '../../src/app/state/sql/databases.ts';
import { runPrompt } from '../../src/app/state/steering.ts';
import { getFocus, show, useViewer } from '../../src/app/state/viewer.ts';
import { getDraft } from '../../src/app/state/workspace/store.ts';
import { Control } from '../../src/decoding/control.ts';
import { runRequest } from '../../src/decoding/run.ts';
import { BUILT_IN } from '../../src/evaluation/sets/built-in.ts';
import { textTask } from '../../src/tasks/text/task.ts';
import { reciter } from '../decoding/scripted.ts';

vi.hoisted(() => {
  const localStorage = { getItem: () => null, setItem() {} };
  const globals = {
    localStorage,
    sessionStorage: localStorage,
    window: { localStorage },
    navigator: {},
    crossOriginIsolated: false,
  };
  for (const [name, value] of Object.entries(globals)) vi.stubGlobal(name, value);
});
vi.mock('../../src/app/state/history.ts', () => ({ keep: async () => {} }));
vi.mock('../../src/app/state/evaluation/storage.ts', () => ({
  saveJob: vi.fn(async () => {}),
  saveRows: async () => {},
  listJobs: async () => [],
}));
vi.mock('../../src/evaluation/grader.ts', () => ({
  createGrader: () => ({ vet() {}, grade: () => ({ right: true, valid: true, reason: '' }) }),
}));
vi.mock('../../src/core/supervisor.ts', () => ({
  Supervisor: class {
    call = (job) => job({ imageOf: async ({ file }) => ({ bytes: file }), session: { schema: async () => [] } });
  },
}));

/** Loads a model that recites two tokens, and calls `onRun` with each run's number as it begins. */
function load(onRun = (_number) => {}) {
  const setup = reciter(['a', 'b']);
  let [control, runs] = [new Control(), 0];
  const engine = {
    info: setup.predictor.model.info,
    logits: async () => [new Float32Array(4)],
    options: {},
    forget() {},
    step: () => control.step(),
    stop: () => control.stop(),
    async generate(request, { onEvent, paused, signal }) {
      const own = new Control(paused);
      control = own;
      signal?.addEventListener('abort', () => own.stop());
      onRun(++runs);
      for await (const event of runRequest(request, { ...setup, task: textTask(request.prompt), control: own }))
        onEvent(event);
    },
  };
  const previous = useModel.getState().engine;
  useModel.setState({ engine, loading: null });
  previous?.stop();
}

const PLAN = { set: BUILT_IN.python, limit: 8, variants: ['greedy'], share: true };

beforeEach(() => load());

test('a task opens as a run though another run is held', async () => {
  await startEvaluation(PLAN);
  const held = runPrompt({ oneToken: true });
  await vi.waitUntil(() => useGeneration.getState().live, { timeout: 30_000 });
  await Promise.all([openAsRun(2, 0), held]);
  expect(getFocus().run.request.prompt).toBe(PLAN.set.tasks[2].question.prompt);
});

test('starting twice over keeps one job', async () => {
  saveJob.mockClear();
  expect(await Promise.allSettled([startEvaluation(PLAN), startEvaluation(PLAN)])).toMatchObject([
    { reason: { name: 'AbortError' } },
    { status: 'fulfilled' },
  ]);
  expect(saveJob).toHaveBeenCalledOnce();
  expect(useEvaluation.getState().rows.size).toBe(8);
});

test('a job pauses as soon as another model begins to load, which would spoil its times', async () => {
  load((number) => number === 3 && useModel.setState({ loading: { name: 'another' } }));
  await startEvaluation(PLAN);
  expect(useEvaluation.getState()).toMatchObject({ running: false, rows: { size: 0 } });
});

test('the columns of a comparison start together, and loading another model stops them all', async () => {
  load((number) => number === 2 && load());
  await runComparison();
  const runs = getDraft().compared.map((id) => useViewer.getState()[id].entry.run);
  expect(runs.map(({ attempts }) => attempts[0].end.stopReason)).toEqual(['user', 'user']);
});

test('a job on the sample opens it once, and leaves the active database alone', async () => {
  vi.stubGlobal('fetch', async () => new Response('bytes'));
  const stored = { job: { set: BUILT_IN.sql } };
  await Promise.all([databaseFor(stored), databaseFor(stored)]);
  expect(useDatabases.getState()).toMatchObject({ databases: { length: 1 } });
  expect(getDraft().database).toBeNull();
  expect(await openSample()).toBe('bakery');
  expect(useDatabases.getState()).toMatchObject({ databases: { length: 1 } });
  expect(getDraft().database).toBe('bakery');
});

test('a replay takes up a rewound attempt where it went back to', () => {
  vi.useFakeTimers();
  const attempts = [
    { number: 1, steps: [{}] },
    { number: 2, steps: Array(9).fill({ elapsedMs: 0 }), rewind: { attempt: 1, index: 6 } },
  ];
  show({ id: 'run', run: { request: { task: 'python' }, attempts } });
  playReplay();
  vi.advanceTimersToNextTimer();
  expect(getFocus()).toMatchObject({ attempt: { number: 2 }, index: 6 });
  vi.useRealTimers();
});

test('a measurement ends when another model takes the place of its own', async () => {
  useModel.getState().engine.measure = async (goOn) => {
    load();
    return goOn(0.5) ? 'The report' : null;
  };
  expect(await measureDevice()).toBeNull();
  expect(useMeasurement.getState()).toBeNull();
});
