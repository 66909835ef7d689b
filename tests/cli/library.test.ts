import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { folderWith, launch } from './command.ts';

const { createDecodescope } = await import(/* @vite-ignore */ pathToFileURL(resolve('lib/index.js')).href);
const decodescope = createDecodescope();
const QUESTION = { task: 'sql', prompt: 'How many products are there?' };

afterAll(() => decodescope.close());

/** A project that has the package installed. */
function projectWith(files) {
  const folder = folderWith({ 'package.json': '{ "type": "module" }', ...files });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(resolve('.'), join(folder, 'node_modules/decodescope'), 'junction');
  return folder;
}

test('calls run in order, and a failed one leaves the model loaded', async () => {
  await expect(decodescope.generate(QUESTION)).rejects.toThrow('No model is loaded.');
  const [loaded, { output }] = await Promise.all([
    decodescope.loadModel('pocket', { threads: 1 }),
    decodescope.generate(QUESTION),
  ]);
  expect([loaded, output]).toEqual([{ backend: 'wasm', weights: 'int8' }, 'SELECT count(*) FROM products']);
  await expect(decodescope.loadModel('pocket', { backend: 'webgpu' })).rejects.toMatchObject({ fault: 'unsupported' });
  await expect(decodescope.generate({ task: 'text', prompt: 'a '.repeat(9000) })).rejects.toMatchObject({
    fault: 'prompt',
  });
  await expect(decodescope.generate({ ...QUESTION, database: 'none' })).rejects.toThrow('"none" is not open');
  expect(await decodescope.logits([1, 2])).toEqual([expect.any(Float32Array), expect.any(Float32Array)]);
});

test('a database opens by its path, with its -wal file, and is scored', async () => {
  const { name, tables, doubts } = await decodescope.openDatabase('tests/sql/fixtures/live.db');
  expect([name, doubts]).toEqual(['live', undefined]);
  const rollout = { database: name, pred: `SELECT ${tables[0].rows}`, gold: 'SELECT count(*) FROM notes' };
  expect(await decodescope.score([rollout, { pred: 1 }])).toEqual([
    { reward: 1, match: true },
    { reward: -0.05, match: false, error: 'This line cannot be read: “pred” is not text.' },
  ]);
});

test('stop pauses an evaluation, which then resumes', async () => {
  await decodescope.loadModel('pocket', { threads: 1 });
  const running = decodescope.evaluate({ tasks: 'sql', limit: 6, share: true });
  while (!(await decodescope.evaluationReport())) await new Promise((resolve) => setTimeout(resolve, 1));
  decodescope.stop();
  const { id, finished } = await running;
  expect(finished).toBe(false);
  expect(await decodescope.resumeEvaluation()).toMatchObject({ id, finished: true, counted: 6 });
});

test('a script ends by itself once its calls have', async () => {
  const script = `import { createDecodescope } from 'decodescope';
    const decodescope = createDecodescope();
    await decodescope.loadModel('pocket');
    console.log((await decodescope.generate(${JSON.stringify(QUESTION)})).valid);`;
  const outcome = await launch(projectWith({}), process.execPath, ['--input-type=module', '-e', script]).ended;
  expect(outcome).toEqual({ code: 0, out: 'true\n', error: '' });
});

test('its types accept right calls and refuse wrong ones, with no other package', async () => {
  const folder = projectWith({
    'use.ts': `import { createDecodescope, type ScoreResult } from 'decodescope';
      const decodescope = createDecodescope({ modelsDir: 'models' });
      const scores: ScoreResult[] = await decodescope.score([{ pred: '', gold: '', database: '' }]);
      await decodescope.evaluate({ tasks: 'tasks.jsonl', limit: scores.length });
      await decodescope.generate({ task: 'prose', prompt: '' });`,
  });
  const args = [resolve('node_modules/typescript/bin/tsc'), '--noEmit', '--strict', '--module', 'nodenext', 'use.ts'];
  const { out } = await launch(folder, process.execPath, args).ended;
  expect(out.trim().split('\n')).toEqual([expect.stringMatching(/^use.ts\(5,.*'"prose"' is not assignable/)]);
});

test('close cuts off a load and a batch, which gets no rewards', async () => {
  const closed = createDecodescope();
  const { name } = await closed.openDatabase('public/bakery.sqlite');
  const pred = 'WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i FROM r) SELECT count(*) FROM r';
  const rollouts = [{ database: name, pred, gold: 'SELECT 1' }];
  const calls = [closed.score(rollouts, { timeout_ms: 60_000 }), closed.loadModel('pocket')];
  const outcomes = Promise.allSettled(calls);
  await new Promise((resolve) => setTimeout(resolve, 5));
  await closed.close();
  expect(await outcomes).toMatchObject(calls.map(() => ({ reason: { name: 'AbortError' } })));
  await expect(closed.openDatabase('public/bakery.sqlite')).rejects.toMatchObject({ name: 'AbortError' });
});

test('an exported SQL question, imported again, gives the same query', async () => {
  await decodescope.loadModel('pocket', { threads: 1 });
  const asked = {
    ...QUESTION,
    preset: 'greedy',
    database: (await decodescope.openDatabase('public/bakery.sqlite')).name,
  };
  const { json } = await decodescope.exportRequest(asked, 'llama.cpp');
  const { request, ignored } = await decodescope.importRequest(json);
  expect(ignored).toEqual([]);
  const [direct, imported] = [await decodescope.generate(asked), await decodescope.generate(request)];
  expect([imported.promptText, imported.output.trim()]).toEqual([direct.promptText, direct.output]);
});

test('a constraint is enforced or only checked, and an exported one gives the same answer', async () => {
  await decodescope.loadModel('pocket', { threads: 1 });
  const asked = { task: 'text', prompt: 'Is it?', preset: 'greedy', constraint: { choices: ['sí', 'no'] } };
  const enforced = await decodescope.generate(asked);
  expect(enforced).toMatchObject({ valid: true, output: expect.stringMatching(/^(sí|no)$/) });
  const checked = await decodescope.generate({ ...asked, constraint: { ...asked.constraint, enforce: false } });
  expect(checked).toMatchObject({ valid: false, attempts: [{ leftAt: 0, problem: expect.any(String) }] });
  const { request } = await decodescope.importRequest((await decodescope.exportRequest(asked, 'llama.cpp')).json);
  expect((await decodescope.generate(request)).output).toBe(enforced.output);
});

test('sample gives what generate gives for each seed', async () => {
  const own = createDecodescope();
  onTestFinished(() => own.close());
  await own.loadModel('pocket', { threads: 1 });
  const at = (seed) => ({ task: 'text', prompt: 'Hello', settings: { temperature: 2, max_new_tokens: 12, seed } });
  const tokensOf = ({ attempts }) => attempts.map(({ tokenIds }) => tokenIds).join();
  const { runs } = await own.sample(at(5), { count: 4 });
  expect(new Set(runs.map(tokensOf)).size).toBeGreaterThan(1);
  for (const [offset, run] of runs.entries()) expect(tokensOf(await own.generate(at(5 + offset)))).toBe(tokensOf(run));
  await expect(own.sample(at(0))).rejects.toThrow('count is undefined');
  await expect(own.sample(at(0), { count: 4, seed: 1 })).rejects.toThrow('no option named "seed"');

  const stopped = own.sample(at(0), { count: 4 });
  own.stop();
  await expect(stopped).rejects.toMatchObject({ name: 'AbortError' });
});
