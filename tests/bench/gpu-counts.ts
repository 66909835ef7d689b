/** Counts what each token asks of WebGPU, beside transformers.js. Counts do not depend on the adapter's speed. */
import { parseArgs } from 'node:util';
import { openArena } from './arena.ts';
import { openDecodescope, openPeer, PEERS } from './contenders.ts';
import { figure, printTable } from './report.ts';

const { values: options } = parseArgs({
  options: {
    model: { type: 'string', default: 'HuggingFaceTB/SmolLM2-135M-Instruct' },
    'peer-files': { type: 'string', default: process.env.DECODESCOPE_PEER_FILES ?? '' },
  },
});
const setup = { model: options.model, backend: 'webgpu', threads: 1, local: Boolean(options['peer-files']) };
const TOKENS = 4;

/** Runs in the thread that holds the device. Each call returns the counts since the last one. */
const TAKE_COUNTS = `(() => {
  const taken = globalThis.counts;
  globalThis.counts = { Dispatches: 0, Submits: 0, 'Buffers allocated': 0, 'Bytes allocated': 0, 'Bytes read back': 0 };
  if (taken) return taken;
  const watch = ({ prototype }, method, count) => {
    const original = prototype[method];
    prototype[method] = function (...args) {
      count(this, ...args);
      return original.apply(this, args);
    };
  };
  watch(GPUComputePassEncoder, 'dispatchWorkgroups', () => counts.Dispatches++);
  watch(GPUComputePassEncoder, 'dispatchWorkgroupsIndirect', () => counts.Dispatches++);
  watch(GPUQueue, 'submit', () => counts.Submits++);
  watch(GPUDevice, 'createBuffer', (_, { size }) => (counts['Buffers allocated']++, (counts['Bytes allocated'] += size)));
  watch(GPUBuffer, 'mapAsync', (buffer, mode, offset = 0, size = buffer.size - offset) => {
    if (mode === GPUMapMode.READ) counts['Bytes read back'] += size;
  });
})()`;

/** The cost of a longer answer less that of a one-token answer, which leaves out the prompt. */
async function perToken(name, thread, answer) {
  await answer(1);
  await thread.evaluate(TAKE_COUNTS);
  await answer(1);
  const short = await thread.evaluate(TAKE_COUNTS);
  await answer(1 + TOKENS);
  const long = await thread.evaluate(TAKE_COUNTS);
  const counts = Object.keys(long).map((key) => [key, figure((long[key] - short[key]) / TOKENS)]);
  return { '': name, ...Object.fromEntries(counts) };
}

const arena = await openArena({ peerFiles: options['peer-files'], headless: true });
try {
  const ours = await openDecodescope(arena, setup);
  const workers = ours.page.workers();
  const holdsModel = await Promise.all(workers.map((worker) => worker.evaluate('self.name === "engine"')));
  const prompt = 'Say the alphabet.';
  const rows = [
    await perToken('Decodescope int8, no speculation', workers[holdsModel.indexOf(true)], (max_new_tokens) =>
      ours.time({ task: 'text', prompt, settings: { max_new_tokens, speculation: false } }),
    ),
  ];
  await ours.page.close();
  for (const key of ['fp32', 'q4']) {
    const peer = await openPeer(arena, PEERS[key], setup);
    rows.push(await perToken(peer.name, peer.page, (tokens) => peer.time({ promptText: prompt, tokens })));
    await peer.page.close();
  }
  printTable(`${options.model} on WebGPU, for each token`, rows);
} finally {
  await arena.close();
}
