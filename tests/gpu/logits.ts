import { join } from 'node:path';
import { readLogits } from '../../src/core/engine/logits.ts';
import { localFiles } from '../../src/model/checkpoint/local.ts';
import { gpuOnnxRuntime } from '../../src/model/gpu/onnx.ts';
import { loadModel } from '../../src/model/load.ts';
import { diffusionFixture, LONG_TEXT, longTextError, sharedError, worstError } from '../model/compare.ts';
import { FIXTURES, filesIn } from '../model/files.ts';

export async function loadOnGpu(gpu, folders, weights) {
  const files = await localFiles((await Promise.all(folders.map(filesIn))).flat());
  const plan = { files, weights, backend: 'webgpu', backendNote: '', threads: 1, onProgress() {} };
  const startOnnxRuntime = async () => gpuOnnxRuntime(gpu);
  return (await loadModel({ ...plan, runtime: Promise.resolve(gpu), startOnnxRuntime })).model;
}

/**
 * The worst error against PyTorch of a tiny checkpoint, over passes of these lengths. Each is made from the start of
 * the text and then over two lengths of cache, so that a captured graph is replayed somewhere else.
 */
export async function checkCheckpoint(gpu, name, weights, lengths) {
  const model = await loadOnGpu(gpu, [join(FIXTURES, name)], weights);
  const errors = [];
  for (const cached of [0, 5, 64]) {
    for (const rows of lengths.filter((length) => length <= model.passLength)) {
      errors.push(longTextError(name, await model.forward(LONG_TEXT.slice(0, cached + rows), rows), cached));
    }
  }
  if (model.sharing) errors.push(await sharedError(name, model));
  return { longest: model.passLength, shares: !!model.sharing, error: Math.max(...errors) };
}

/** The same for the two-way blocks of a block diffusion fixture. */
export async function checkDiffusion(gpu, family, weights) {
  const { folders, cases, logits } = diffusionFixture(family);
  const model = await loadOnGpu(gpu, folders, weights);
  const rows = [];
  for (const { ids, blockStarts } of cases) rows.push(...(await readLogits(model, ids, blockStarts)));
  return { longest: model.passLength, error: worstError(rows, logits) };
}
