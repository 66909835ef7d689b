import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CURVES, gainOf, recorded } from './replay.ts';

const { phrases, workloads } = recorded();

describe.each(Object.entries(CURVES))('when passes cost as on the curve "%s"', (_, curve) => {
  test.each(Object.keys(workloads))('speculation is no slower than none: %s', async (title) => {
    expect(await gainOf(workloads[title], phrases, () => curve)).toBeGreaterThanOrEqual(0.97);
  });
});

test.each([
  ['Completing a function', 2.4],
  ['A function asked for in words', 1.45],
  ['Prose', 1.17],
  ['SQL on the sample', 1.33],
])('on the CPU, "%s" is over %d times as fast with speculation', async (title, least) => {
  expect(await gainOf(workloads[title], phrases, () => CURVES.CPU)).toBeGreaterThan(least);
});

test('a cliff at 4 rows leaves much of the gain on code that repeats its prompt', async () => {
  expect(await gainOf(workloads['Completing a function'], phrases, () => CURVES.Cliff)).toBeGreaterThan(1.6);
});

test('speculation loses under 5% on any rising curve with a cliff, even if no draft can pay and times are noisy', async () => {
  const devices = fc.record({
    perRow: fc.integer({ min: 0, max: 10 }),
    cliffAt: fc.integer({ min: 2, max: 32 }),
    cliff: fc.integer({ min: 0, max: 80 }),
  });
  const property = fc.asyncProperty(devices, async ({ perRow, cliffAt, cliff }) => {
    const makeCurve = () => {
      let passes = 0;
      return (rows) =>
        (10 + perRow * (rows - 1) + (rows >= cliffAt ? cliff : 0)) * (1 + 0.15 * Math.sin(passes++ * 2.4));
    };
    expect(await gainOf(Object.values(workloads).flat(), phrases, makeCurve)).toBeGreaterThanOrEqual(0.95);
  });
  await fc.assert(property, { seed: 1, numRuns: 6, examples: [[{ perRow: 10, cliffAt: 8, cliff: 80 }]] });
});
