/** Runs the checkpoint of `make_fixtures.py full-size FOLDER` in the built page on both backends, against PyTorch. */
import { chromium } from '@playwright/test';
import { MODELS_DIR, SITE_DIR } from '../../src/server/folders.ts';
import { hubEndpoint } from '../../src/server/mirror.ts';
import { startServer } from '../../src/server/server.ts';
import { launchOptions } from '../browser.ts';
import { expectedOf, tolerance, worstError } from './compare.ts';
import { loadFolder, logitsIn } from './in-browser.ts';

const [folder] = process.argv.slice(2);
const { ids, logits } = expectedOf(folder);
const server = await startServer({ port: 0, siteDir: SITE_DIR, modelsDir: MODELS_DIR, endpoint: hubEndpoint() });
const browser = await chromium.launch(launchOptions);
try {
  for (const backend of ['wasm', 'webgpu']) {
    const page = await browser.newPage();
    await page.goto(server.url);
    const { weights } = await loadFolder(page, folder, { backend });
    const error = worstError(await logitsIn(page, ids), logits);
    console.log(`${backend}, ${weights}: the logits are off by ${error.toPrecision(2)} of their size`);
    if (!(error < tolerance(backend, weights))) process.exitCode = 1;
    await page.close();
  }
} finally {
  await browser.close();
  await server.close();
}
