/** Measures the tab's resident memory over 100 runs of new prompts, with the model loaded on the CPU. */
import { openArena } from './arena.ts';
import { openDecodescope } from './contenders.ts';
import { figure, printTable } from './report.ts';

const [model = 'HuggingFaceTB/SmolLM2-360M-Instruct'] = process.argv.slice(2);
const VERBS = ['sorts', 'reverses', 'sums', 'counts', 'prints', 'doubles', 'filters', 'joins', 'shuffles', 'averages'];
const THINGS = ['words', 'prices', 'dates', 'lines', 'digits', 'names', 'scores', 'files', 'rows', 'keys'];

const arena = await openArena({ peerFiles: '', headless: true });
try {
  const ours = await openDecodescope(arena, { model, backend: 'wasm' });
  const row = { Loaded: figure(ours.megabytes()) };
  for (let run = 1; run <= 100; run++) {
    const prompt = `Write a function that ${VERBS[run % 10]} a list of ${THINGS[Math.floor(run / 10) % 10]}.`;
    await ours.time({ task: 'python', prompt, settings: { max_new_tokens: 64 } });
    if (run === 10 || run % 20 === 0) row[`${run} runs`] = figure(ours.megabytes());
  }
  printTable(`${model}: the tab's memory, in MB`, [row]);
} finally {
  await arena.close();
}
