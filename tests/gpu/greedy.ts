import { join } from 'node:path';
import { Predictor } from '../../src/decoding/predictor.ts';
import { Ranking } from '../../src/decoding/ranking.ts';
import { printTable } from '../bench/report.ts';
import { readJsonLines } from '../data.ts';
import { FIXTURES } from '../model/files.ts';
import { startGpu } from './dawn.ts';
import { loadOnGpu } from './logits.ts';

/**
 * Whether SmolLM2-135M-Instruct, from a folder of its safetensors or of an ONNX export, picks each greedy token that
 * PyTorch and the CPU pick in float32. Only float32 must pick them all.
 */
export async function checkGreedy(folder) {
  const model = await loadOnGpu(startGpu(), [folder], 'float32');
  const predictor = new Predictor(model);
  const seat = predictor.join({ stopped: false });
  const rows = [];
  for (const { prompt, promptIds, answerIds } of readJsonLines(join(FIXTURES, 'greedy.jsonl'))) {
    let same = 0;
    for (const [written, id] of answerIds.entries()) {
      const passes = predictor.rowAfter({
        seat,
        sequence: [...promptIds, ...answerIds.slice(0, written)],
        speculate: true,
      });
      let pass = await passes.next();
      while (!pass.done) pass = await passes.next();
      if (new Ranking(pass.value.logits).at(0) === id) same++;
    }
    if (same < answerIds.length && model.info.weights === 'float32') process.exitCode = 1;
    rows.push({ Prompt: prompt, 'Same tokens': `${same} of ${answerIds.length}` });
  }
  printTable(`${model.info.weights}, in passes of up to ${model.passLength} rows`, rows);
}
