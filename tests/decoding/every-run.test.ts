import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { closeBrokenRun } from '../../src/app/state/broken-run.ts';
import { Control } from '../../src/decoding/control.ts';
import { Predictor } from '../../src/decoding/predictor.ts';
import { runRequest } from '../../src/decoding/run.ts';
import { applyEvents } from '../../src/decoding/trace.ts';
import { readRunFile, writeRunFile } from '../../src/formats/run-file.ts';
import { createTask } from '../../src/tasks/list.ts';
import { resolveSettings } from '../../src/tasks/settings.ts';
import { filesIn } from '../model/files.ts';
import { loadInNode } from '../model/node-model.ts';
import { check } from '../python/node-check.ts';
import { open } from '../sql/open.ts';
import { settingsWith, someSettings } from './scripted.ts';

const ROOT = join(import.meta.dirname, '../..');
const { model, tokenizer } = await loadInNode(await filesIn(join(ROOT, 'models/pocket')), 'int8', 1);
const { referee } = await open(readFileSync(join(ROOT, 'public/bakery.sqlite')));

/** About one answer in four passes, so that every kind of retry is reached. */
const runPython = async (code) => [
  { source: 'assert f()', status: code.length % 4 ? 'failed' : 'passed', output: '', detail: '' },
];

const PROMPTS = { python: 'Write a function that adds two numbers.', sql: 'How many products are there?', text: 'Hi' };
const extreme = fc.constantFrom(1e-300, 1e-40, 3e38);
const techniques = fc.record(
  {
    mode: fc.constantFrom('token', 'token', 'block'),
    block_size: fc.integer({ min: 1, max: 64 }),
    threshold: fc.constantFrom(0, 0.5, 0.95),
    num_beams: fc.constantFrom(1, 2, 3),
    thinking: fc.boolean(),
    function_stop: fc.constantFrom('ended', 'periodic', 'off'),
    checks: fc.constantFrom('strict', 'reference'),
    repair: fc.boolean(),
    sql_guidance: fc.boolean(),
    max_retries: fc.integer({ min: 1, max: 4 }),
    retry2_temperature: fc.constantFrom(0, 1.5),
    votes: fc.integer({ min: 1, max: 3 }),
    vote_temperature: fc.oneof(extreme, fc.constant(1e308)),
    dllm_length_penalty: extreme,
    dllm_length_penalty_start: fc.nat(20),
    dllm_think_end_start: fc.nat(20),
    dllm_think_end_window: fc.integer({ min: 1, max: 9 }),
  },
  { requiredKeys: [] },
);
const branches = fc.record(
  {
    attempt: fc.integer({ min: 1, max: 3 }),
    tokenIds: fc.array(fc.integer({ min: 20, max: 299 }), { maxLength: 4 }),
    text: fc.constantFrom(' (', 'é'),
  },
  { requiredKeys: ['attempt', 'tokenIds'] },
);

test('every run that the loop can make, whole, stopped or broken off, saves and reopens as it was', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(
    fc.constantFrom(...Object.keys(PROMPTS)),
    fc.tuple(someSettings, techniques),
    fc.option(branches, { freq: 2, nil: undefined }),
    fc.record({ stopAt: fc.nat(400), breakAt: fc.nat(60) }),
    async (name, changes, branch, { stopAt, breakAt }) => {
      const base = settingsWith({ max_new_tokens: 30, max_rewinds: 2, test_rewinds: 2 });
      const all = Object.assign({}, ...changes);
      if (all.mode === 'block') delete all.num_beams;
      const settings = resolveSettings(base, all, undefined, model.info.thinkEndId);
      const request = { task: name, prompt: PROMPTS[name], tests: 'assert f()', settings, ...(branch && { branch }) };
      const task = await createTask(request, { checkPython: check, runPython, referee });
      const control = new Control();
      const runs = [];
      for await (const event of runRequest(request, { predictor: new Predictor(model), tokenizer, task, control })) {
        if (runs.push(applyEvents(runs.at(-1), [event])) === stopAt) control.stop();
      }
      const early = runs[breakAt];
      const broken = early?.attempts.length && !early.outcome ? [closeBrokenRun(early, 'Lost')] : [];
      for (const run of [runs.at(-1), ...broken]) {
        const { attempts, outcome, request } = await readRunFile(await writeRunFile(run), 'It');
        expect(JSON.parse(JSON.stringify({ attempts, outcome, request }))).toEqual(
          JSON.parse(JSON.stringify({ attempts: run.attempts, outcome: run.outcome, request: run.request })),
        );
        for (const { rewind, previews, rounds, ballot, end } of attempts) {
          for (const kind of [
            end.stopReason,
            rewind && 'rewind',
            previews && 'block',
            rounds && 'beams',
            ballot && 'vote',
          ])
            seen.add(kind);
        }
      }
    },
  );
  await fc.assert(property, { seed: 13, numRuns: Number(process.env.RUNS ?? 80) });
  expect([...seen]).toEqual(expect.arrayContaining(['rewind', 'block', 'beams', 'vote', 'user', 'failure', 'budget']));
}, 600_000);
