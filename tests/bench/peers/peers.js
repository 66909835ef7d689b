// Each loader resolves to `generate(promptText, tokenCount, onToken)`, which makes exactly that many greedy tokens.
// With `local`, the files come from the benchmark's server; otherwise each library fetches its own from the hub.

async function transformers({ model, dtype, backend, threads, local }) {
  const { AutoModelForCausalLM, AutoTokenizer, env } = await import(
    './node_modules/@huggingface/transformers/dist/transformers.min.js'
  );
  // The plain build is the faster one on the CPU, though the library's default is the asyncify one.
  const runtime = `/node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded${backend === 'webgpu' ? '.asyncify' : ''}`;
  env.backends.onnx.wasm.wasmPaths = {
    mjs: `${location.origin}${runtime}.mjs`,
    wasm: `${location.origin}${runtime}.wasm`,
  };
  env.backends.onnx.wasm.numThreads = threads;
  if (local) Object.assign(env, { remoteHost: location.origin, remotePathTemplate: 'model/' });
  const [tokenizer, loaded] = await Promise.all([
    AutoTokenizer.from_pretrained(model),
    AutoModelForCausalLM.from_pretrained(model, { dtype, device: backend }),
  ]);

  return async (promptText, count, onToken, { batch = 1, ...sampling } = {}) => {
    let sawPrompt = false;
    const put = ([ids]) => {
      if (sawPrompt) onToken(tokenizer.decode(ids));
      sawPrompt = true;
    };
    const inputs = tokenizer(Array(batch).fill(promptText), { add_special_tokens: false });
    const lengths = { min_new_tokens: count, max_new_tokens: count };
    await loaded.generate({ ...inputs, ...lengths, do_sample: false, ...sampling, streamer: { put, end() {} } });
  };
}

async function wllama({ model, backend, threads, local }) {
  const { Wllama } = await import('./node_modules/@wllama/wllama/esm/index.js');
  const loaded = new Wllama(
    { default: '/node_modules/@wllama/wllama/esm/wasm/wllama.wasm' },
    { suppressNativeLog: true },
  );
  const onHub = `https://huggingface.co/${model}-GGUF/resolve/main/${model.split('/')[1].toLowerCase()}-q8_0.gguf`;
  const options = { n_ctx: 4096, n_parallel: 1, n_threads: threads, ...(backend === 'wasm' && { n_gpu_layers: 0 }) };
  await loaded.loadModelFromUrl(local ? `${location.origin}/model/model-q8_0.gguf` : onHub, options);

  return (prompt, count, onToken, more) =>
    loaded.createCompletion({
      prompt,
      max_tokens: count,
      temperature: 0,
      ignore_eos: true,
      cache_prompt: true,
      stream: true,
      onData: ({ choices: [{ text, finish_reason }] }) => finish_reason || onToken(text),
      ...more,
    });
}

let generate;

window.peer = {
  async load(options) {
    generate = await { transformers, wllama }[options.library](options);
  },

  /** `more` are further fields of the library's request, and for transformers.js the size of a `batch`. */
  async time(promptText, count, more) {
    const start = performance.now();
    const pieces = [];
    const times = [];
    const onToken = (piece) => {
      pieces.push(piece);
      times.push(performance.now() - start);
    };
    await generate(promptText, count, onToken, more);
    return { firstMs: times[0], totalMs: performance.now() - start, tokens: count, pieces };
  },
};
