import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** Loads the checkpoint in `folder` into the page through the scripting API. */
export async function loadFolder(page, folder, options) {
  await page.waitForFunction('window.decodescope');
  const input = await page.evaluateHandle(() =>
    document.body.appendChild(
      Object.assign(document.createElement('input'), { type: 'file', multiple: true, hidden: true }),
    ),
  );
  await input.setInputFiles(readdirSync(folder).map((name) => join(folder, name)));
  return input.evaluate((element, options) => window.decodescope.loadModel([...element.files], options), options);
}

export const logitsIn = (page, ids) =>
  page.evaluate(async (ids) => (await window.decodescope.logits(ids)).map((row) => [...row]), ids);
