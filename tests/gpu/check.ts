/** Runs the page's GPU code on Dawn, with no browser and no network. See docs/figures.md for what it measures. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import { chooseBackend } from '../../src/model/backend.ts';
import { figure, printTable, spread, sum } from '../bench/report.ts';
import { TINY_CHECKPOINTS, tolerance } from '../model/compare.ts';
import { startGpu } from './dawn.ts';
import { checkGreedy } from './greedy.ts';
import { checkCheckpoint, checkDiffusion } from './logits.ts';
import { OURS, PEERS, runContender } from './race.ts';

const { values: options } = parseArgs({
  options: {
    only: { type: 'string', default: 'logits,speed' },
    checkpoints: { type: 'string', default: [...TINY_CHECKPOINTS, 'clover', 'bd3lm'].join() },
    weights: { type: 'string', default: 'float32,int8,int4' },
    rows: { type: 'string', default: Array.from({ length: 256 }, (_, at) => at + 1).join() },
    contenders: { type: 'string', default: [...OURS, ...PEERS].join() },
    greedy: { type: 'string' },
    contender: { type: 'string' },
  },
});
const listed = (name) => options[name].split(',');
const { note: adapter } = await chooseBackend('webgpu');
const isSoftware = adapter.endsWith('a software adapter');

async function checkLogits() {
  const gpu = startGpu();
  const rows = [];
  for (const name of listed('checkpoints')) {
    const row = { Checkpoint: name };
    for (const weights of listed('weights')) {
      const check = TINY_CHECKPOINTS.includes(name) ? checkCheckpoint : checkDiffusion;
      const { longest, shares = true, error } = await check(gpu, name, weights, listed('rows').map(Number));
      const faults = [
        !(error < tolerance('webgpu')) && 'WRONG',
        longest < 256 && `ONLY ${longest} ROWS`,
        !shares && 'NO BATCHES',
      ].filter(Boolean);
      if (faults.length > 0) process.exitCode = 1;
      row[weights] = [error.toExponential(1), ...faults].join(' ');
    }
    rows.push(row);
  }
  printTable(
    'The device',
    Object.entries(gpu.facts).map(([Fact, Value]) => ({ Fact, Value })),
  );
  printTable("The worst row's error against PyTorch, as a share of its size", rows);
}

async function inOwnProcess(name) {
  const child = fork(process.argv[1], ['--contender', name]);
  let result;
  child.on('message', (message) => (result = message));
  await once(child, 'close');
  if (result) return [{ ...result, title: `${OURS.includes(name) ? 'Decodescope' : 'transformers.js'} ${name}` }];
  console.log(`${name} failed, and is left out.`);
  if (OURS.includes(name)) process.exitCode = 1;
  return [];
}

async function race() {
  const results = [];
  for (const name of listed('contenders')) results.push(...(await inOwnProcess(name)));
  const [first] = results;
  const [ours, peers] = [OURS, PEERS].map((names) => results.filter(({ name }) => names.includes(name)));
  const works = Object.keys(first.answerMs);
  const byWork = (cell) => Object.fromEntries(works.map((work) => [work, cell(work)]));

  printTable(
    `Qwen2.5-Coder-0.5B's shapes: ms for ${isSoftware ? '4 tokens after 32' : 'a whole answer'}`,
    results.map(({ title, answerMs }) => ({ '': title, ...byWork((work) => spread(answerMs[work])) })),
  );
  const fastest = (work) => Math.min(...peers.map(({ answerMs }) => sum(answerMs[work])));
  const gains = ours.map(({ title, answerMs }) => ({
    '': title,
    ...byWork((work) => figure(fastest(work) / sum(answerMs[work]))),
  }));
  if (peers.length > 0 && ours.length > 0) printTable('Times as fast as the fastest peer, over all answers', gains);

  const plain = results.map(({ title, tokens, counts }) => {
    const divergence = tokens.findIndex(({ id }, at) => id !== first.tokens[at].id);
    return {
      '': title,
      'First token, ms': figure(tokens[0].ms),
      'Each later one, ms': figure((tokens.at(-1).ms - tokens[0].ms) / (tokens.length - 1)),
      ...Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, figure(count)])),
      [`Tokens as ${first.name}`]: `${divergence < 0 ? tokens.length : divergence} of ${tokens.length}`,
    };
  });
  printTable('One token a pass, with counts for each token', plain);

  const passes = ours
    .filter(({ speeds }) => speeds)
    .map(({ title, speeds }) => ({
      '': title,
      ...Object.fromEntries(speeds.passes.map(({ rows, ms }) => [`${rows} `, figure(ms)])),
      [`Prompt of ${speeds.promptTokens}`]: figure(speeds.promptMs),
      ...(speeds.shared && { [`${speeds.shared.sequences} sequences`]: figure(speeds.shared.ms) }),
    }));
  if (passes.length > 0) printTable('ms for a pass, by its rows', passes);
}

if (options.contender) {
  const result = await runContender(options.contender, isSoftware);
  await new Promise((sent) => process.send(result, sent));
} else if (options.greedy) {
  await checkGreedy(options.greedy);
} else {
  console.log(`WebGPU on ${adapter}`);
  if (listed('only').includes('logits')) await checkLogits();
  if (listed('only').includes('speed')) await race();
}
process.exit();
