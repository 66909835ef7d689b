import * as fc from 'fast-check';
import { Control } from '../../src/decoding/control.ts';
import { Predictor } from '../../src/decoding/predictor.ts';
import { findDivergence, recordingOf } from '../../src/decoding/replay.ts';
import { runRequest } from '../../src/decoding/run.ts';
import { applyEvents } from '../../src/decoding/trace.ts';
import { reconsider as reconsiderFor, searchForDivergence } from '../../src/decoding/what-if.ts';
import { TASKS } from '../../src/tasks/list.ts';
import { PRESETS } from '../../src/tasks/presets.ts';
import { resolveSettings } from '../../src/tasks/settings.ts';
import { textTask } from '../../src/tasks/text/task.ts';

export const EOS = 0;
export const PROMPT = [1, 1, 1];

/** A model whose logits after an answer are `rowFor(answer)`. It records the new tokens of each pass. */
export function scriptedModel(vocabSize, rowFor, { passLength = 64, ...info } = {}) {
  let cached = [];
  const model = {
    info: {
      name: 'scripted',
      backend: 'none',
      weights: 'none',
      vocabSize,
      contextLength: 1000,
      eosIds: [EOS],
      padId: null,
      ...info,
    },
    passLength,
    passes: [],
    reserve() {},
    forget() {
      cached = [];
    },
    cachedLength: (ids) => [...ids, -1].findIndex((id, index) => id !== cached[index]),
    async forward(ids, rows) {
      model.passes.push(ids.slice(Math.min(model.cachedLength(ids), ids.length - rows)));
      cached = [...ids];
      return Array.from({ length: rows }, (_, row) =>
        Float32Array.from(rowFor(ids.slice(PROMPT.length, ids.length - rows + row + 1))),
      );
    },
  };
  return model;
}

/** Token `id` is the text `pieces[id]`. Every chat prompt is `PROMPT`; other text is split at `|`. */
export function scriptedTokenizer(pieces) {
  const encodeContinuation = (text) =>
    text
      .split('|')
      .map((piece) => pieces.indexOf(piece))
      .filter((id) => id >= 0);
  return {
    chat: () => '<prompt>',
    encode: (text) => (text.startsWith('<prompt>') ? PROMPT : encodeContinuation(text)),
    encodeContinuation,
    isControl: () => false,
    splitControlTokens: (text) => [text],
    label: (id) => pieces[id],
    textStream: () => (id) => pieces[id],
  };
}

/** A model that is sure of `script()`, a list of texts with null for end-of-sequence, at any temperature. */
export function reciter(texts, script = () => texts, limits = {}) {
  const pieces = [null, '<prompt>', ...new Set(texts.filter((text) => text !== null))];
  const rowFor = (answer) => pieces.map((piece) => (piece === (script()[answer.length] ?? null) ? 50 : 0));
  return setupOf(scriptedModel(pieces.length, rowFor, limits), pieces);
}

/** A model that writes one of these answers, whose tokens are parted by `|`, in proportion to their weights. */
export function modelOf(answers) {
  const paths = Object.entries(answers).map(([answer, weight]) => ({ path: [...answer.split('|'), null], weight }));
  const pieces = [null, '<prompt>', ...new Set(paths.flatMap(({ path }) => path.slice(0, -1)))];
  const rowFor = (ids) => {
    const open = paths.filter(({ path }) => ids.every((id, at) => path[at] === pieces[id]));
    const weightOf = (piece) => open.reduce((sum, { path, weight }) => sum + (path[ids.length] === piece) * weight, 0);
    return pieces.map((piece) => Math.log(open.length > 0 ? weightOf(piece) : Number(piece === null)));
  };
  return setupOf(scriptedModel(pieces.length, rowFor), pieces);
}

/** A model with a long tail of unlikely tokens, whose leaders follow from the last two tokens, so that it repeats itself. */
export function babbler(modelSeed, vocabSize = 300) {
  const noise = (a, b) => (((Math.sin(a * 12.9898 + b * 78.233 + modelSeed) * 43758.5453) % 1) + 1.0001) % 1 || 0.5;
  const rowFor = (answer) => {
    const context = (answer.at(-1) ?? 7) * 3 + ((answer.at(-2) ?? 0) % 2);
    return Array.from({ length: vocabSize }, (_, id) => {
      const gumbel = -Math.log(-Math.log(noise(context, id)));
      return id === EOS ? -3 : 1.6 * gumbel - 2.2 * Math.log(1 + id) + 6 + 0.3 * noise(answer.length, id);
    });
  };
  const pieces = Array.from({ length: vocabSize }, (_, id) => `${id} `);
  return { ...setupOf(scriptedModel(vocabSize, rowFor), pieces), rowFor };
}

/** A scripted pass takes no time, so drafts go by a fixed curve. */
const FIXED_TIMES = { cost: (rows) => 8 + rows, isInDoubt: () => false, time: (_, pass) => pass() };

export function setupOf(model, pieces) {
  const tokenizer = scriptedTokenizer(pieces);
  return { model, tokenizer, predictor: new Predictor(model, [], FIXED_TIMES) };
}

export const settingsWith = (changes, base = PRESETS.recommended) => resolveSettings(base, changes);

/** Runs a request to its end and returns the trace. */
export async function decode(
  setup,
  changes = {},
  { task = textTask('?'), taskName = 'text', branch, control = new Control(), onEvent } = {},
) {
  const request = { task: taskName, prompt: '?', settings: settingsWith(changes), branch };
  let run = null;
  for await (const event of runRequest(request, { ...setup, task, control })) {
    run = applyEvents(run, [event]);
    onEvent?.(event, run);
  }
  return run;
}

export const reconsider = (run, ...rest) => reconsiderFor(run, ...rest, TASKS[run.request.task]);

/** Where `settings` leave an attempt, judged from its trace alone. */
export function estimateDivergence(run, attempt, settings) {
  const search = searchForDivergence(run, attempt, settings, TASKS[run.request.task]);
  let result = search.next();
  while (!result.done) result = search.next();
  return result.value;
}

/** Asks the model where `settings` leave the first attempt of `run`. */
export async function divergenceOf(setup, run, settings) {
  const job = { ...setup, task: textTask('?') };
  const search = findDivergence(recordingOf(run, run.attempts[0]), { ...run.request, settings }, job);
  let result = await search.next();
  while (!result.done) result = await search.next();
  return result.value;
}

export const idsOf = (run, attempt = 0) => run.attempts[attempt].steps.map(({ id }) => id);

const hundredths = (min, max) => fc.integer({ min: min * 100, max: max * 100 }).map((value) => value / 100);

/** Any mix of the settings that bear on a babbler's tokens. */
export const someSettings = fc
  .record(
    {
      temperature: fc.oneof(fc.constant(0), hundredths(0.05, 1.5)),
      top_k: fc.integer({ min: 0, max: 100 }),
      top_p: hundredths(0, 1),
      min_p: hundredths(0, 0.3),
      seed: fc.nat(1000),
      presence_penalty: hundredths(-2, 2),
      frequency_penalty: hundredths(-0.5, 2),
      repetition_penalty: hundredths(0.5, 2),
      dllm_length_penalty: hundredths(0, 20),
      dllm_think_end_bias: hundredths(0, 20),
      dllm_think_end_token_id: fc.integer({ min: 2, max: 299 }),
      stop_token_ids: fc.array(fc.integer({ min: 2, max: 299 }), { maxLength: 2 }),
      stop_strings: fc.array(fc.constantFrom('3 4', '5 2 ', '11'), { maxLength: 2 }),
      max_new_tokens: fc.integer({ min: 10, max: 50 }),
    },
    { requiredKeys: [] },
  )
  .map((changes) => ({ ...changes }));

export const BABBLER_BASE = {
  max_new_tokens: 40,
  dllm_length_penalty_start: 10,
  dllm_length_penalty_window: 30,
  dllm_think_end_start: 5,
  dllm_think_end_window: 20,
  dllm_think_end_token_id: 150,
};
