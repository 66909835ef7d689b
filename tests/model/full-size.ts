/** Runs the checkpoint of `make_fixtures.py full-size FOLDER` in the built page on both backends, against PyTorch. */
import { withPage } from '../e2e/site.ts';
import { expectedOf, tolerance, worstError } from './compare.ts';
import { loadFolder, logitsIn } from './in-browser.ts';

const [folder] = process.argv.slice(2);
const { ids, logits } = expectedOf(folder);

for (const backend of ['wasm', 'webgpu']) {
  await withPage(async (page) => {
    const { weights } = await loadFolder(page, folder, { backend });
    const error = worstError(await logitsIn(page, ids), logits);
    console.log(`${backend}, ${weights}: the logits are off by ${error.toPrecision(2)} of their size`);
    if (!(error < tolerance(backend, weights))) process.exitCode = 1;
  });
}
