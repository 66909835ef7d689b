/** Checks that beam search gives transformers' tokens with SmolLM2-360M in float32. Takes the number of threads. */
import { isDeepStrictEqual } from 'node:util';
import { textTask } from '../../src/tasks/text/task.ts';
import { beamCases, searchBeams } from './beam-cases.ts';
import { loadFromHub } from './real-models.ts';

const loaded = await loadFromHub(
  'HuggingFaceTB/SmolLM2-360M-Instruct',
  'float32',
  Number(process.argv[2]) || undefined,
);
const cases = beamCases('360M');
let same = 0;
for (const { prompt, settings, score, ...expected } of cases) {
  const { score: ours, ...found } = await searchBeams(loaded, settings, textTask(prompt));
  const isSame = isDeepStrictEqual(found, expected);
  same += Number(isSame);
  const figures = `${settings.num_beams} beams, ${found.answerIds.length} tokens, ${found.rounds} rounds`;
  console.log(
    `${isSame ? 'same' : 'DIFFERENT'}: ${figures}, score ${ours.toFixed(5)} (${score.toFixed(5)}): ${prompt}`,
  );
}
console.log(`${same} of ${cases.length} prompts have transformers' tokens and number of rounds.`);
process.exit(same === cases.length ? 0 : 1);
