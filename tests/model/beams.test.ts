import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptedTokenizer } from '../decoding/scripted.ts';
import { beamCases, searchBeams } from './beam-cases.ts';
import { FIXTURES, filesIn } from './files.ts';
import { loadInNode } from './node-model.ts';

const { model } = await loadInNode(await filesIn(join(FIXTURES, 'llama')), 'float32', 1);
const pieces = Array.from({ length: model.info.vocabSize }, (_, id) => `${id} `);

test.each(beamCases('tiny'))(
  "gives transformers' tokens, score and number of rounds with $settings",
  async ({ settings, score, ...expected }) => {
    const tokenizer = { ...scriptedTokenizer(pieces), encode: () => expected.promptIds };
    const found = await searchBeams({ model, tokenizer }, settings);
    expect(found).toMatchObject(expected);
    expect(found.score / score).toBeCloseTo(1, 4);
  },
);
