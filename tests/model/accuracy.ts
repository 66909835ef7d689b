/** Prints how far the CPU's default weights stray from float32, and fails above 0.02. Takes hub ids as arguments. */
import { join } from 'node:path';
import { readJsonLines, SHARED, sharedLines } from '../data.ts';
import { FIXTURES } from './node-model.ts';
import { chat, loadFromHub, meanDivergence } from './real-models.ts';

const LIMIT = 0.02;
const given = process.argv.slice(2);
const ids = given.length > 0 ? given : ['135M', '360M'].map((size) => `HuggingFaceTB/SmolLM2-${size}-Instruct`);
const solutions = sharedLines('data/humaneval/HumanEval.jsonl').filter((_, index) => index % 16 === 0);
if (!SHARED) console.log('HumanEval is skipped, as DECODESCOPE_SHARED is unset.');

for (const id of ids) {
  const reference = await loadFromHub(id, 'float32');
  const loaded = await loadFromHub(id, 'int8');
  const answers = [];
  for (const { prompt } of readJsonLines(join(FIXTURES, 'greedy.jsonl'))) answers.push(await chat(loaded, prompt, 128));
  const code = solutions.map(({ prompt, canonical_solution }) => {
    const [first, ...answerIds] = loaded.tokenizer.encode(prompt + canonical_solution);
    return { promptIds: [first], answerIds };
  });
  for (const [name, samples] of Object.entries({ 'its own chat answers': answers, 'HumanEval functions': code })) {
    if (samples.length === 0) continue;
    const { mean, tokens } = await meanDivergence(reference, loaded, samples);
    console.log(`${id}: mean KL ${mean.toFixed(4)} over ${tokens} tokens of ${name}`);
    if (!(mean <= LIMIT)) process.exitCode = 1;
  }
}
process.exit();
