import { expect, test } from 'vitest';
import { checkSeeds, sample } from '../../src/core/sampling.ts';

test.each([0, 65, 1.5, '4', Number.NaN, undefined])('a count of %s is refused', (count) => {
  expect(() => checkSeeds(0, count)).toThrow(/^count is .*, but must be a whole number from 1 to 64\.$/);
});

test('the last seed must be in range', () => {
  expect(() => checkSeeds(2 ** 32 - 4, 4)).not.toThrow();
  expect(() => checkSeeds(2 ** 32 - 4, 5)).toThrow('5 seeds from 4294967292 end at 4294967296');
});

test('all runs start at once, seed by seed, and a failure stops the others before it is thrown', async () => {
  const [started, ended] = [[], []];
  const core = {
    async generate(_, { prompt, settings: { seed } }, { signal }) {
      started.push(prompt + seed);
      if (started.length === 4) throw new Error('No room.');
      await new Promise((resolve) => signal.addEventListener('abort', () => setTimeout(resolve)));
      return prompt + seed;
    },
  };
  const requests = ['a', 'b'].map((prompt) => ({ prompt, settings: { seed: 7 } }));
  await expect(sample(core, null, requests, 2, { onEnd: (run) => ended.push(run) })).rejects.toThrow('No room.');
  expect([started, ended]).toEqual([
    ['a7', 'b7', 'a8', 'b8'],
    ['a7', 'b7', 'a8'],
  ]);
});
