import { describe, expect, test } from 'vitest';
import { Control } from '../../src/decoding/control.ts';
import { PRESETS } from '../../src/tasks/presets.ts';
import { createPythonTask } from '../../src/tasks/python/task.ts';
import { createSqlTask } from '../../src/tasks/sql/task.ts';
import { check } from '../python/node-check.ts';
import { run as runPython } from '../python/node-run.ts';
import { databaseFrom, TRAVEL } from '../sql/databases.ts';
import { open } from '../sql/open.ts';
import { decode, estimateDivergence, modelOf, reconsider, settingsWith } from './scripted.ts';

const { referee } = await open(databaseFrom(`${TRAVEL} CREATE TABLE trip (id INT, cost REAL);`));

const OFF = { sql_guidance: false, max_rewinds: 0, test_rewinds: 0, votes: 1, repair: false };

function writeSql(answers, changes, options = {}) {
  const settings = settingsWith({ ...OFF, max_retries: changes.max_rewinds ? 2 : 1, ...changes });
  const task = createSqlTask({ task: 'sql', prompt: '?', settings }, referee);
  return decode(modelOf(answers), settings, { task, taskName: 'sql', ...options });
}

async function writePython(answers, changes, tests, branch) {
  const settings = settingsWith({ ...OFF, ...changes });
  const task = await createPythonTask({ task: 'python', prompt: 'Double it.', tests, settings }, check, runPython);
  return decode(modelOf(answers), settings, { task, branch });
}

const outputs = (run) => run.attempts.map(({ end }) => end.verdict.output);
const candidateAt = (run, step, label) => step.candidates.find(({ id }) => run.labels[id] === label);

describe('guidance', () => {
  const answers = { 'SELECT| name| FROM| towns': 6, 'SELECT| name| FROM| t': 3, 'SELECT| name| FROM| v': 1 };

  test('takes the best token that is not vetoed, and shows the veto', async () => {
    expect(outputs(await writeSql(answers, {}))).toEqual(['SELECT name FROM towns']);
    const run = await writeSql(answers, { sql_guidance: true });
    const step = run.attempts[0].steps[3];
    expect(outputs(run)).toEqual(['SELECT name FROM t']);
    expect(step).toMatchObject({ changedBy: 'veto', confidence: expect.closeTo(0.3) });
    expect(candidateAt(run, step, ' t').probability).toBeCloseTo(0.75);
    expect(candidateAt(run, step, ' towns')).toMatchObject({
      removedBy: 'veto',
      veto: 'no table begins with towns',
      vetoKind: 'task',
      probability: 0,
    });
  });

  test('holds at any seed when sampling', async () => {
    const seen = new Set();
    for (let seed = 0; seed < 30; seed++) {
      seen.add(outputs(await writeSql(answers, { sql_guidance: true, temperature: 1, seed }))[0]);
    }
    expect([...seen].sort()).toEqual(['SELECT name FROM t', 'SELECT name FROM v']);
  });

  test('leaves the model its way when it has no other', async () => {
    const run = await writeSql({ 'SELECT| name| FROM| towns': 1 }, { sql_guidance: true });
    expect(run.attempts[0].end.verdict).toMatchObject({ output: 'SELECT name FROM towns', valid: false });
  });

  test('ends an attempt as soon as a name is certain to be wrong', async () => {
    const run = await writeSql({ 'SELECT| cost| FROM| t| WHERE| id| =| 1': 1 }, { sql_guidance: true });
    expect(run.attempts[0].end).toMatchObject({
      stopReason: 'dead_end',
      verdict: { output: 'SELECT cost FROM t WHERE id', valid: false, problem: { message: 'no such column: cost' } },
    });
  });

  test('is kept by what-if, which asks the model about turning it off', async () => {
    const run = await writeSql(answers, { sql_guidance: true });
    const [attempt] = run.attempts;
    const { settings } = run.request;
    expect(estimateDivergence(run, attempt, { ...settings, presence_penalty: 0.1 })).toBeNull();
    expect(estimateDivergence(run, attempt, { ...settings, sql_guidance: false })).toMatchObject({ exact: false });
    expect(reconsider(run, attempt, 3, { ...settings, presence_penalty: 0.1 }).id).toBe(attempt.steps[3].id);
  });
});

describe('a rewind', () => {
  const answers = {
    'SELECT| cost| FROM| t': 10,
    'SELECT| cost| FROM| v': 5,
    'SELECT| price| FROM| t': 4,
    'SELECT| cost| FROM| trip': 3,
    'SELECT| name| FROM| t': 2,
  };

  test('goes to the likeliest change that can mend the fault, and copies what came before', async () => {
    const run = await writeSql(answers, { max_rewinds: 4 });
    const second = run.attempts[1];
    expect(outputs(run)).toEqual(['SELECT cost FROM t', 'SELECT cost FROM trip']);
    expect(run.outcome).toMatchObject({ finalAttempt: 2, usedRetry: true });
    expect(second.rewind).toEqual({ attempt: 1, index: 3, reason: 'no such column: cost' });
    expect(second.steps.slice(0, 3).map(({ pass }) => pass)).toEqual([0, 0, 0]);
    expect(candidateAt(run, second.steps[3], ' t').veto).toBe('attempt 1 took it, and failed');
    expect(candidateAt(run, second.steps[3], ' v').veto).toBe('does not mend "no such column: cost"');
    expect([' t', ' v'].map((label) => candidateAt(run, second.steps[3], label).vetoKind)).toEqual([
      'tried',
      'no_mend',
    ]);
    expect(estimateDivergence(run, second, { ...run.request.settings, presence_penalty: 0.1 })).toBeNull();
  });

  test('still shows what-if where a kept token would change', async () => {
    const twice = {
      'SELECT| 1| +| 1| +| cost| FROM| t': 5,
      'SELECT| 1| +| 2': 4,
      'SELECT| 1| +| 1| +| id| FROM| t': 1,
    };
    const run = await writeSql(twice, { max_rewinds: 1 });
    expect(run.attempts[1].rewind.index).toBe(5);
    const divergence = estimateDivergence(run, run.attempts[1], { ...run.request.settings, presence_penalty: 2 });
    expect(divergence).toMatchObject({ index: 3, cause: 'token' });
  });

  test('never repeats an attempt, and the ladder follows the last', async () => {
    const hopeless = { 'SELECT| 1| 2': 4, 'SELECT| 1| 3': 3, 'SELECT| 2| 2': 2, 'SELECT| 3| 3': 1 };
    const run = await writeSql(hopeless, { max_rewinds: 2 });
    expect(outputs(run).slice(0, 3)).toEqual(['SELECT 1 2', 'SELECT 1 3', 'SELECT 2 2']);
    expect(run.attempts.map(({ rung }) => rung)).toEqual([1, 1, 1, 2]);
    expect((await writeSql(hopeless, { max_rewinds: 32 })).attempts.map(({ rung }) => rung)).toEqual([1, 1, 1, 1, 2]);
    expect((await writeSql(hopeless, { max_rewinds: 32, max_retries: 1 })).attempts).toHaveLength(1);
  });

  test('that runs away is cut short, which what-if does not take for a divergence', async () => {
    const run = await writeSql(
      { 'SELECT| cost| FROM| t': 2, [`SELECT| name${'|, 1'.repeat(300)}`]: 1 },
      { max_rewinds: 1 },
    );
    const [first, second] = run.attempts;
    expect(second.end.stopReason).toBe('budget');
    expect(second.steps).toHaveLength(first.steps.length + 128);
    expect(estimateDivergence(run, second, { ...run.request.settings, max_new_tokens: 900 })).toBeNull();
  });

  test('keeps a token that the user forced', async () => {
    const branch = { attempt: 1, tokenIds: [], text: 'SELECT| price' };
    const { attempts } = await writeSql(answers, { max_rewinds: 4 }, { branch });
    expect(attempts[1].rung).toBe(2);
    expect(attempts[1].rewind).toBeUndefined();
  });
});

describe('a vote', () => {
  const answers = { 'SELECT| 1': 4, 'SELECT| 2': 3, 'SELECT| 1 + 1': 3, 'SELECT| 2.0': 3, 'SELECT| 4 / 2': 3 };
  const votes = { votes: 9, vote_temperature: 1 };

  test('chooses the result that most queries give, not the likeliest text', async () => {
    const { attempts, outcome } = await writeSql(answers, votes);
    const [won, lost] = outcome.vote;
    expect(attempts.map(({ ballot }) => ballot)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
    expect(lost.summary).toBe('1 row: 1');
    expect(lost.attempts[0]).toBe(1);
    expect(won.attempts.length + lost.attempts.length).toBe(9);
    expect(won.attempts.length).toBeGreaterThan(lost.attempts.length);
    expect(outcome).toMatchObject({ finalAttempt: won.attempts[0], usedRetry: false });
  });

  test('leaves out queries that fail, and ends when the user stops it', async () => {
    const { outcome } = await writeSql({ 'SELECT| oops': 3, 'SELECT| 1': 2 }, votes);
    expect(outcome.vote.map(({ summary }) => summary)).toEqual(['1 row: 1']);
    const counts = [];
    for (const stopAt of ['attempt', 'step', 'end']) {
      const control = new Control();
      const onEvent = ({ type }) => type === stopAt && control.stop();
      const stopped = await writeSql(answers, { ...votes, speculation: false }, { control, onEvent });
      const finished = stopped.attempts.filter(({ end }) => end.stopReason !== 'user').map(({ number }) => number);
      expect(stopped.outcome.vote.flatMap(({ attempts }) => attempts).sort()).toEqual(finished);
      counts.push(finished.length);
    }
    expect([counts[0], counts[1] < 9, counts[2] > 0]).toEqual([0, true, true]);
  });
});

describe('Python', { timeout: 120_000 }, () => {
  const head = 'def| f(x):|\n   | y| =| x|\n   | return';
  const answers = { [`${head}| y|\n`]: 5, [`${head}| 4|\n`]: 3, [`${head}| 2 * y|\n`]: 2 };
  const tests = 'assert f(2) == 4\nassert f(3) == 6';

  test('is rewound until its tests pass', async () => {
    const run = await writePython(answers, { test_rewinds: 4 }, tests);
    expect(outputs(run).map((code) => code.split('return ')[1].trim())).toEqual(['y', '4', '2 * y']);
    expect(run.attempts[1].rewind).toEqual({ attempt: 1, index: 8, reason: 'failed assert f(2) == 4' });
    expect(run.outcome.finalAttempt).toBe(3);
  });

  test('that never passes gives the attempt that passed most, or else the earliest', async () => {
    expect((await writePython(answers, { test_rewinds: 1 }, tests)).outcome.finalAttempt).toBe(2);
    expect((await writePython(answers, { test_rewinds: 2 }, 'assert f(1) == 9')).outcome.finalAttempt).toBe(1);
  });

  test('that runs away in a docstring goes back to close it', async () => {
    const start = 'def| f(x):|\n   | """|Doc';
    const endless = {
      [start + '| on'.repeat(50)]: 9,
      [start + '| and'.repeat(50)]: 5,
      [`${start}|"""|\n   | return| x`]: 1,
    };
    const run = await writePython(endless, { max_rewinds: 1, max_new_tokens: 20 });
    expect(run.attempts.map(({ end }) => end.verdict.valid)).toEqual([false, true]);
  });

  test('climbs the ladder for failed tests when there are no rewinds', async () => {
    const run = await writePython(answers, { max_retries: 3 }, 'assert f(1) == 9');
    expect(run.attempts.map(({ rung }) => rung)).toEqual([1, 2, 3]);
  });

  test('is repaired from the start of the statement with a syntax error', async () => {
    const broken = { [`${head}| (y|,\n| y y)|\n`]: 5, [`${head}| y|\n`]: 4.9 };
    const retry = { max_retries: 3, retry2_temperature: 1, retry3_temperature: 1 };
    const run = await writePython(broken, { ...retry, repair: true });
    expect(run.attempts[1]).toMatchObject({ rung: 2, rewind: { attempt: 1, index: 6 } });
    expect(run.attempts[1].steps.map(({ pass }) => pass).slice(0, 6)).toEqual([0, 0, 0, 0, 0, 0]);
    expect((await writePython(broken, retry)).attempts[1].rewind).toBeUndefined();
  });

  test('has a whole budget for rewinds when only its repair has failed a test', async () => {
    const mended = { [`${head}| (y|,\n| y y)|\n`]: 5, [`${head}| y|\n`]: 4.9, [`${head}| 2 * y|\n`]: 2 };
    const retry = { max_retries: 3, retry2_temperature: 1, retry2_top_p: 1, repair: true, test_rewinds: 4 };
    let repaired = 0;
    for (let seed = 0; seed < 4; seed++) {
      const { attempts } = await writePython(mended, { ...retry, seed }, tests);
      if (!attempts[1].end.verdict.tests || attempts.length < 3) continue;
      repaired++;
      expect(
        attempts.flatMap(({ steps }) => steps.flatMap(({ stops }) => stops)).every(({ progress = 0 }) => progress <= 1),
      ).toBe(true);
      expect(attempts.at(-1).end.verdict.output).toContain('2 * y');
    }
    expect(repaired).toBeGreaterThan(0);
  });

  test.each([
    ['text', { tokenIds: [2], text: ' (' }],
    ['a token', { tokenIds: [2, 3], forced: true }],
  ])('keeps %s that was forced into a branch, though that makes it invalid', async (_, given) => {
    const ways = { 'def| (|\n': 1, [`${head}| y|\n`]: 50 };
    const run = await writePython(ways, { max_rewinds: 4, repair: true }, undefined, { attempt: 1, ...given });
    expect(run.attempts.length).toBeGreaterThan(2);
    for (const output of outputs(run)) expect(output).toMatch(/^def \(/);
  });
});

test('the reference and greedy presets use none of these', () => {
  for (const preset of [PRESETS.reference, PRESETS.greedy]) expect(preset).toMatchObject({ ...OFF, run_tests: false });
});
