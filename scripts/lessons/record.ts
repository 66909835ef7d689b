// Records the lessons through the built page, and writes nothing unless every recording shows what its lesson claims.
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import type { Lesson } from '../../src/state/lessons.ts';
import { readRunFile } from '../../src/state/sharing/run-file.ts';
import { saveRun, withPage } from '../../tests/e2e/site.ts';
import { lessonOf, PLANS } from './plans.ts';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const FOLDER = new URL('../../public/lessons/', import.meta.url);

const files = new Map<string, Buffer<ArrayBuffer>>();
const lessons: Lesson[] = [];

await withPage(async (page: Page) => {
  await page.evaluate((model) => window.decodescope.loadModel(model, { backend: 'wasm' }), MODEL);
  for (const plan of PLANS) {
    const runs = [];
    for (const { id, settings } of plan.takes) {
      // Each recording starts cold, so that its passes and times are those of a first run.
      await page.evaluate(() => window.decodescope.forget());
      const request = { task: plan.task, prompt: plan.prompt, settings };
      await page.evaluate((asked) => window.decodescope.generate(asked), request);
      const file = await readFile(await saveRun(page));
      files.set(`${id}.decodescope`, file);
      runs.push(await readRunFile(new Blob([file]), id));
    }
    lessons.push(lessonOf(plan, runs));
    console.log(`Recorded: ${plan.title}`);
  }
});

await rm(FOLDER, { recursive: true, force: true });
await mkdir(FOLDER);
for (const [name, file] of files) await writeFile(new URL(name, FOLDER), file);
await writeFile(new URL('index.json', FOLDER), `${JSON.stringify(lessons, null, 2)}\n`);
