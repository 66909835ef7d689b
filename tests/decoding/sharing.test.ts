import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Admission } from '../../src/core/engine/admission.ts';
import { Control } from '../../src/decoding/control.ts';
import { inOrder } from '../../src/decoding/in-order.ts';
import { PassTimes } from '../../src/decoding/pass-times.ts';
import { Predictor } from '../../src/decoding/predictor.ts';
import { SharingCosts } from '../../src/decoding/sharing-costs.ts';
import { CachePool } from '../../src/model/runtime/cache-pool.ts';
import { CpuSession } from '../../src/model/runtime/cpu-session.ts';
import { textTask } from '../../src/tasks/text/task.ts';
import { FIXTURES, filesIn } from '../model/files.ts';
import { loadInNode } from '../model/node-model.ts';
import { BABBLER_BASE, decode, idsOf, scriptedModel, scriptedTokenizer, setupOf, someSettings } from './scripted.ts';

const { model } = await loadInNode(await filesIn(join(FIXTURES, 'llama')), 'int8', 1);
const pieces = Array.from({ length: model.info.vocabSize }, (_, id) => `${id} `);
const SCHEMA = Array.from({ length: 230 }, (_, at) => (at * at) % 330);
const nextTask = () => new Promise(setImmediate);

/** Runs on the tiny checkpoint from empty caches. `passes` has the new tokens of each sequence of each pass. */
function start(spoil = () => {}) {
  const predictor = new Predictor(model, [], new PassTimes(), nextTask);
  predictor.forget();
  const passes = [];
  vi.restoreAllMocks();
  // Times on a busy machine say nothing.
  vi.spyOn(SharingCosts.prototype, 'bestCount').mockImplementation((ready) => ready);
  const { run } = CpuSession.prototype;
  vi.spyOn(CpuSession.prototype, 'run').mockImplementation(async function (slices) {
    spoil(slices, passes.push(slices.map(({ rows }) => rows)));
    return run.call(this, slices);
  });
  const write = (prompt, settings, options) => {
    const tokenizer = { ...scriptedTokenizer(pieces), encode: () => prompt };
    return decode({ predictor, tokenizer }, { max_retries: 1, ...settings }, options);
  };
  return { predictor, passes, write };
}

const endless = (seed, max_new_tokens = 12) => ({
  seed,
  temperature: 1.5,
  max_new_tokens,
  min_new_tokens: max_new_tokens,
  speculation: false,
});
const seeds = (count) => Array.from({ length: count }, (_, seed) => seed);
const widest = (passes) => Math.max(...passes.map(({ length }) => length));

test('runs that share passes get the tokens and the odds that they get alone', async () => {
  const prompt = fc.tuple(fc.constantFrom(3, 40, 230), fc.array(fc.nat(329), { maxLength: 3 }));
  const runs = fc.array(fc.tuple(prompt, someSettings, fc.boolean()), { minLength: 2, maxLength: 20 });
  const choices = (run) => run.attempts[0].steps.map(({ id, candidates }) => [id, candidates]);
  const property = fc.asyncProperty(runs, async (runs) => {
    const jobs = runs.map(([[length, ending], settings, speculation]) => [
      [...SCHEMA.slice(0, length), ...ending],
      { ...BABBLER_BASE, ...settings, max_new_tokens: Math.min(settings.max_new_tokens ?? 25, 25), speculation },
    ]);
    const { write } = start();
    const together = await Promise.all(jobs.map((job) => write(...job)));
    for (const [at, job] of jobs.entries()) expect(choices(together[at])).toEqual(choices(await start().write(...job)));
  });
  await fc.assert(property, { seed: 5, numRuns: 8 });
});

test('a prompt that they share is read once, and a finished sequence gives its place to the next', async () => {
  const { passes, write } = start();
  await Promise.all(seeds(20).map((seed) => write([...SCHEMA, seed], endless(seed, seed < 4 ? 2 : 12))));
  const answerRows = 4 * 1 + 16 * 11;
  expect(passes.flat().reduce((a, b) => a + b)).toBe(SCHEMA.length + 20 + answerRows);
  expect(widest(passes)).toBe(16);
  expect(passes.length).toBeLessThan(24);
});

test('a run keeps its place and its cache while its attempt is judged', async () => {
  const { passes, write } = start();
  const room = vi.spyOn(CachePool.prototype, 'room').mockReturnValue(3);
  const judge = async (output) => {
    for (let tick = 0; tick < 9; tick++) await nextTask();
    return { output, valid: false, completionScore: 0, problem: { message: 'No.' } };
  };
  const prompts = seeds(7).map((seed) => SCHEMA.slice(seed, seed + 40));
  const task = { ...textTask('?'), judge };
  await Promise.all(
    prompts.map((prompt, seed) => write(prompt, { ...endless(seed, 5 + seed), max_retries: 2 }, { task })),
  );
  expect(room).toHaveBeenCalled();
  expect(passes.flat().filter((rows) => rows > 1)).toEqual(Array(7).fill(40));
});

test('a stop ends all sequences within a pass, also those that wait for a place', async () => {
  const controls = seeds(20).map(() => new Control());
  const { passes, write } = start((_, count) => count === 6 && controls.map((control) => control.stop()));
  const runs = await Promise.all(
    controls.map((control, seed) => write([seed], endless(seed, seed ? 50 : 2), { control })),
  );
  expect(passes).toHaveLength(6);
  expect(runs.map(({ attempts }) => attempts[0].end.stopReason)).toEqual(['budget', ...Array(19).fill('user')]);
});

test('a paused run holds up no other', async () => {
  const { write } = start();
  const control = new Control();
  const held = write([1], endless(1), { control, onEvent: ({ type }) => type === 'step' && control.pause() });
  expect(idsOf(await write([2], endless(2)))).toHaveLength(12);
  control.stop();
  expect(idsOf(await held)).toHaveLength(1);
});

test('too little memory means fewer at once, and the same tokens', async () => {
  const all = async ({ write }) =>
    (await Promise.all(seeds(12).map((seed) => write([seed], endless(seed))))).map((run) => idsOf(run));
  const expected = await all(start());
  const tight = start((slices) => {
    if (slices.length > 3) throw new RangeError('no memory');
  });
  expect(await all(tight)).toEqual(expected);
  expect(widest(tight.passes.slice(-30))).toBe(3);
});

test('a sequence that cannot be read fails alone', async () => {
  const { write, passes } = start();
  const outcomes = await Promise.allSettled([[2, 330], [1], [3]].map((prompt) => write(prompt, endless(1))));
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled', 'fulfilled']);
  expect(passes.at(-2)).toHaveLength(2);
});

test('a trap in WebAssembly is not tried again', async () => {
  const trap = new WebAssembly.RuntimeError('unreachable');
  const { write } = start((_, count) => {
    if (count === 3) throw trap;
  });
  const outcomes = await Promise.allSettled(seeds(3).map((seed) => write([seed], endless(seed))));
  expect(outcomes.map(({ reason }) => reason)).toEqual([trap, trap, trap]);
});

test('beams that take turns at one cache get on, however far apart they are', async () => {
  const rowFor = (answer) => (answer.length === 0 ? [-50, -50, 0, -0.1, -50] : [-50, -50, -50, -50, 0]);
  const setup = setupOf(scriptedModel(5, rowFor, { passLength: 2 }), [...'epabc']);
  const control = new Control();
  const onEvent = () => setup.model.passes.length > 500 && control.stop();
  const run = await decode(setup, { num_beams: 2, max_new_tokens: 8, max_retries: 1 }, { control, onEvent });
  expect(idsOf(run)).toEqual([2, ...Array(7).fill(4)]);
});

test('a stop gets in while only a later vote is still being written', async () => {
  const control = new Control();
  const { write, passes } = start((_, count) => count === 20 && setImmediate(() => control.stop()));
  let watchers = 0;
  const watch = (isShort = ++watchers === 2) => ({
    read: (_, length) => ({ stops: isShort && length > 2 ? [{ rule: 'fence', status: 'fired' }] : [] }),
  });
  await write([1], { ...endless(1, 100), votes: 2 }, { control, task: { ...textTask('?'), resultOf() {}, watch } });
  expect(passes).toHaveLength(20);
});

test('the caches of shared passes stay within 384 MiB', async () => {
  // SmolLM2-360M's shapes, with 81,920 bytes a token.
  const architecture = { layers: 32, kvHeads: 5, headSize: 64, contextLength: 8192 };
  const lengths = fc.array(fc.integer({ min: 1, max: 1500 }), { minLength: 2, maxLength: 16 });
  const property = fc.asyncProperty(fc.array(lengths, { minLength: 3, maxLength: 6 }), async (passes) => {
    let held = 0;
    const createCache = async (capacity, isMain) => {
      const bytes = isMain ? 0 : capacity * 81_920;
      held += bytes;
      return { copyFrom() {}, free: () => (held -= bytes) };
    };
    const pool = new CachePool({ sharing: 'ragged', createCache }, architecture);
    for (const lengths of passes) {
      const fitting = lengths.slice(0, pool.room(lengths));
      const slots = await pool.place(
        fitting.map((length, at) => ({ tokenIds: Array(length).fill(at) })),
        [],
      );
      expect(new Set(slots).size).toBe(fitting.length);
      expect(slots.every(({ capacity }, at) => capacity >= fitting[at])).toBe(true);
      expect(held).toBeLessThanOrEqual(384 * 2 ** 20);
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 200 });
  expect(new CachePool({ sharing: 'ragged' }, architecture).room(Array(16).fill(600))).toBe(7);
});

test('the number at once follows what passes have cost', async () => {
  vi.restoreAllMocks();
  let now = 0;
  const costs = new SharingCosts(() => now);
  const cliff = { 1: 11, 3: 20, 5: 89, 16: 89 };
  for (const [count, ms] of [...Object.entries(cliff), ...Object.entries(cliff)]) {
    const sequences = Number(count);
    await costs.time({ sequences, rows: sequences, promptRows: 0, tokens: sequences }, async () => (now += ms));
  }
  expect([5, 16, 9].map((ready) => costs.bestCount(ready))).toEqual([3, 16, 9]);
});

test('generators that run at once give their values in order', async () => {
  const delays = fc.array(fc.array(fc.nat(3), { maxLength: 5 }), { maxLength: 5 });
  const property = fc.asyncProperty(delays, async (delays) => {
    let begun = 0;
    async function* count(waits, index) {
      begun++;
      for (const [step, wait] of waits.entries()) {
        for (let left = wait; left >= 0; left--) await nextTask();
        yield `${index}.${step} of ${begun}`;
      }
      return index;
    }
    const values = [];
    const merged = (async function* () {
      values.push(yield* inOrder(delays.map(count)));
    })();
    for await (const value of merged) values.push(value);
    const expected = delays.flatMap((waits, index) => waits.map((_, step) => `${index}.${step} of ${delays.length}`));
    expect(values).toEqual([...expected, [...delays.keys()]]);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a run that cannot share passes waits for those before it, and those after it wait for it', async () => {
  const admission = new Admission();
  let open = 0;
  const job = async () => {
    open++;
    await nextTask();
    const beside = open;
    await nextTask();
    open--;
    return beside;
  };
  const kinds = [true, true, false, ...Array(17).fill(true)];
  const beside = await Promise.all(kinds.map((canShare) => admission.run(canShare, job)));
  expect([...beside.slice(0, 4), Math.max(...beside)]).toEqual([2, 2, 1, 16, 16]);
});
