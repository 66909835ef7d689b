import { Control } from '../../src/decoding/control.ts';
import { Predictor } from '../../src/decoding/predictor.ts';
import { runRequest } from '../../src/decoding/run.ts';
import { CachedModel } from '../../src/model/runtime/cached-model.ts';
import { Layout } from '../../src/model/weights/layout.ts';
import { syntheticWeights } from '../../src/model/weights/synthetic.ts';
import { PRESETS } from '../../src/tasks/presets.ts';
import { textTask } from '../../src/tasks/text/task.ts';
import { startGpu } from './dawn.ts';

/** The other logits lie around 0, so this is about as far ahead as a real model's leader. */
const LEADER = 20;

/**
 * The page's decoding loop on a model with made-up weights. Such a model only babbles, which says nothing of drafts. So
 * with `recite`, each recorded token is raised to lead its row, and drafts are kept as often as with the real model.
 */
export async function openOurs(architecture, weights, phrases) {
  const gpu = startGpu();
  const layout = new Layout(architecture, 'webgpu', weights);
  await gpu.check(layout);
  const { tensors, lookUp } = syntheticWeights(layout);
  const session = await gpu.open({ layout, tensors });
  const { vocabSize, contextLength } = architecture;
  const model = new CachedModel({ vocabSize, contextLength, eosIds: [], padId: null }, architecture, session, lookUp);

  let script = [];
  const forward = model.forward.bind(model);
  model.forward = async (ids, rows) => {
    const logits = await forward(ids, rows);
    for (const [row, id] of script.slice(ids.length - rows + 1, ids.length + 1).entries()) logits[row][id] = LEADER;
    return logits;
  };
  const predictor = new Predictor(model, phrases);

  async function write({ prompt, answer, recite, speculation }, onToken) {
    script = recite ? [...prompt, ...answer] : [];
    predictor.forget();
    const tokenizer = {
      chat: String,
      isControl: () => false,
      encode: () => prompt,
      label: String,
      textStream: () => () => ' word',
    };
    const settings = { ...PRESETS.recommended, max_new_tokens: answer.length, speculation };
    const setup = { predictor, tokenizer, task: textTask(''), control: new Control() };
    for await (const event of runRequest({ task: 'text', prompt: '', settings }, setup)) {
      if (event.type === 'step') onToken(event.step.id);
    }
  }
  return { write, model };
}
