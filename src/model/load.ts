import { type Description, readDescription } from './checkpoint/description.ts';
import { streamTensors } from './checkpoint/safetensors.ts';
import { byteLength } from './graph/builder.ts';
import { type LoadProgress, ModelError, type ModelInfo } from './info.ts';
import type { LoadedModel, LoadPlan } from './load-plan.ts';
import { loadOnnxModel } from './onnx/load.ts';
import { runsAsOnnx } from './onnx/variants.ts';
import { CachedModel } from './runtime/cached-model.ts';
import { MOST_WEIGHT_BYTES, release } from './runtime/memory.ts';
import { openTokenizer, specialTokens } from './text.ts';
import type { ChatTokenizer } from './tokenizer.ts';
import { convertWeights, type Weights } from './weights/convert.ts';
import { embeddingLookUp } from './weights/embeddings.ts';
import { Layout } from './weights/layout.ts';

/** Reads a checkpoint, or its converted copy, builds its graph and starts a session. An export brings its own graph. */
export async function loadModel(plan: LoadPlan): Promise<LoadedModel> {
  const { files, store, runtime, onProgress, backend, backendNote, threads, options = {} } = plan;
  const choices = { backend, backendNote, threads, weights: plan.weights };
  const layoutOf = ({ architecture }: Description): Layout =>
    new Layout(architecture, choices.backend, choices.weights);
  const progress = (stage: LoadProgress['stage']) => (loaded: number, total: number) =>
    onProgress({ stage, loaded, total });

  const allocate = async (description: Description): Promise<Weights['tensors']> => {
    const [started, layout] = [await runtime, layoutOf(description)];
    await started.check?.(layout);
    return new Map(layout.tensors.map((spec) => [spec.name, started.allocate(spec)]));
  };

  const stored = options.onnxFile ? null : await store?.read(allocate, progress('restore'));
  if (!stored && (await runsAsOnnx(files, options))) return loadOnnxModel(plan);
  const description = stored?.description ?? (await readDescription(files));
  const { architecture } = description;
  const layout = layoutOf(description);
  checkSize(layout, files.name, choices.weights);
  const tokenizer = openTokenizer(description, files.name, options.promptTemplate);
  const tokens = specialTokens(description, tokenizer, { name: files.name, vocabSize: architecture.vocabSize });
  const diffusion = diffusionOf(description, tokenizer, files.name);
  const weights =
    stored?.weights ??
    (await convertWeights(layout, await allocate(description), streamTensors(files, progress('download'))));

  progress('start')(0, 0);
  const { tensors } = weights;
  const session = await (await runtime).open({ layout, tensors });
  const info: ModelInfo = {
    ...choices,
    name: files.name,
    vocabSize: architecture.vocabSize,
    contextLength: architecture.contextLength,
    ...tokens,
    ...diffusion,
  };
  if (tokenizer.size > info.vocabSize) {
    const mismatch = `The tokenizer has ${tokenizer.size} tokens and the model ${info.vocabSize}, so some texts will be refused.`;
    info.caveats = [...(info.caveats ?? []), mismatch];
  }
  const model = new CachedModel(info, architecture, session, embeddingLookUp(layout, weights));
  // One pass now finds a model that cannot run before it replaces a working one, or is stored.
  await model.forward([0], 1);
  if (!stored) await store?.write(description, weights);
  for (const { name, resident } of layout.tensors) if (!resident) release(tensors.get(name)!);
  return { model, tokenizer };
}

function checkSize(layout: Layout, name: string, weights: string): void {
  const bytes = layout.tensors.reduce((sum, spec) => sum + byteLength(spec), 0);
  if (bytes <= MOST_WEIGHT_BYTES) return;
  const size = (bytes / 2 ** 30).toFixed(1);
  throw new ModelError(
    'unsupported',
    `${name} needs ${size} GiB as ${weights}, and the limit is 3 GiB. Choose a smaller model or fewer bits.`,
  );
}

function diffusionOf(
  { architecture, maskId }: Description,
  tokenizer: ChatTokenizer,
  name: string,
): Pick<ModelInfo, 'diffusion'> {
  const family = architecture.diffusion;
  if (!family) return {};
  const id = maskId ?? tokenizer.idOf('<|mask|>');
  if (id === undefined) throw new ModelError('unsupported', `${name} has no mask token.`);
  return { diffusion: { family, maskId: id } };
}
