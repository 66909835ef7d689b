/** Times the page beside transformers.js and wllama. docs/figures.md describes the method and the options. */
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { openArena } from './arena.ts';
import { openDecodescope, openPeer, PEERS } from './contenders.ts';
import { figure, median, printTable, spread, sum } from './report.ts';
import { SEEDS, SPRINT, WORKLOADS } from './workloads.ts';

const { values: options } = parseArgs({
  options: {
    model: { type: 'string', default: 'HuggingFaceTB/SmolLM2-360M-Instruct' },
    backend: { type: 'string', default: 'wasm' },
    threads: { type: 'string', default: String(Math.min(availableParallelism(), 4)) },
    'peer-files': { type: 'string', default: process.env.DECODESCOPE_PEER_FILES ?? '' },
    peers: { type: 'string' },
    only: { type: 'string', default: ['load', 'sprint', ...Object.keys(WORKLOADS), 'seeds'].join() },
  },
});
const { model, backend } = options;
const setup = { model, backend, threads: Number(options.threads), local: Boolean(options['peer-files']) };
const wanted = options.only.split(',');
const peerKeys = (options.peers ?? (backend === 'wasm' ? 'q8,fp32,q4,wllama' : 'q4f16,q4,fp32,wllama')).split(',');
/** A peer that the sprint finds this many times slower than the best peer does only the long context, and SQL if it caches. */
const OUTCLASSED = 1.5;

// Headless Chromium does not always use a real GPU.
const arena = await openArena({ peerFiles: options['peer-files'], headless: backend === 'wasm' });
try {
  console.log(`${model} on ${backend}, ${setup.threads} threads, ${cpus()[0].model}, Chromium ${arena.version}`);
  const [ours, ...peers] = await loadAll();
  const warmUp = await ours.time({ task: 'python', prompt: 'Add two numbers.', settings: { max_new_tokens: 8 } });
  for (const peer of peers) await peer.time(warmUp);
  const rivals = wanted.includes('sprint') ? await sprint(ours, peers) : peers;

  for (const [key, { title, cases }] of Object.entries(WORKLOADS).filter(([key]) => wanted.includes(key))) {
    const isNeeded = (peer) => key === 'long' || (key === 'sql' && /wllama/.test(peer.name));
    const field = peers.filter((peer) => rivals.includes(peer) || isNeeded(peer));
    if (cases.length === 0) console.log(`\n${title}: skipped, as DECODESCOPE_SHARED is unset.`);
    else report(title, [ours, ...field], await race(cases, ours, field));
  }
  if (wanted.includes('seeds'))
    await raceSeeds(
      ours,
      rivals.filter(({ name }) => name.startsWith('transformers')),
    );
} finally {
  await arena.close();
}

/** Opens each contender on a first visit, then on further visits, of which the last stays open. */
async function loadAll() {
  const openers = [
    () => openDecodescope(arena, setup),
    ...peerKeys.map((key) => () => openPeer(arena, PEERS[key], setup)),
  ];
  const visits = openers.map(() => []);
  for (let visit = 0; visit < (wanted.includes('load') ? 6 : 1); visit++) {
    for (const [index, open] of openers.entries()) {
      await visits[index].at(-1)?.page.close();
      visits[index].push(await open());
    }
  }
  const contenders = visits.map((all) => all.at(-1));
  if (!wanted.includes('load')) return contenders;
  const rows = visits.map(([first, ...later]) => ({
    '': first.name,
    'First visit, s': figure(first.loadMs / 1000),
    'Later visits, s': spread(later.map(({ loadMs }) => loadMs / 1000)),
    'Tab, MB': figure(later.at(-1).megabytes()),
  }));
  printTable('Loading', rows);
  return contenders;
}

/** Runs each case on Decodescope and then on each peer. Returns each contender's results. */
async function race(cases, ours, peers) {
  const results = [ours, ...peers].map(() => []);
  for (const { file, earlier, replay, request } of cases) {
    const database = file && (await ours.openDatabase(file));
    await ours.forget();
    if (earlier) {
      // One token fills every cache with the prompt, and leaves no answer to draft from.
      const before = await ours.time({ ...earlier, database, ...(!replay && { settings: { max_new_tokens: 1 } }) });
      for (const peer of peers) await peer.time({ ...before, tokens: 1 });
    }
    const result = await ours.time({ ...request, database });
    results[0].push(result);
    for (const [index, peer] of peers.entries()) results[index + 1].push(await peer.time(result));
  }
  return results;
}

/** Many seeds at once, beside the same one after another, and beside transformers.js given them as one batch. */
async function raceSeeds(ours, peers) {
  const { count, requests } = SEEDS;
  const sides = ['Decodescope, at once', 'Decodescope, in turn', ...peers.map(({ name }) => `${name}, one batch`)];
  const times = sides.map(() => []);
  let [megabytes, same] = [0, 0];
  for (const request of requests) {
    await ours.forget();
    const watch = setInterval(() => (megabytes = Math.max(megabytes, ours.megabytes())), 1000);
    const shared = await ours.timeSeeds(request, count, true).finally(() => clearInterval(watch));
    await ours.forget();
    const serial = await ours.timeSeeds(request, count, false);
    same += shared.answers.filter((ids, seed) => String(ids) === String(serial.answers[seed])).length;
    const { temperature, top_k, max_new_tokens: tokens } = request.settings;
    const results = [shared, serial];
    for (const peer of peers)
      results.push(await peer.time({ ...shared, tokens }, { batch: count, do_sample: true, temperature, top_k }));
    for (const [side, { totalMs }] of results.entries()) times[side].push(totalMs);
  }
  printTable(
    `${count} seeds of prose: ${same} of ${count * requests.length} have the tokens that they get alone, and the tab had at most ${figure(megabytes)} MB`,
    times.map((all, side) => ({
      '': sides[side],
      'Whole task, s': spread(all.map((ms) => ms / 1000)),
      'Times ours': spread(all.map((ms, at) => ms / times[0][at])),
    })),
  );
}

async function sprint(ours, peers) {
  const contenders = [ours, ...peers];
  const results = await race(SPRINT, ours, peers);
  const float32 = results[contenders.findIndex(({ name }) => name === PEERS.fp32.name)];
  report('Sprint', contenders, results, float32);
  const totals = results.slice(1).map((runs) => sum(runs.map(({ totalMs }) => totalMs)));
  return peers.filter((_, index) => totals[index] <= OUTCLASSED * Math.min(...totals));
}

function report(title, contenders, results, float32) {
  const [ours] = results;
  const tokens = sum(ours.map(({ tokens }) => tokens));
  const prompt = median(ours.map(({ promptTokens }) => promptTokens));
  const perPass = figure(tokens / sum(ours.map(({ modelPasses }) => modelPasses)));
  const rows = results.map((runs, index) => ({
    '': contenders[index].name,
    'First token, ms': spread(runs.map(({ firstMs }) => firstMs)),
    'Prompt, tokens/s': figure(median(runs.map(({ firstMs }, at) => (1000 * ours[at].promptTokens) / firstMs))),
    'Answer, tokens/s': spread(runs.map(({ tokens, firstMs, totalMs }) => (1000 * (tokens - 1)) / (totalMs - firstMs))),
    'Whole task, s': spread(runs.map(({ totalMs }) => totalMs / 1000)),
    'Times ours': spread(runs.map(({ totalMs }, at) => totalMs / ours[at].totalMs)),
    'Tab, MB': figure(contenders[index].megabytes()),
    ...(float32 && { 'Tokens as float32': `${sum(runs.map((run, at) => agreeing(run, float32[at])))} of ${tokens}` }),
  }));
  printTable(
    `${title}: ${ours.length} prompts of about ${prompt} tokens, ${tokens} answer tokens, ${perPass} a pass`,
    rows,
  );
}

/** How many of float32's tokens an answer has before it first departs from them. */
function agreeing(run, { pieces }) {
  const text = run.output ?? run.pieces.join('');
  return pieces.filter((_, index) => text.startsWith(pieces.slice(0, index + 1).join(''))).length;
}
