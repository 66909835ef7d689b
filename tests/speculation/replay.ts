import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassTimes } from '../../src/decoding/pass-times.ts';
import { Predictor } from '../../src/decoding/predictor.ts';

export const RECORDED_FILE = join(import.meta.dirname, '../model/fixtures/answers.json');

/** `{ phrases, workloads }`: the drafter's phrases, and lists of `{ prompt, answer }` by title, all as token ids. */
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

/**
 * The time that writing these answers takes on a device whose passes cost `curve(rows)`, without reading the prompts.
 * The device is unknown at first, and no answer drafts from an earlier one.
 */
export async function replay(cases, phrases, curve, speculate) {
  let now = 0;
  let cached = 0;
  const model = {
    info: { vocabSize: 1, contextLength: 8192 },
    passLength: 8192,
    reserve() {},
    forget: () => (cached = 0),
    cachedLength: (ids) => Math.min(cached, ids.length - 1),
    async forward(ids, rows) {
      now += curve(rows);
      cached = ids.length;
      return Array.from({ length: rows }, () => new Float32Array(1));
    },
  };
  const predictor = new Predictor(model, phrases, new PassTimes(() => now));
  for (const { prompt, answer } of cases) {
    predictor.forget();
    const seat = predictor.join({ stopped: false });
    for (let written = 0; written < answer.length; written++) {
      for await (const _ of predictor.rowAfter({
        seat,
        sequence: [...prompt, ...answer.slice(0, written)],
        speculate,
      }));
    }
    predictor.leave(seat);
  }
  return now;
}

/** How many times as fast speculation is as none. `makeCurve` is called for each side. */
export const gainOf = async (cases, phrases, makeCurve) =>
  (await replay(cases, phrases, makeCurve(), false)) / (await replay(cases, phrases, makeCurve(), true));
