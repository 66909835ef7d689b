import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** Loads a checkpoint into the page through the scripting API. Of several folders, the first that has a file wins. */
export async function loadFolder(page, folders, options) {
  await page.waitForFunction('window.decodescope');
  const input = await page.evaluateHandle(() =>
    document.body.appendChild(
      Object.assign(document.createElement('input'), { type: 'file', multiple: true, hidden: true }),
    ),
  );
  await input.setInputFiles(
    [folders].flat().flatMap((folder) => readdirSync(folder).map((name) => join(folder, name))),
  );
  return input.evaluate((element, options) => window.decodescope.loadModel([...element.files], options), options);
}

export const logitsIn = (page, ids, blockStarts = []) =>
  page.evaluate(async (args) => (await window.decodescope.logits(...args)).map((row) => [...row]), [ids, blockStarts]);
