import { join } from 'node:path';
import { Predictor } from '../../src/decoding/predictor.ts';
import { readJsonLines } from '../data.ts';
import { decode } from '../decoding/scripted.ts';
import { FIXTURES } from './files.ts';

/** What transformers gave, from make_beam_fixtures.py. */
export const beamCases = (name) => readJsonLines(join(FIXTURES, `beams-${name}.jsonl`));

/** Our search, in the shape of such a case. */
export async function searchBeams({ model, tokenizer }, settings, task) {
  const setup = { predictor: new Predictor(model), tokenizer };
  const run = await decode(setup, { ...settings, engine: 'transformers' }, { task });
  const [{ steps, rounds }] = run.attempts;
  return {
    promptIds: run.promptIds,
    answerIds: steps.map(({ id }) => id),
    score: Math.max(...rounds.flatMap(({ candidates }) => candidates.flatMap(({ finalScore }) => finalScore ?? []))),
    rounds: rounds.length,
  };
}
