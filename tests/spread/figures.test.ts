import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decidingForks, groupsOf, passAtK, sharesOf } from '../../src/app/state/spread/figures.ts';
import { sampleAt } from '../../src/app/state/spread/sample.ts';
import { buildTree } from '../../src/app/ui/tree/tree.ts';
import { PRESETS } from '../../src/tasks/presets.ts';
import { columnOf, sampleWith } from './samples.ts';

const counts = (column) => Object.fromEntries(sharesOf(column).map(({ name, count, of }) => [name, `${count}/${of}`]));

test.each([
  ['text', columnOf(['unchecked', 'unchecked']), {}],
  ['code with no tests', columnOf(['parses', 'invalid']), { valid: '1/2' }],
  ['tests that were not run', columnOf(['parses', 'invalid'], { tests: 't' }), { valid: '1/2' }],
  ['tests', columnOf(['right', 'fails', 'unfinished']), { valid: '2/2', passes: '1/2' }],
  ['tests that no answer reached', columnOf(['invalid', 'invalid'], { tests: 't' }), { valid: '0/2', passes: '0/2' }],
  ['a constraint', columnOf(['fits', 'invalid'], { constraint: { regex: 'a' } }), { fits: '1/2' }],
])('the shares for %s', (_, column, checked) => {
  expect(counts(column)).toEqual({ ...checked, loops: '0/2', distinct: '1/2' });
});

test('queries are grouped by result, and held against a gold query only if there is one', () => {
  const column = columnOf([
    { output: 'c', mark: 'invalid' },
    { output: 'a', result: { id: 0, isGold: true } },
    { output: 'b', result: { id: 0, isGold: true } },
    { output: '0' },
    'unfinished',
  ]);
  expect(groupsOf(column).map((group) => group.map(({ seed }) => seed))).toEqual([[1, 2], [0], [3]]);
  expect(counts(column)).toEqual({ valid: '3/4', loops: '0/4', distinct: '3/4' });
  expect(counts({ ...column, gold: 'g' })).toMatchObject({ matches: '2/4' });
  expect(sharesOf(columnOf(['unfinished']))).toEqual([]);
});

test('JSON that fits a schema is grouped without its layout, but with the spaces in its strings', () => {
  const samples = ['{"a":"b\\" c"}', '{\n  "a": "b\\" c"\n}', '{"a":"b\\"c"}'].map((output) => ({
    output,
    mark: 'fits',
  }));
  expect(counts(columnOf(samples, { constraint: { json_schema: true } })).distinct).toBe('2/3');
  expect(counts(columnOf(samples, { constraint: { regex: '[^]*' } })).distinct).toBe('3/3');
});

test('copies of one greedy run have no interval', () => {
  const shares = sharesOf(columnOf(['right', 'right'], { settings: PRESETS.greedy }));
  expect(shares.map(({ interval }) => interval)).toEqual([null, null, null, null]);
});

test('pass@k is the share of the sets of k answers that hold one which passes', () => {
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 1, maxLength: 9 }), fc.nat(), (passes, any) => {
      const k = 1 + (any % passes.length);
      const subsets = Array.from({ length: 2 ** passes.length }, (_, bits) =>
        passes.filter((_, at) => bits & (1 << at)),
      );
      const ofSize = subsets.filter(({ length }) => length === k);
      const expected = ofSize.filter((subset) => subset.includes(true)).length / ofSize.length;
      expect(passAtK(passes.filter(Boolean).length, passes.length, k)).toBeCloseTo(expected, 12);
    }),
    { seed: 3 },
  );
});

test.each([2, 10, 40, 400])(
  'the interval of Distinct covers its expected value, with %i equally likely answers',
  async (kinds) => {
    const expected = (kinds * (1 - (1 - 1 / kinds) ** 16)) / 16;
    const draws = await fc.sample(fc.array(fc.noBias(fc.nat(kinds - 1)), { minLength: 16, maxLength: 16 }), {
      seed: 4,
      numRuns: 300,
    });
    const intervals = draws.map(
      (drawn) => sharesOf(columnOf(drawn.map((kind) => ({ output: `${kind}` })))).at(-1).interval,
    );
    expect(intervals.filter(([low, high]) => low <= expected && expected <= high).length / 300).toBeGreaterThan(0.93);
  },
);

test.each([
  ['R F', true],
  ['RRF F', true],
  ['FFFR R', true],
  ['RF F', false],
  ['RF RF', false],
  ['F F', false],
  ['R U', false],
  ['RU FU', true],
])('whether a fork into %s decides', (branches, decides) => {
  const marks = { R: 'right', F: 'fails', U: 'unfinished' };
  const root = buildTree(
    branches
      .split(' ')
      .flatMap((branch, id) => [...branch].map((letter) => sampleWith({ ids: [id], mark: marks[letter] }))),
  );
  expect([decidingForks(root, 'tests').has(root), decidingForks(root, null).size]).toEqual([decides, 0]);
});

test('of many deciding forks three are marked, and first the one that parts the most answers', () => {
  const answers = (count, ids, mark) => Array(count).fill(sampleWith({ ids, mark, weight: 1 }));
  const strays = [0, 1, 2, 3, 4].flatMap((at) => answers(1, [...Array(at).fill(0), 1], 'fails'));
  const root = buildTree([
    ...strays,
    ...answers(4, [0, 0, 0, 0, 0, 1], 'fails'),
    ...answers(23, Array(6).fill(0), 'right'),
  ]);
  expect([...decidingForks(root, 'tests')].map(({ to }) => to)).toEqual([5, 4, 3]);
});

test('a replay shows no verdict or result before the last token', () => {
  const sample = sampleWith({ ids: [1, 2], labels: ['a', 'b'], result: { id: 0 } });
  expect(sampleAt(sample, 1)).toEqual(sampleWith({ ids: [1], labels: ['a'], mark: 'unfinished' }));
  expect(sampleAt(sample, 2)).toBe(sample);
});
