import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SITE_DIR } from '../../src/server/folders.ts';
import { startServer } from '../../src/server/server.ts';
import { test as base, expect, TINY_FOLDER } from './playground.ts';

/** A hub that refuses Qwen, never finishes sending `slow/model`, and has the tiny checkpoint under most other ids. */
async function answerAsHub({ url }, response) {
  const path = join(TINY_FOLDER, basename(url));
  if (url.startsWith('/Qwen/')) return response.writeHead(403).end();
  if (url.startsWith('/nobody/') || !existsSync(path)) return response.writeHead(404).end();
  let body = readFileSync(path);
  if (url.startsWith('/other/') && url.endsWith('/config.json')) {
    body = Buffer.from(
      JSON.stringify({ ...JSON.parse(body), model_type: 'mamba', architectures: ['MambaForCausalLM'] }),
    );
  }
  response.writeHead(200, { 'Content-Length': body.length });
  if (!url.startsWith('/slow/') || !url.endsWith('.safetensors')) return response.end(body);
  for (let sent = 0; sent + 4096 < body.length && !response.destroyed; sent += 4096) {
    response.write(body.subarray(sent, sent + 4096));
    await sleep(100);
  }
}

const test = base.extend({
  baseURL: async ({ browserName: _ }, use) => {
    const hub = createServer(answerAsHub).listen(0, '127.0.0.1');
    await once(hub, 'listening');
    const modelsDir = mkdtempSync(join(tmpdir(), 'decodescope-'));
    const endpoint = `http://127.0.0.1:${hub.address().port}`;
    const server = await startServer({ port: 0, siteDir: SITE_DIR, modelsDir, endpoint });
    await use(server.url);
    await server.close();
    hub.close().closeAllConnections();
    rmSync(modelsDir, { recursive: true, force: true });
  },
});

async function loadTyped(ui, id) {
  await ui
    .button('Choose another model')
    .or(ui.button(/int8|float32/))
    .click();
  await ui.type('Hub id', id);
}

test('when the hub refuses the recommended model, the next is one click away', async ({ page, ui }) => {
  const header = page.getByRole('banner');
  await ui.button('Load Qwen2.5-Coder-0.5B-Instruct (988 MB)').click();
  await expect(ui.notice).toContainText('The hub refused Qwen/Qwen2.5-Coder-0.5B-Instruct');
  await ui.button('Load SmolLM2-360M-Instruct (724 MB)').click();
  await expect(header).toContainText('SmolLM2-360M-Instructint8');
  await expect(ui.notice).toBeHidden();

  await page.reload();
  await expect(header.getByRole('button', { name: 'Load SmolLM2-360M-Instruct (724 MB)' })).toBeVisible();
});

test('the picker states each model, and its backend and weights take effect', async ({ page, ui }) => {
  await ui.button('Choose another model').click();
  const cards = page.getByRole('dialog').getByRole('listitem');
  await expect(cards.first()).toContainText(/Recommended.*988 MB · Apache-2.0 · Not yet checked on real weights/);
  await expect(cards.nth(2)).toContainText('269 MB · Apache-2.0 · Checked on real weights');
  await page.getByRole('radio', { name: 'WebGPU' }).check();
  await page.getByRole('radio', { name: 'float32' }).check();
  await ui.type('Hub id', 'tiny/model');
  await expect(page.getByRole('banner')).toContainText(/WebGPU: .*modelfloat32/);
});

test('a load that fails or is cancelled keeps the model, the prompt and the settings', async ({ page, ui }) => {
  const header = page.getByRole('banner');
  await ui.field('Prompt').fill('Mine');
  await ui.slider('Presence').fill('1.5');
  await loadTyped(ui, 'tiny/model');
  await expect(header).toContainText('modelint8');

  for (const [id, cause] of [
    ['nobody/nothing', 'nobody/nothing was not found'],
    ['not an id', 'is not a model id'],
    ['other/model', /mamba/i],
  ]) {
    await loadTyped(ui, id);
    await expect(ui.notice).toContainText(cause);
  }

  await loadTyped(ui, 'slow/model');
  await expect(header).toContainText(/Downloading model[\d.]+ of [\d.]+ MB · [\d.]+ MB\/s · \d+ (s|min) left/);
  await ui.button('Cancel').click();
  await expect(header).toContainText('modelint8');
  await expect(ui.notice).toBeHidden();

  await expect(ui.field('Prompt')).toHaveValue('Mine');
  await expect(ui.field('Presence value')).toHaveValue('1.5');
  await ui.run();
  await expect(ui.verdict).toBeVisible();
});
