import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Drafter, likeliest } from '../../src/decoding/drafter.ts';
import { encodePhrases } from '../../src/decoding/drafts/encode-phrases.ts';
import { Evidence } from '../../src/decoding/drafts/evidence.ts';
import { BOUNDARY, NgramIndex } from '../../src/decoding/drafts/ngram-index.ts';
import { leadersOf, REMEMBERED_KEYS, RecycledRows } from '../../src/decoding/drafts/recycled-rows.ts';
import { chancesOf } from '../../src/decoding/drafts/scorer.ts';
import weights from '../../src/decoding/drafts/weights.json' with { type: 'json' };
import { examplesOf, fit } from './fit.ts';
import { recorded } from './replay.ts';

const { phrases, workloads } = recorded();
const tokens = (minLength = 0) => fc.array(fc.nat(4), { minLength, maxLength: 40, size: 'max' });
const total = (values) => [...values].reduce((a, b) => a + b, 0);
const rowLedBy = (id) => Float32Array.from({ length: 100 }, (_, other) => (other === id ? 10 : 0));

async function draftOf(drafter, sequence, length, guesser) {
  const draft = [];
  for await (const guess of drafter.guesses(sequence, guesser)) if (draft.push(guess) === length) break;
  return draft;
}
const idsOf = async (...args) => (await draftOf(...args)).map(({ id }) => id);

describe('the index of n-grams', () => {
  test('finds the longest match before each token, as a scan does, whatever was asked before', () => {
    const property = fc.property(tokens(), fc.array(tokens()), fc.nat(1), (text, endings, gap) => {
      const index = new NgramIndex(text, 5, gap);
      for (const ending of endings) {
        const lengths = [0, 0, 0, 0, 0];
        for (const [at, id] of text.entries()) {
          const most = Math.min(5, at - gap, ending.length - gap);
          let length = 0;
          while (length < most && text[at - gap - length - 1] === ending.at(-gap - length - 1)) length++;
          lengths[id] = Math.max(lengths[id], length);
        }
        const found = index.after(ending);
        const ratings = lengths.map((_, id) => found.rate(id));
        expect(ratings.map(({ length }) => length)).toEqual(lengths);
        expect(total(ratings.map(({ chance }) => chance)) + found.unexplained).toBeCloseTo(1);
      }
    });
    fc.assert(property, { seed: 1 });
  });

  test('does not read on from one text into the next', () => {
    expect(new NgramIndex([1, 2, BOUNDARY, 3], 5).after([1, 2]).proposed).toEqual([]);
  });
});

describe('recycled rows', () => {
  test('keep the eight highest finite logits, in order, with shares that add up to 1', () => {
    const logit = fc.oneof(fc.integer({ min: -9, max: 9 }), fc.constantFrom(Number.NaN, Infinity, -Infinity));
    const property = fc.property(fc.array(logit, { maxLength: 60, size: 'max' }), (logits) => {
      const finite = [...logits.keys()].filter((id) => Number.isFinite(logits[id]));
      const leaders = leadersOf(Float32Array.from(logits));
      expect([...leaders.keys()]).toEqual(finite.sort((a, b) => logits[b] - logits[a]).slice(0, 8));
      expect(total(leaders.values())).toBeCloseTo(Math.min(finite.length, 1));
    });
    fc.assert(property, { seed: 1 });
  });

  test('are dropped oldest first', () => {
    const rows = new RecycledRows();
    const isKnown = (id) => rows.after([id, id, id]).some(({ size }) => size > 0);
    for (let id = 0; id <= REMEMBERED_KEYS / 3; id++) rows.add([id, id, id], new Map([[1, 1]]));
    expect([0, 1, REMEMBERED_KEYS / 3].map(isKnown)).toEqual([false, true, true]);
  });
});

describe('the drafter', () => {
  test('copies a long match with confidence, from the sequence or an earlier answer', async () => {
    const text = Array.from({ length: 30 }, (_, index) => 30_000 + index);
    const taught = new Drafter(phrases);
    taught.learn(text, 0);
    for (const draft of [
      await draftOf(new Drafter(phrases), [...text, ...text.slice(0, 20)], 5),
      await draftOf(taught, text.slice(0, 20), 5),
    ]) {
      expect(draft.map(({ id }) => id)).toEqual(text.slice(20, 25));
      expect(Math.min(...draft.map(({ chance }) => chance))).toBeGreaterThan(0.7);
    }
  });

  test('guesses what followed a rejected guess, both after its replacement and when that token does come', async () => {
    const drafter = new Drafter([]);
    drafter.observe([11, 12, 13], [20], [rowLedBy(21), rowLedBy(50)]);
    expect(await idsOf(drafter, [11, 12, 13, 21], 1)).toEqual([50]);
    expect(await idsOf(drafter, [31, 32, 20], 1)).toEqual([50]);
  });

  test('waits for its phrases', async () => {
    const drafter = new Drafter(new Promise((resolve) => setTimeout(resolve, 5, [1, 2, 3, 4])));
    expect(await idsOf(drafter, [1, 2], 2)).toEqual([3, 4]);
  });

  test('gives chances that add up to at most 1, and drafts as a new one after `forget`', async () => {
    const property = fc.asyncProperty(tokens(), tokens(1), tokens(), tokens(1), async (text, seen, draft, sequence) => {
      const drafter = new Drafter(text);
      drafter.learn(seen, 0);
      drafter.observe(seen, draft, [0, ...draft].map(rowLedBy));
      await draftOf(drafter, sequence, 4, (before, chances) => {
        expect(total(chances.values())).toBeLessThanOrEqual(1);
        return likeliest(before, chances);
      });
      drafter.forget();
      expect(await draftOf(drafter, sequence, 4)).toEqual(await draftOf(new Drafter(text), sequence, 4));
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe('the weights', () => {
  const passesOf = ({ prompt, leaders }) =>
    leaders.map((row, at) => ({ length: prompt.length + at, draft: [], rows: [new Map(row)] }));
  const examplesIn = (cases) =>
    examplesOf(
      cases.map((one) => ({ ...one, passes: passesOf(one) })),
      phrases,
    );
  /** The mean chance that the best guess is given, and how often it is right. */
  function judge(examples, fitted) {
    const guesses = examples.map((example) => {
      const chances = chancesOf(example, fitted);
      const chance = Math.max(...chances);
      return { chance, right: chances[example.right] === chance ? 1 : 0 };
    });
    return ['chance', 'right'].map((key) => total(guesses.map((guess) => guess[key])) / guesses.length);
  }

  test('have a row for each input', () => {
    const { situation, features } = new Evidence().about([1, 2, 1])([]);
    expect([weights.situation.length, weights.features.length]).toEqual([situation.length, features[0].length]);
  });

  test.each(Object.keys(workloads))('give chances near the share of right guesses: %s', (title) => {
    const [chance, right] = judge(examplesIn(workloads[title]), weights);
    expect(Math.abs(chance - right)).toBeLessThan(0.08);
  });

  test('can be fitted again, and then guess other answers nearly as well', () => {
    const cases = Object.values(workloads).flat();
    const [even, odd] = [0, 1].map((half) => examplesIn(cases.filter((_, index) => index % 2 === half)));
    expect(judge(odd, fit(even, 10))[1]).toBeGreaterThan(0.9 * judge(odd, weights)[1]);
  });
});

describe('the phrases', () => {
  const text = readFileSync('src/decoding/drafts/phrases.txt', 'utf8');

  test('are tokenised in short slices, each in a task of its own', async () => {
    const slices = [];
    let tasks = 0;
    const tokenizer = { encodeContinuation: (slice) => [slices.push(slice), tasks] };
    const ids = await encodePhrases(text, tokenizer, async () => void tasks++);
    expect(slices.join('')).toBe(text);
    expect(Math.max(...slices.map(({ length }) => length))).toBeLessThan(6000);
    expect(ids).toEqual(slices.flatMap((_, index) => [index + 1, index + 1]));
  });

  test('are left out if the tokenizer cannot spell them', async () => {
    const encodeContinuation = () => {
      throw new Error('Unknown token');
    };
    expect(await encodePhrases(text, { encodeContinuation }, async () => {})).toEqual([]);
  });
});
