import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AnswerReader } from '../../src/decoding/answer-reader.ts';
import { Control } from '../../src/decoding/control.ts';
import { fitToModel } from '../../src/decoding/fit.ts';
import { hasFired } from '../../src/decoding/stops/rules.ts';
import { readRunFile, writeRunFile } from '../../src/formats/run-file.ts';
import { createPythonTask } from '../../src/tasks/python/task.ts';
import { isIdle } from '../../src/tasks/settings.ts';
import { createSqlTask } from '../../src/tasks/sql/task.ts';
import { textTask } from '../../src/tasks/text/task.ts';
import { check } from '../python/node-check.ts';
import { databaseFrom, TRAVEL } from '../sql/databases.ts';
import { open } from '../sql/open.ts';
import {
  BABBLER_BASE,
  babbler,
  decode,
  divergenceOf,
  EOS,
  estimateDivergence,
  idsOf,
  modelOf,
  reconsider,
  scriptedModel,
  settingsWith,
  setupOf,
  someSettings,
} from './scripted.ts';

/** Greedy decoding takes "a", which splits three ways, so "b x" is the likeliest answer. */
const TRAP = { 'a|x': 2.1, 'a|y': 2, 'a|z': 1.9, 'b|x': 4 };
const outputs = (run) => run.attempts.map(({ end }) => end.verdict.output);
const candidatesOf = (run) => run.attempts[0].rounds.flatMap(({ candidates }) => candidates);

test('finds the answer that greedy decoding misses, and credits the token to the beam', async () => {
  expect(outputs(await decode(modelOf(TRAP)))).toEqual(['ax']);
  const run = await decode(modelOf(TRAP), { num_beams: 2 });
  const [{ steps, rounds }] = run.attempts;
  expect(outputs(run)).toEqual(['bx']);
  expect(steps.map(({ changedBy }) => changedBy)).toEqual(['beam', null, null]);
  expect(run.labels[steps[0].insteadOf]).toBe('a');
  expect(rounds.map(({ candidates }) => candidates.map(({ id, fate }) => `${run.labels[id]} ${fate}`))).toEqual([
    ['a kept', 'b kept'],
    ['x kept', 'x kept', 'y pruned', 'z pruned'],
    ['null finished', 'null finished'],
  ]);
  expect(rounds[2].candidates[0].finalScore).toBeCloseTo(Math.log(0.4) / 3, 5);
});

test('with a beam for every answer, it agrees with exhaustive search', async () => {
  // Two tokens and the end make 15 answers of up to three tokens.
  const rows = fc.array(fc.array(fc.integer({ min: -3000, max: 3000 }), { minLength: 3, maxLength: 3 }), {
    minLength: 7,
    maxLength: 7,
  });
  const property = fc.asyncProperty(rows, fc.constantFrom(-1, 0, 0.5, 1, 3), async (rows, length_penalty) => {
    const rowFor = (ids) => rows[ids.reduce((node, id) => 2 * node + id, 0)].map((logit) => logit / 1000);
    const scoreOf = (ids) => {
      const logProbs = ids.map((id, at) => {
        const row = rowFor(ids.slice(0, at));
        return row[id] - Math.log(row.reduce((sum, logit) => sum + Math.exp(logit), 0));
      });
      return logProbs.reduce((a, b) => a + b) / ids.length ** length_penalty;
    };
    const answersFrom = (ids) =>
      ids.at(-1) === EOS || ids.length === 3 ? [ids] : [0, 1, 2].flatMap((id) => answersFrom([...ids, id]));
    const setup = setupOf(scriptedModel(3, rowFor), [null, 'a', 'b']);
    const run = await decode(setup, { num_beams: 16, length_penalty, max_new_tokens: 3 });
    expect(scoreOf(idsOf(run))).toBeCloseTo(Math.max(...answersFrom([]).map(scoreOf)), 4);
  });
  await fc.assert(property, { seed: 18, numRuns: 100 });
});

test('under any settings, the steps are the best finished beam, and sampling changes nothing', async () => {
  const searches = fc.record({
    num_beams: fc.integer({ min: 2, max: 5 }),
    length_penalty: fc.constantFrom(0, 1, 2),
    engine: fc.constantFrom('clover', 'transformers', 'llama.cpp'),
    xtc_probability: fc.constantFrom(0, 1),
  });
  const property = fc.asyncProperty(fc.nat(99), someSettings, searches, async (model, changes, search) => {
    const settings = { ...BABBLER_BASE, ...changes, ...search };
    const run = await decode(babbler(model), settings);
    const [{ rounds, steps, end }] = run.attempts;
    const finished = rounds.flatMap(({ candidates }, round) =>
      candidates.filter(({ fate }) => fate === 'finished').map((beam) => ({ beam, round })),
    );
    let { beam, round } = finished.toSorted((a, b) => b.beam.finalScore - a.beam.finalScore)[0];
    expect(end.stopReason).toBe(beam.stopReason);
    const ids = [];
    for (; beam; beam = rounds[--round]?.candidates[beam.parent]) ids.unshift(beam.id);
    expect(idsOf(run)).toEqual(ids);
    for (const { candidates } of rounds) {
      expect(candidates.filter(({ fate }) => fate === 'kept').length).toBeLessThanOrEqual(search.num_beams);
      expect(candidates).toEqual(candidates.toSorted((a, b) => b.score - a.score));
    }
    expect(steps.filter(({ changedBy, draw }) => ['user', 'sampling'].includes(changedBy) || draw)).toEqual([]);

    const unsampled = { ...settings, temperature: 0, top_k: 0, top_p: 1, min_p: 0, xtc_probability: 0, seed: 1 };
    expect(idsOf(await decode(babbler(model), unsampled))).toEqual(ids);
    expect(estimateDivergence(run, run.attempts[0], settingsWith(unsampled))).toBeNull();
  });
  await fc.assert(property, { seed: 18, numRuns: 15 });
});

describe('stop rules', () => {
  test('a stop string finishes a beam, and the length penalty decides whether it wins', async () => {
    const answers = { 'a|.|never': 6, 'b|c|d|e|f|.': 4 };
    const settings = { num_beams: 2, stop_strings: ['.'] };
    expect(outputs(await decode(modelOf(answers), { ...settings, length_penalty: 0 }))).toEqual(['a']);
    const run = await decode(modelOf(answers), settings);
    expect(outputs(run)).toEqual(['bcdef']);
    expect(candidatesOf(run).flatMap(({ stopReason }) => stopReason ?? [])).toEqual(['stop_string', 'stop_string']);
  });

  test('a reader that starts in mid-answer stops Python where one from the start does', async () => {
    const lines = [
      ...['def f(x):\n', '    return g(x)\n', '    y = """\n', '"""\n', '\n', 'def g(x):\n', 'import os\n', 'N = 3\n'],
      ...['# Example usage\n', 'print(f(1))\n', 'f(2)\n', 'x = f(3)\n', 'This adds one.\n', '```\n', '    pass\n'],
    ];
    const settings = settingsWith({});
    const task = await createPythonTask({ task: 'python', prompt: 'Write f.', settings }, check, async () => []);
    const property = fc.asyncProperty(fc.array(fc.constantFrom(...lines), { maxLength: 8 }), async (rest) => {
      const pieces = [null, ...(lines[0] + rest.join('')).match(/ *\w+|[^\w ]| +/g)];
      const context = { ...setupOf(scriptedModel(pieces.length), pieces), task, settings, promptIds: [] };
      const whole = new AnswerReader(context);
      const before = [];
      for (let id = 1, stop; id < pieces.length && !stop; before.push(id++)) {
        const fork = new AnswerReader(context, undefined, before);
        stop = (await whole.read({ id, candidates: [] })).stops.find(hasFired);
        expect((await fork.read({ id, candidates: [] })).stops.find(hasFired)?.rule).toBe(stop?.rule);
        fork.dispose();
      }
      whole.dispose();
    });
    await fc.assert(property, { seed: 18, numRuns: 200 });
  });

  test('every watcher that a search starts is disposed of, also when it is stopped', async () => {
    for (const stopAt of [3, 99]) {
      const watchers = [];
      const watch = () => {
        const watcher = { read: () => ({ stops: [] }), dispose: () => watcher.disposals++, disposals: 0 };
        watchers.push(watcher);
        return watcher;
      };
      const control = new Control();
      const onEvent = ({ round }) => round?.index === stopAt && control.stop();
      const options = { task: { ...textTask('?'), watch }, control, onEvent };
      await decode(babbler(1), { num_beams: 4, max_new_tokens: 12 }, options);
      expect(watchers.length).toBeGreaterThan(4);
      expect(watchers.filter(({ disposals }) => disposals !== 1)).toEqual([]);
    }
  });
});

describe('SQL', async () => {
  const { referee } = await open(databaseFrom(TRAVEL));
  const answers = { 'SELECT| name| FROM| towns': 6, 'SELECT| name| FROM| t': 3, 'SELECT| name| FROM| v': 1 };
  const writeSql = (changes) => {
    const settings = settingsWith({ num_beams: 2, sql_guidance: false, max_rewinds: 0, ...changes });
    const task = createSqlTask({ task: 'sql', prompt: '?', settings }, referee);
    return decode(modelOf(answers), settings, { task, taskName: 'sql' });
  };

  test('a vetoed token is no candidate, and its step shows the veto', async () => {
    const run = await writeSql({ sql_guidance: true });
    expect(outputs(run)).toEqual(['SELECT name FROM t']);
    expect(candidatesOf(run).map(({ id }) => run.labels[id])).not.toContain(' towns');
    expect(run.attempts[0].steps[3].changedBy).toBe('veto');
  });

  test('a rewind searches again from its token', async () => {
    const run = await writeSql({ max_rewinds: 2 });
    expect(outputs(run)).toEqual(['SELECT name FROM towns', 'SELECT name FROM t']);
    expect(run.attempts[1].rounds[0].index).toBe(3);
  });

  test('the ladder and later votes sample', async () => {
    for (const changes of [{}, { sql_guidance: true, votes: 2 }]) {
      const [first, second] = (await writeSql(changes)).attempts;
      expect(first.rounds).toBeDefined();
      expect(second.rounds).toBeUndefined();
      expect(second.steps[0].draw).not.toBeNull();
    }
  });
});

test('an enforced constraint masks every beam by its own tokens', async () => {
  const setup = modelOf({ ...TRAP, 'b|y': 0.1 });
  const [b, x] = setup.tokenizer.encodeContinuation('b|x');
  const after = async (ids) => ({ bits: Int32Array.of(ids[0] === b ? ~(1 << x) : -1), forced: '' });
  const task = { ...textTask('?'), grammar: { isEnforced: true, unenforced: [], after } };
  const run = await decode(setup, { num_beams: 2 }, { task });
  expect(outputs(run)).toEqual(['ax']);
  expect(run.attempts[0].steps.every(({ pressure }) => pressure)).toBe(true);
});

describe('steering', () => {
  test('Step makes one round, and Stop leaves the leading beam', async () => {
    const control = new Control(true);
    let rounds = 0;
    const onEvent = ({ type }) => (rounds += Number(type === 'round'));
    const finished = decode(modelOf(TRAP), { num_beams: 2 }, { control, onEvent });
    control.step();
    await new Promise((resolve) => setTimeout(resolve, 50));
    expect(rounds).toBe(1);
    control.stop();
    const run = await finished;
    expect(outputs(run)).toEqual(['a']);
    expect(run.attempts[0].end.stopReason).toBe('user');
  });

  test('a token streams as soon as all beams share it', async () => {
    const types = [];
    const onEvent = ({ type }) => ['round', 'step'].includes(type) && types.push(type);
    await decode(modelOf({ 's|a|x': 2, 's|b|x': 1 }), { num_beams: 2 }, { onEvent });
    expect(types.join(' ')).toBe('round step round round round step step step');
  });

  test("a branch searches after its tokens, and keeps the beam's apart from the user's", async () => {
    const setup = modelOf(TRAP);
    const branch = { attempt: 1, tokenIds: setup.tokenizer.encodeContinuation('b') };
    const [forced] = (await decode(setup, { num_beams: 2 }, { branch })).attempts;
    const [kept] = (await decode(setup, { num_beams: 2 }, { branch: { ...branch, beamChosen: [0] } })).attempts;
    expect([forced.steps[0].changedBy, kept.steps[0].changedBy]).toEqual(['user', 'beam']);
    expect(kept.rounds.map(({ index }) => index)).toEqual([1, 2]);
  });
});

describe('what-if', () => {
  test.each([
    [{ num_beams: 2 }, { num_beams: 1 }, 'a'],
    [{ num_beams: 1 }, { num_beams: 2 }, 'b'],
    [{ num_beams: 2 }, { num_beams: 3 }, null],
    [{ num_beams: 2 }, { num_beams: 2, stop_strings: ['a'], length_penalty: 0 }, 'a'],
  ])('from %j to %j asks the model, which searches again', async (before, after, label) => {
    const setup = modelOf(TRAP);
    const run = await decode(setup, before);
    const [attempt] = run.attempts;
    const settings = settingsWith(after);
    expect(estimateDivergence(run, attempt, settings)).toMatchObject({ index: 0, exact: false });
    expect(reconsider(run, attempt, 0, settings).candidates).toBe(attempt.steps[0].candidates);
    const id = label && setup.tokenizer.encodeContinuation(label)[0];
    expect(await divergenceOf(setup, run, settings)).toEqual(label && { index: 0, exact: true, cause: 'token', id });
  });
});

describe('settings', () => {
  test('block mode refuses beams, and a model that needs it switches them off', () => {
    expect(() => settingsWith({ mode: 'block', num_beams: 2 })).toThrow('num_beams is 2, but must be 1 in block mode');
    const fitted = fitToModel(settingsWith({ num_beams: 2 }), { diffusion: { family: 'bd3lm' } });
    expect(fitted).toMatchObject({ mode: 'block', num_beams: 1 });
  });

  test('beams leave sampling idle, unless a retry samples', () => {
    const idle = (changes) =>
      ['temperature', 'top_k', 'seed', 'length_penalty'].filter((name) =>
        isIdle(name, settingsWith({ temperature: 1, ...changes }), 'python'),
      );
    expect(idle({})).toEqual(['length_penalty']);
    expect(idle({ num_beams: 2 })).toEqual(['temperature']);
    expect(idle({ num_beams: 2, max_retries: 1, engine: 'llama.cpp' })).toEqual(['temperature', 'top_k', 'seed']);
  });
});

test('a run file is refused if a beam has no parent', async () => {
  const run = await decode(babbler(1), { num_beams: 2, max_new_tokens: 4 });
  run.attempts[0].rounds[1].candidates[0].parent = 99;
  await expect(readRunFile(await writeRunFile(run), 'It')).rejects.toThrow('round 2 of attempt 1 does not extend');
});
