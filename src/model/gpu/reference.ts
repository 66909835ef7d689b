import { InferenceSession, Tensor } from 'onnxruntime-web/webgpu';
import { buildDecoder, cacheDims, cacheNames } from '../graph/decoder.ts';
import {
  type Cache,
  copyRows,
  decoderInputs,
  LOG_ERRORS,
  type Session,
  type SessionSource,
} from '../runtime/session.ts';

/** Has room for the whole context. A pass replaces its tensors and never changes them, so a copy can share them. */
class ReferenceCache implements Cache {
  tensors: Tensor[] = [];

  copyFrom({ tensors }: ReferenceCache): void {
    this.tensors = tensors;
  }

  free(): void {
    this.tensors = [];
  }
}

/** A tiny graph on the CPU kernels that come with onnxruntime's WebGPU build, to check the GPU against. */
export async function openReference({ layout, tensors }: SessionSource): Promise<Session<ReferenceCache>> {
  const { architecture } = layout;
  const names = cacheNames(architecture);
  const dims = cacheDims(architecture, architecture.contextLength);
  const empty = new Tensor(new Float32Array(dims.reduce((a, b) => a * b)), dims);
  const session = await InferenceSession.create(buildDecoder(layout), {
    executionProviders: ['wasm'],
    externalData: [...tensors].map(([path, data]) => ({ path, data })),
    logSeverityLevel: LOG_ERRORS,
  });
  return {
    mostRows: architecture.contextLength,
    sharing: 'none',
    createCache: async () => new ReferenceCache(),
    async run(slices) {
      const { cache, wanted } = slices[0]!;
      const inputs = Object.entries(decoderInputs(architecture, slices));
      const outputs = await session.run(
        Object.fromEntries([
          ...inputs.map(([name, { type, data, dims }]) => [name, new Tensor(type, data, dims)]),
          ...names.map(({ past }, index) => [past, cache.tensors[index] ?? empty]),
        ]),
      );
      cache.tensors = names.map(({ present }) => outputs[present]!);
      return [copyRows(outputs.logits!.data as Float32Array, architecture.vocabSize).slice(0, wanted)];
    },
  };
}
