/** Runs the Evaluate view in Chromium on HumanEval or Spider, and keeps its report in a file. */
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { chromium } from '@playwright/test';
import { startServer } from '../../src/cli/server/server.ts';
import { MEASURES } from '../../src/evaluation/summary.ts';
import { chanceText, intervalText, ratioText, valueText } from '../../src/evaluation/wording.ts';
import { hubEndpoint, MODELS_DIR, SITE_DIR } from '../../src/platform/node/folders.ts';
import { launchOptions } from '../browser.ts';
import { SHARED } from '../data.ts';
import { figure, printTable, sum } from './report.ts';

const USAGE = `npm run bench:quality -- [options]

  --model ID         A hub id, or pocket (default HuggingFaceTB/SmolLM2-360M-Instruct)
  --set NAME         humaneval (default) or spider, from DECODESCOPE_SHARED; python or sql, which are built in; or a file
  --databases A,B    Only these of Spider's databases
  --every N          The first task, and every nth after it
  --limit N          At most this many tasks
  --presets A,B      The first is the baseline (default greedy,recommended)
  --variants JSON    Further variants, such as '{"five votes": {"preset": "greedy", "votes": 5}}'
  --share            Share work between variants: sooner, but without times
  --threads N        For the model
  --port N           The browser keeps jobs and weights for each port (default 4182)
  --out FILE         The report (default quality.json in the temporary folder). A screenshot goes beside it
  --resume           Go on with the job in that report. Give the same --model and --port`;

const LOOK_MS = 15_000;

const text = (fallback) => ({ type: 'string', default: fallback });
const { values: options } = parseArgs({
  options: {
    model: text('HuggingFaceTB/SmolLM2-360M-Instruct'),
    set: text('humaneval'),
    presets: text('greedy,recommended'),
    variants: text('{}'),
    port: text('4182'),
    out: text(join(tmpdir(), 'quality.json')),
    ...Object.fromEntries(['databases', 'every', 'limit', 'threads'].map((name) => [name, text()])),
    ...Object.fromEntries(['share', 'resume', 'help'].map((name) => [name, { type: 'boolean', default: false }])),
  },
});
if (options.help) {
  console.log(USAGE);
  process.exit();
}

const number = (name) => options[name] && Number(options[name]);
const earlier = existsSync(options.out) && JSON.parse(readFileSync(options.out, 'utf8'));
if (options.resume && !earlier) throw new Error(`There is no ${options.out} to resume.`);
if (!options.resume && earlier && !earlier.finished) {
  throw new Error(`${options.out} holds an unfinished job. Add --resume, or delete it.`);
}
const request = {
  databases: options.databases?.split(','),
  every: number('every'),
  limit: number('limit'),
  share: options.share,
  variants: [
    ...options.presets.split(',').filter(Boolean),
    ...Object.entries(JSON.parse(options.variants)).map(([name, { preset, ...settings }]) => ({
      name,
      preset,
      settings,
    })),
  ],
};

const site = await startServer({
  port: number('port'),
  siteDir: SITE_DIR,
  modelsDir: MODELS_DIR,
  endpoint: hubEndpoint(),
});
const profile = join(tmpdir(), `decodescope-quality-${options.port}`);
const context = await chromium.launchPersistentContext(profile, {
  ...launchOptions,
  viewport: { width: 1280, height: 900 },
});
try {
  const page = await context.newPage();
  await page.goto(site.url);
  await page.getByRole('tab', { name: 'Evaluate' }).click();
  const load = [options.model, { backend: 'wasm', threads: number('threads') }];
  await page.evaluate((load) => window.decodescope.loadModel(...load), load);
  const start = performance.now();
  const report = await follow(page, options.resume ? resume(page) : begin(page));
  printSummary(report);
  if (!options.resume) printTimes(report, (performance.now() - start) / 1000);
  if (!report.finished) {
    console.log('\nThe job paused before its end. Add --resume to go on.');
    process.exitCode = 1;
  }
  const picture = `${options.out.replace(/\.json$/, '')}.png`;
  await page.screenshot({ path: picture });
  console.log(`\nThe report is ${options.out}, and the view is ${picture}.`);
} finally {
  await context.close();
  await site.close();
}

function resume(page) {
  return page.evaluate((id) => window.decodescope.resumeEvaluation(id), earlier.id);
}

async function begin(page) {
  const [tasks, ...databases] = filesOfSet();
  await page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<input id="given" type="file" hidden>'));
  const give = async (path) => {
    await page.locator('#given').setInputFiles(path);
    return page.evaluateHandle(() => document.querySelector('#given').files[0]);
  };
  for (const path of databases)
    await page.evaluate((file) => window.decodescope.openDatabase([file]), await give(path));
  const all = { ...request, tasks: tasks ? await give(tasks) : options.set };
  return page.evaluate((all) => window.decodescope.evaluate(all), all);
}

/** The task file and then its databases. None for a built-in set. */
function filesOfSet() {
  if (['python', 'sql'].includes(options.set)) return [];
  if (!['humaneval', 'spider'].includes(options.set)) return [options.set];
  if (!SHARED) throw new Error('Set DECODESCOPE_SHARED to the folder of public data.');
  if (options.set === 'humaneval') return [join(SHARED, 'data/humaneval/HumanEval.jsonl')];
  const folder = join(SHARED, 'data/spider/database');
  const databases = (request.databases ?? readdirSync(folder)).map((name) => join(folder, name, `${name}.sqlite`));
  return [join(folder, '../dev.json'), ...databases];
}

/** Prints the progress and writes the report, until the job ends. */
async function follow(page, job) {
  const save = (report) => {
    writeFileSync(`${options.out}.part`, JSON.stringify(report, null, 1));
    renameSync(`${options.out}.part`, options.out);
    return report;
  };
  for (let wait = 2000; ; wait = LOOK_MS) {
    const report = await Promise.race([job, new Promise((resolve) => setTimeout(resolve, wait).unref())]);
    if (report) return save(report);
    const progress = await page.locator('.job-progress p > *').allTextContents();
    // Until the job runs, the view shows an earlier one.
    if (!(await page.getByRole('button', { name: 'Pause' }).isVisible())) continue;
    const { counted, variants } = save(await page.evaluate(() => window.decodescope.evaluationReport()));
    const right = variants.map(({ name, figures }) => `${name} ${Math.round(counted * (figures.right?.value ?? 0))}`);
    console.log(`${progress.filter(Boolean).join(' · ')} · right of ${counted}: ${right.join(', ')}`);
  }
}

function printTimes({ answers }, seconds) {
  const decoding = sum(answers.map(({ seconds }) => seconds ?? 0));
  const rest =
    decoding > 0 ? `, of which ${figure(100 - (100 * decoding) / seconds)}% was grading and all else but decoding` : '';
  console.log(`\nThe job took ${figure(seconds)} s${rest}.`);
}

function printSummary({ set, model, counted, tasks, variants, problems }) {
  const rows = MEASURES.flatMap((measure) =>
    variants.flatMap(({ name, figures: { [measure]: figure }, flips }) => {
      const show = (estimate, signed) =>
        estimate ? `${valueText(measure, estimate.value, signed)} (${intervalText(measure, estimate, signed)})` : '';
      if (!figure) return [];
      return {
        Measure: measure,
        Variant: name,
        'Mean (95% interval)': show(figure, false),
        Difference: show(figure.difference, true),
        Ratio: figure.ratio ? ratioText(figure.ratio) : '',
        'Gained, lost': flips && measure === 'right' ? `${flips.gained}, ${flips.lost}, ${chanceText(flips.p)}` : '',
      };
    }),
  );
  if (counted > 0) printTable(`${set}, ${model.name}: ${counted} of ${tasks} tasks counted`, rows);
  for (const { line, cause } of problems) console.log(`Line ${line} is not counted. ${cause}`);
}
