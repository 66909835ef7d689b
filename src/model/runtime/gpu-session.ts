import wasmUrl from 'onnxruntime-web/ort-wasm-simd-threaded.asyncify.wasm?url';
import { env, InferenceSession, Tensor } from 'onnxruntime-web/webgpu';
import { byteLength } from '../graph/builder.ts';
import { cacheDims, cacheNames } from '../graph/decoder.ts';
import { copyRows, type Runtime, type Session, type SessionSource } from './session.ts';

export const gpuRuntime: Runtime = { allocate: (spec) => new Uint8Array(byteLength(spec)), open };

/** The graph on WebGPU. Each cache buffer is both a past input and a present output, so it is updated in place. */
async function open({ layout: { architecture }, graph, tensors }: SessionSource): Promise<Session> {
  env.wasm.wasmPaths = { wasm: wasmUrl };
  env.wasm.numThreads = 1;
  env.logLevel = 'error';
  const names = cacheNames(architecture);
  const session = await InferenceSession.create(graph, {
    executionProviders: ['webgpu'],
    externalData: [...tensors].map(([path, data]) => ({ path, data })),
    preferredOutputLocation: Object.fromEntries(names.map(({ present }) => [present, 'gpu-buffer'])),
    logSeverityLevel: 3,
  });
  const device = (await env.webgpu.device) as GPUDevice;
  let cache: Tensor[] = [];

  return {
    // From 32 rows on, onnxruntime takes an attention kernel that silently gives wrong numbers with narrow subgroups.
    mostRows: (device.adapterInfo?.subgroupMinSize ?? 0) < 8 ? 31 : 256,
    paddedRows: (tokens) => tokens,
    // An estimate: a small model's pass is bound by its dispatches, whose number does not grow with the rows.
    cost: (rows) => 16 + rows,

    allocateCache(capacity) {
      const dims = cacheDims(architecture, capacity);
      const size = dims.reduce((a, b) => a * b, 4);
      const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
      for (const tensor of cache) tensor.gpuBuffer.destroy();
      cache = names.map(() =>
        Tensor.fromGpuBuffer(device.createBuffer({ size, usage }), { dataType: 'float32', dims }),
      );
    },

    async run(inputs) {
      const feeds = Object.fromEntries([
        ...Object.entries(inputs).map(([name, { type, data, dims }]) => [name, new Tensor(type, data, dims)]),
        ...names.map(({ past }, index) => [past, cache[index]]),
      ]);
      const fetches = Object.fromEntries(names.map(({ present }, index) => [present, cache[index]!]));
      const { logits } = await session.run(feeds, { logits: null, ...fetches });
      return copyRows(logits!.data as Float32Array, architecture.vocabSize);
    },
  };
}
