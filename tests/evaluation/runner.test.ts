import * as fc from 'fast-check';
import Papa from 'papaparse';
import { expect, test, vi } from 'vitest';
import { RequestError } from '../../src/common/failure.ts';
import { createQueue } from '../../src/common/queue.ts';
import { createGrader } from '../../src/evaluation/grader.ts';
import { isSameJobModel, turnsOf } from '../../src/evaluation/job.ts';
import { answersCsv, reportOf } from '../../src/evaluation/report.ts';
import { measure, runJob, TaskFault } from '../../src/evaluation/runner.ts';
import { taskSetOf } from '../../src/evaluation/sets/records.ts';
import { readValues, resolveVariants, sweep } from '../../src/evaluation/variants.ts';
import { PRESETS } from '../../src/tasks/presets.ts';
import { resolveSettings } from '../../src/tasks/settings.ts';

const MODEL = { name: 'scripted', backend: 'wasm', weights: 'int8', fingerprint: [1, 2] };

const jobOf = (records, share = false) => ({
  id: 'job',
  createdAt: 0,
  model: MODEL,
  set: taskSetOf(
    'set',
    records.map((value, index) => ({ line: index + 1, value })),
  ),
  variants: resolveVariants(['greedy', 'recommended'], resolveSettings),
  share,
});
const questions = (databases) => [...databases].map((database, at) => ({ question: `${at}`, database, gold: 'g' }));

const attempt = (number, tokens, more = {}) => ({
  number,
  steps: Array(tokens),
  end: { verdict: { output: `${number}` } },
  ...more,
});

/** A model that takes a second for a run, and ten after it has forgotten. Only `recommended` is right, on even tasks. */
async function run(job, { known = new Map(), abortAt = Infinity, grader = {}, decode, failure } = {}) {
  const [rows, requests, controller, inTurn] = [new Map(known), [], new AbortController(), createQueue()];
  let [now, open, mostOpen] = [0, 0, 0];
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  let isCold = false;
  const decoder = {
    forget: async () => (isCold = true),
    decode(request) {
      mostOpen = Math.max(mostOpen, ++open);
      return inTurn(async () => {
        await new Promise(setImmediate);
        open--;
        if (controller.signal.aborted) return null;
        if (requests.push(request) === abortAt) controller.abort();
        decode?.(request);
        now += isCold ? 10_000 : 1000;
        isCold = false;
        const right = request.settings.max_retries > 1 && request.prompt % 2 === 0;
        const output = controller.signal.aborted ? 'cut' : right ? 'right' : '=wrong';
        const attempts = [attempt(1, request.prompt === '1' ? 6 : 3, { end: { verdict: { output } } })];
        return { attempts, outcome: { finalAttempt: 1 } };
      });
    },
  };
  const error = await runJob(job, known, {
    signal: controller.signal,
    grader: { vet() {}, grade: (_, output) => ({ right: output === 'right', valid: true, reason: '' }), ...grader },
    withModel: (work) => work(decoder),
    warmUp() {},
    onRun() {},
    onTurn: (changed) => changed.forEach((row, task) => void rows.set(task, row)),
  }).catch((thrown) => thrown);
  clock.mockRestore();
  expect(error).toBe(failure ?? controller.signal.reason);
  return { rows, requests, mostOpen, report: reportOf(job, rows) };
}

test('nothing that grades an answer reaches a run, in any format', async () => {
  const job = jobOf([
    { prompt: 'def f():\n', entry_point: 'f', test: 'SECRET', canonical_solution: 'SECRET' },
    { text: 'Do it.', code: 'def f(a):\n  return SECRET', test_list: ['assert f(SECRET)'], test_setup_code: 'SECRET' },
    { prompt: 'Do it.', tests: 'SECRET', solution: 'SECRET', visible_tests: 'assert shown' },
    { question: 'How many?', db_id: 'shop', query: 'SECRET', query_toks: ['SECRET'] },
  ]);
  const { requests } = await run(job);
  expect(job.set.tasks.every(({ key }) => JSON.stringify(key).includes('SECRET'))).toBe(true);
  expect(requests).toHaveLength(8);
  expect(JSON.stringify(requests)).not.toContain('SECRET');
  expect(requests.flatMap(({ tests }) => tests ?? [])).toEqual(['assert shown', 'assert shown']);
});

test('rounds keep to one database, and the variants take turns to go first', () => {
  const spelt = (turn) => turn.map(({ task, variant }) => 'xy'[variant] + task).join(' ');
  expect(turnsOf(jobOf(questions('abab'))).map(spelt)).toEqual(['x0 x2', 'y0 y2', 'y1 y3', 'x1 x3']);
  expect(turnsOf(jobOf(questions('a'.repeat(34)))).map(({ length }) => length)).toEqual([17, 17, 17, 17]);
});

test("a variant's runs of a round go at once, and share its time by their tokens", async () => {
  const { rows, report, mostOpen } = await run(jobOf(questions('a'.repeat(12))));
  expect(mostOpen).toBe(12);
  const expected = [...rows.keys()].map((task) => Array(2).fill(expect.closeTo((21 * (task === 1 ? 6 : 3)) / 39)));
  expect([...rows.values()].map(({ results }) => results.map(({ seconds }) => seconds))).toEqual(expected);
  expect(report.variants[1]).toMatchObject({
    figures: { right: { value: 0.5, difference: { value: 0.5 } }, seconds: { ratio: { value: 1 } } },
    flips: { gained: 6, lost: 0, p: expect.closeTo(1 / 32) },
  });
});

test('sharing runs the variants at once without forgetting, and reports no times', async () => {
  const { requests, rows, report, mostOpen } = await run(jobOf(questions('aa'), true));
  expect(requests.map(({ prompt }) => prompt)).toEqual(['0', '0', '1', '1']);
  expect([mostOpen, rows.get(1).results[1].seconds]).toEqual([4, expect.closeTo(4 / 3)]);
  expect(report.variants[0].figures).not.toHaveProperty('seconds');
  expect(report.answers.map(({ seconds }) => seconds)).toEqual([null, null, null, null]);
});

test('a pause anywhere keeps the finished answers, and going on gives what one go gives', async () => {
  const databases = fc.array(fc.constantFrom('a', 'a', 'b'), { minLength: 1, maxLength: 50, size: 'max' });
  const property = fc.asyncProperty(databases, fc.nat(), async (names, place) => {
    const job = jobOf(questions(names));
    const whole = await run(job);
    const paused = await run(job, { abortAt: 1 + (place % whole.requests.length) });
    expect(paused.report).toMatchObject({ finished: false, answers: { length: 2 * paused.report.counted } });
    const untimed = ({ report }) => report.answers.map((answer) => ({ ...answer, seconds: 0 }));
    expect(untimed(whole)).toEqual(expect.arrayContaining(untimed(paused)));
    const resumed = await run(job, { known: paused.rows });
    expect(untimed(resumed)).toEqual(untimed(whole));
    expect(paused.requests.length + resumed.requests.length - whole.requests.length).toBe(1);
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});

test('a broken task, or one too long for any variant, is reported and counted for none', async () => {
  const { report, requests } = await run(jobOf(questions('aaaa')), {
    grader: { vet: ({ line }) => line === 1 && Promise.reject(new TaskFault('Bad gold.')) },
    decode({ prompt, settings }) {
      if (prompt === '2' && settings.max_retries > 1) throw new RequestError('prompt', 'Too long.');
    },
  });
  expect(report.problems).toEqual([
    { line: 1, cause: 'Bad gold.' },
    { line: 3, cause: 'Too long.' },
  ]);
  expect(report).toMatchObject({ finished: true, tasks: 4, counted: 2 });
  expect(requests.map(({ prompt }) => prompt)).not.toContain('0');
});

test('a failure of the model or a grader ends the job, and blames no task', async () => {
  const failure = new Error('The worker died.');
  const { report } = await run(jobOf(questions('aa')), { grader: { grade: () => Promise.reject(failure) }, failure });
  expect(report).toMatchObject({ finished: false, counted: 0, problems: [] });
});

test('the answers that were finished when a run failed are kept', async () => {
  const failure = new Error('No such file.');
  const decode = ({ prompt }) => {
    if (prompt === '1') throw failure;
  };
  const { rows } = await run(jobOf(questions('aaa')), { decode, failure });
  expect([...rows.keys()]).toEqual([0, 2]);
});

test('copied steps are not new tokens, and a further vote is not a retry', () => {
  const attempts = [
    attempt(1, 10, { ballot: 1 }),
    attempt(2, 12, { ballot: 1, rewind: { attempt: 1, index: 7 } }),
    attempt(3, 4, { ballot: 2 }),
  ];
  const cost = measure({ attempts, outcome: { finalAttempt: 2 } });
  expect(cost).toEqual({ output: '2', retries: 1, tokens: 19 });
});

test('in the CSV, text stays text', async () => {
  const job = jobOf(questions('a'));
  const { data } = Papa.parse(await answersCsv(job, (await run(job)).rows).text(), { header: true });
  expect(data.slice(0, 2)).toMatchObject([
    { variant: 'greedy', database: 'a', right: 'false', tokens: '3', output: "'=wrong" },
    { variant: 'recommended', right: 'true', output: 'right' },
  ]);
});

test('a doubt about the data reaches the summary and both exports', async () => {
  const job = jobOf(questions('aab'));
  const scoreQuery = async (database) => ({
    status: 'scored',
    match: true,
    reward: 1,
    ...(database === 'a' && { doubts: ['missing_wal'] }),
  });
  const { report, rows } = await run(job, { grader: createGrader({ scoreQuery }) });
  expect(report.doubts).toEqual([{ kind: 'missing_wal', tasks: 2, warning: expect.stringContaining('-wal file') }]);
  expect(report.answers.map(({ doubts }) => doubts.length)).toEqual([1, 1, 1, 1, 0, 0]);
  const { data } = Papa.parse(await answersCsv(job, rows).text(), { header: true });
  expect(data[0]).toMatchObject({ doubts: 'missing_wal', warning: report.doubts[0].warning });
});

test('two models of one name are told apart', () => {
  const others = [{}, { fingerprint: [1, 2.5] }, { weights: 'int4' }, { promptTemplate: '# {prompt}' }];
  expect(others.map((change) => isSameJobModel(MODEL, { ...MODEL, ...change }))).toEqual([true, false, false, false]);
});

test('a sweep gives a variant for each typed value', () => {
  const swept = (setting, text) =>
    resolveVariants(sweep({ preset: 'greedy' }, setting, readValues(text)), resolveSettings);
  expect(swept('temperature', '0, 0.5')[1]).toEqual({
    name: 'temperature = 0.5',
    settings: { ...PRESETS.greedy, temperature: 0.5 },
  });
  expect(swept('repair', 'off on').map(({ settings }) => settings.repair)).toEqual([false, true]);
  expect(swept('function_stop', 'off, ended').map(({ settings }) => settings.function_stop)).toEqual(['off', 'ended']);
  expect(swept('engine', 'clover, llama.cpp')[1].settings.engine).toBe('llama.cpp');
  expect(swept('banned_token_ids', '[], [1,2]').map(({ settings }) => settings.banned_token_ids)).toEqual([[], [1, 2]]);
  expect(swept('logit_bias', '{}, {"7": -5}')[1].settings.logit_bias).toEqual({ 7: -5 });
  expect(() => swept('logit_bias', '{7: -5}')).toThrow('as JSON');
  expect(() => swept('top_p', '1, 2')).toThrow('top_p is 2, but must be');
  expect(() => swept('top_p', '1, 1.0')).toThrow('Two variants are named “top_p = 1”.');
  expect(() => swept('top_p', '')).toThrow('1 to 12 variants');
});

test('a comma that may be a decimal one is not guessed at', () => {
  for (const text of ['0,2; 1,5', '0,2 1,5', '0,2, 1,5', '0,5', '1,000']) {
    expect(() => readValues(text), text).toThrow('may be one number or several');
  }
  expect(['0,0.5,1', '1,2,3', '0.2; 1.5'].map(readValues)).toEqual([
    [0, 0.5, 1],
    [1, 2, 3],
    [0.2, 1.5],
  ]);
});

test('a setting that stands outside `settings` is refused, and not passed over', () => {
  expect(() => resolveVariants([{ preset: 'greedy', temperature: 1 }], resolveSettings)).toThrow(
    'A variant has no field named "temperature".',
  );
});
