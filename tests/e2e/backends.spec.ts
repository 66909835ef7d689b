import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { diffusionFixture, expectedOf, TINY_CHECKPOINTS, tolerance, worstError } from '../model/compare.ts';
import { loadFolder, logitsIn } from '../model/in-browser.ts';

const FIXTURES = join(import.meta.dirname, '../model/fixtures');

for (const name of TINY_CHECKPOINTS) {
  for (const backend of ['wasm', 'webgpu']) {
    test(`${name} gives PyTorch's logits on ${backend} in each weight format`, async ({ page }) => {
      const folder = join(FIXTURES, name);
      const { ids, logits } = expectedOf(folder);
      await page.goto('./');
      for (const weights of ['float32', 'int8', 'int4']) {
        expect(await loadFolder(page, folder, { backend, weights })).toEqual({ backend, weights });
        // A pass gives 31 or 32 rows, so each of these is a prefill and then a cached step, down to a single token.
        for (const length of [32, 33, 42]) {
          const rows = await logitsIn(page, ids.slice(0, length));
          expect(worstError(rows, logits.subarray(0, length * rows[0].length))).toBeLessThan(
            tolerance(backend, weights),
          );
        }
      }
    });
  }
}

test('both backends write the same tokens, with and without speculation', async ({ page }) => {
  await page.goto('./');
  const answers = [];
  for (const backend of ['wasm', 'webgpu']) {
    await loadFolder(page, join(FIXTURES, 'qwen2'), { backend, weights: 'float32' });
    for (const speculation of [true, false]) {
      const settings = { speculation, max_new_tokens: 40, presence_penalty: -1, temperature: 0.3 };
      const request = { task: 'text', prompt: 'Count the words. '.repeat(20), settings };
      answers.push((await page.evaluate((request) => window.decodescope.generate(request), request)).attempts[0]);
    }
  }
  for (const { tokenIds } of answers) expect(tokenIds).toEqual(answers[0].tokenIds);
  expect(answers[0].tokenIds).toHaveLength(40);
  expect(answers[2].modelPasses).toBeLessThan(answers[3].modelPasses);
});

test('a software adapter counts as no GPU unless it is asked for', async ({ page }) => {
  await page.goto('./');
  const software = await page.evaluate(async () => (await navigator.gpu.requestAdapter()).info.isFallbackAdapter);
  expect(await loadFolder(page, join(FIXTURES, 'llama'), {})).toEqual({
    backend: software ? 'wasm' : 'webgpu',
    weights: 'int8',
  });
});

test('a second visit needs no download, unless the stored weights are damaged', async ({ page, context }) => {
  let requests = 0;
  await context.route('**/hub/**', (route) => {
    requests++;
    const path = join(FIXTURES, 'qwen2', route.request().url().split('/').at(-1));
    return route.fulfill(existsSync(path) ? { path } : { status: 404 });
  });
  const visit = async () => {
    requests = 0;
    await page.goto('./');
    await page.waitForFunction('window.decodescope');
    await page.evaluate(() => window.decodescope.loadModel('tiny/qwen2', { backend: 'wasm' }));
    return { downloaded: requests > 0, logits: await logitsIn(page, [5, 6, 7]) };
  };

  const { downloaded, logits } = await visit();
  expect(downloaded).toBe(true);
  expect(await visit()).toEqual({ downloaded: false, logits });
  await page.evaluate(async () => {
    const [folder] = await Array.fromAsync((await navigator.storage.getDirectory()).values());
    const [file] = await Array.fromAsync(folder.values());
    const writable = await file.createWritable({ keepExistingData: true });
    await writable.truncate((await file.getFile()).size - 10);
    await writable.close();
  });
  expect(await visit()).toEqual({ downloaded: true, logits });
});

for (const family of ['clover', 'bd3lm']) {
  for (const backend of ['wasm', 'webgpu']) {
    test(`${family} gives PyTorch's preview and commit logits on ${backend}`, async ({ page }) => {
      const { folders, cases, logits } = diffusionFixture(family);
      await page.goto('./');
      await loadFolder(page, folders, { backend, weights: 'float32' });
      const rows = [];
      for (const { ids, blockStarts } of cases) rows.push(...(await logitsIn(page, ids, blockStarts)));
      expect(worstError(rows, logits)).toBeLessThan(tolerance(backend, 'float32'));
    });
  }
}
