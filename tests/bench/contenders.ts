import { readFileSync } from 'node:fs';
import { basename } from 'node:path';

export const PEERS = {
  q8: { name: 'transformers.js q8', library: 'transformers', dtype: 'q8' },
  fp32: { name: 'transformers.js fp32', library: 'transformers', dtype: 'fp32' },
  q4: { name: 'transformers.js q4', library: 'transformers', dtype: 'q4' },
  q4f16: { name: 'transformers.js q4f16', library: 'transformers', dtype: 'q4f16' },
  wllama: { name: 'wllama Q8_0', library: 'wllama' },
};

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** The real page, with its views on, driven through its scripting API. */
export async function openDecodescope(arena, { model, backend, threads }) {
  const { page, megabytes } = await arena.openTab(arena.siteUrl);
  await page.waitForFunction('window.decodescope');
  const loadMs = await timed(() =>
    page.evaluate(([id, options]) => window.decodescope.loadModel(id, options), [model, { backend, threads }]),
  );
  // CPython starts once the model is ready, and must not be starting while a peer is timed.
  await page.evaluate(() => window.decodescope.checkPython(''));
  return {
    name: 'Decodescope',
    page,
    loadMs,
    megabytes,
    forget: () => page.evaluate(() => window.decodescope.forget()),

    openDatabase: (path) =>
      page.evaluate(
        async ([bytes, name]) =>
          (await window.decodescope.openDatabase([new File([Uint8Array.fromBase64(bytes)], name)])).name,
        [readFileSync(path).toString('base64'), basename(path)],
      ),

    /** The tokens of `count` seeds, by one call of `sample` or by a call of `generate` for each. */
    async timeSeeds(request, count, isShared) {
      await page.bringToFront();
      return page.evaluate(
        async ([request, count, isShared]) => {
          const start = performance.now();
          const runs = isShared ? (await window.decodescope.sample(request, { count })).runs : [];
          while (runs.length < count) {
            const settings = { ...request.settings, seed: request.settings.seed + runs.length };
            runs.push(await window.decodescope.generate({ ...request, settings }));
          }
          const answers = runs.map(({ attempts }) => attempts[0].tokenIds);
          return { totalMs: performance.now() - start, answers, promptText: runs[0].promptText };
        },
        [request, count, isShared],
      );
    },

    /** One attempt, timed from the call to its result. All time outside the tokens counts against the first token. */
    async time(request) {
      await page.bringToFront();
      return page.evaluate(async (request) => {
        const start = performance.now();
        const result = await window.decodescope.generate({
          ...request,
          settings: { max_retries: 1, ...request.settings },
        });
        const totalMs = performance.now() - start;
        const { tokenIds, tokenTimesMs, modelPasses, output } = result.attempts[0];
        const firstMs = totalMs - (tokenTimesMs.at(-1) - tokenTimesMs[0]);
        const { promptText, promptTokens } = result;
        return { firstMs, totalMs, tokens: tokenIds.length, tokenIds, modelPasses, output, promptText, promptTokens };
      }, request);
    },
  };
}

export async function openPeer(arena, { name, ...peer }, options) {
  const { page, megabytes } = await arena.openTab(arena.peersUrl);
  const loadMs = await timed(() => page.evaluate((all) => window.peer.load(all), { ...peer, ...options }));
  return {
    name,
    page,
    loadMs,
    megabytes,

    /** Makes as many tokens as Decodescope did, from the very same prompt. */
    async time({ promptText, tokens }, more) {
      await page.bringToFront();
      return page.evaluate((args) => window.peer.time(...args), [promptText, tokens, more]);
    },
  };
}
