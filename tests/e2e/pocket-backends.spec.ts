import { expect, test } from '@playwright/test';
import { grade, HELD_OUT } from '../model/pocket-grader.ts';

async function loadPocket(page, options) {
  await page.waitForFunction('window.decodescope');
  await page.evaluate((options) => window.decodescope.loadModel('pocket', options), options);
}

test('the pocket model gets held-out tasks right in each mode, and several tokens from a block pass', async ({
  page,
}) => {
  await page.goto('./');
  await loadPocket(page, { backend: 'wasm' });
  const tasks = HELD_OUT.filter((_, index) => index % 5 === 0);
  expect((await grade(page, tasks, { mode: 'token' })).accuracy).toBeGreaterThanOrEqual(0.8);
  const blocks = await grade(page, tasks, { mode: 'block' });
  expect(blocks.accuracy).toBeGreaterThanOrEqual(0.8);
  expect(blocks.tokensPerPass).toBeGreaterThanOrEqual(3);
});

test('the pocket model writes the same on WebGPU and on WASM, in both modes', async ({ page }) => {
  test.slow();
  await page.goto('./');
  const answers = { wasm: [], webgpu: [] };
  for (const backend of Object.keys(answers)) {
    await loadPocket(page, { backend });
    for (const mode of ['token', 'block']) {
      const request = { task: 'python', prompt: 'Write a function that adds two numbers.', settings: { mode } };
      const { valid, attempts } = await page.evaluate((request) => window.decodescope.generate(request), request);
      expect(valid).toBe(true);
      answers[backend].push(attempts[0].tokenIds);
    }
  }
  expect(answers.webgpu).toEqual(answers.wasm);
});
