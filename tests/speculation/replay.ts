import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { leadersOf } from '../../src/decoding/drafts/recycled-rows.ts';
import { PassTimes } from '../../src/decoding/pass-times.ts';
import { Predictor } from '../../src/decoding/predictor.ts';

export const RECORDED_FILE = join(import.meta.dirname, '../model/fixtures/answers.json');

/** `{ phrases, workloads }`: the drafter's phrases, and lists of `{ prompt, answer, leaders }` by title. */
export const recorded = () => JSON.parse(readFileSync(RECORDED_FILE, 'utf8'));

/** Straight lines between times that were measured at some numbers of rows. */
const through = (points) => (rows) => {
  const sizes = Object.keys(points).map(Number);
  const above = sizes.find((size) => size >= rows);
  const below = sizes.findLast((size) => size <= rows);
  return points[below] + ((points[above] - points[below]) * (rows - below)) / (above - below || 1);
};

/** The milliseconds of a pass by its rows. */
export const CURVES = {
  Flat: () => 5,
  CPU: through({ 1: 32, 2: 33, 3: 41, 4: 41, 8: 62, 16: 102, 32: 182 }),
  Cliff: through({ 1: 11, 2: 16, 3: 20, 4: 89, 32: 89 }),
  '100 ms': (rows) => 100 * Math.ceil((10 + 4 * rows) / 100),
};

/** Writes each answer through the real predictor, by a clock that follows `curve`. `rowsOf` stands for the model. */
async function write(cases, phrases, curve, speculate, rowsOf) {
  const total = { ms: 0, passes: 0 };
  let cached = 0;
  let current;
  const model = {
    info: { vocabSize: 1, contextLength: 8192 },
    passLength: 8192,
    reserve() {},
    forget: () => (cached = 0),
    cachedLength: (ids) => Math.min(cached, ids.length - 1),
    async forward(ids, rows) {
      total.ms += curve(rows);
      total.passes++;
      cached = ids.length;
      return rowsOf(ids, rows, current);
    },
  };
  const predictor = new Predictor(model, phrases, new PassTimes(() => total.ms));
  for (current of cases) {
    const { prompt, answer } = current;
    predictor.forget();
    const seat = predictor.join({ stopped: false });
    for (let written = 0; written < answer.length; written++) {
      const sequence = [...prompt, ...answer.slice(0, written)];
      for await (const _ of predictor.rowAfter({ seat, sequence, speculate }));
    }
    predictor.endRun(seat.control);
  }
  return total;
}

/**
 * Adds to each case the `passes` that a real model makes for it on the CPU's curve: the `length` of the sequence, the
 * `draft`, and the leaders of its `rows`.
 */
export async function withPasses(cases, phrases, model) {
  const copies = cases.map((one) => ({ ...one, passes: [] }));
  await write(copies, phrases, CURVES.CPU, true, async (ids, count, { passes }) => {
    model.reserve(ids.length);
    for (let read = model.cachedLength(ids); ids.length - read > model.passLength;) {
      read = Math.min(read + model.passLength, ids.length - count);
      await model.forward(ids.slice(0, read), 0);
    }
    const rows = await model.forward(ids, count);
    const length = ids.length - count + 1;
    passes.push({ length, draft: ids.slice(length), rows: rows.map(leadersOf) });
    return rows;
  });
  return copies;
}

/** The leaders of a case's rows, by the answer's tokens before them. */
function leadersIn({ prompt, answer, leaders = [], passes = [] }) {
  const known = new Map(leaders.map((row, at) => [answer.slice(0, at).join(), new Map(row)]));
  for (const { length, draft, rows } of passes) {
    const written = answer.slice(0, length - prompt.length);
    for (const [index, row] of rows.entries()) known.set([...written, ...draft.slice(0, index)].join(), row);
  }
  return known;
}

/** A case to save. Its `passes` give way to `leaders`: for each token of the answer, the larger shares of its row. */
export function toSave({ prompt, answer, passes }) {
  const known = leadersIn({ prompt, answer, passes });
  const leaders = answer.map((_, at) =>
    [...known.get(answer.slice(0, at).join())].flatMap(([id, share]) =>
      share < 0.03 ? [] : [[id, +share.toFixed(2)]],
    ),
  );
  return { prompt, answer, leaders };
}

function rowOf(leaders = new Map()) {
  const row = new Float32Array(Math.max(-1, ...leaders.keys()) + 1).fill(-Infinity);
  for (const [id, share] of leaders) row[id] = Math.log(share);
  return row;
}

/**
 * The `ms` and `passes` that writing these answers takes on a device whose passes cost `curve(rows)`, without reading
 * the prompts. The device is unknown at first, and no answer drafts from an earlier one. A row after a wrong guess is
 * empty unless it is among the case's `passes`.
 */
export function replay(cases, phrases, curve, speculate) {
  const indexed = cases.map((one) => ({ ...one, known: leadersIn(one) }));
  return write(indexed, phrases, curve, speculate, (ids, count, { prompt, known }) =>
    Array.from({ length: count }, (_, row) =>
      rowOf(known.get(ids.slice(prompt.length, ids.length - count + 1 + row).join())),
    ),
  );
}

/** How many times as fast speculation is as none. `makeCurve` is called for each side. */
export const gainOf = async (cases, phrases, makeCurve) =>
  (await replay(cases, phrases, makeCurve(), false)).ms / (await replay(cases, phrases, makeCurve(), true)).ms;
