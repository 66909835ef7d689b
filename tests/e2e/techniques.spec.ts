import { writeFragment } from '../../src/formats/link.ts';
import { PRESETS } from '../../src/tasks/presets.ts';
import { seriousFaults } from './axe.ts';
import { expect, test } from './playground.ts';
import { saveRun } from './site.ts';

const ADD = 'Write a function that adds two numbers.';
const loadPocket = (page) => page.evaluate(() => window.decodescope.loadModel('pocket'));
const sandbox = (page) => page.locator('iframe[sandbox]');

test('tests from a link are shown, run only on Run, and are kept with their results', async ({ page, ui }) => {
  const tests = 'print("hello")\nassert add(1, 2) == 4\n>>> add(0.1, 0.2)\n0.3\nassert add(1, None)';
  const settings = { ...PRESETS.recommended, test_rewinds: 0 };
  await page.goto(`./${writeFragment({ task: 'python', prompt: ADD, tests, settings })}`);
  await expect(ui.field('Tests')).toContainText('assert add(1, 2) == 4');
  await loadPocket(page);
  await expect(sandbox(page)).toHaveCount(0);

  await ui.run();
  await ui.tab(/^Attempt 1/).click();
  const results = ui.region('Test results');
  await expect(results).toContainText('Tests: 1 of 3 passed');
  await expect(results.getByRole('listitem')).toHaveText([
    /Failed.*Got 3, expected 4hello/s,
    /Error.*Answer, line 2, in add.*TypeError/s,
    'add(0.1, 0.2) → 0.3Passed',
  ]);
  await expect(ui.verdict).toContainText(/Parses, but fails a test.*No attempt passes every test/);
  await expect(ui.tab(/^Attempt 2/)).toBeVisible();
  expect(await seriousFaults(page)).toEqual([]);

  const file = await saveRun(page);
  await page.getByRole('combobox', { name: 'Examples' }).selectOption({ index: 2 });
  await expect(ui.field('Tests')).not.toContainText('hello');
  await ui.run();
  await expect(results).toBeHidden();
  await ui.tab('History').click();
  await expect(ui.region('History').getByRole('listitem')).toHaveCount(2);
  await page.reload();
  await expect(ui.tokens.locator('.tok-keyword').first()).toBeVisible();
  await ui.drop('run.decodescope', file);
  await expect(results).toContainText('Got 3, expected 4');
  await expect(ui.field('Tests')).toContainText('hello');
  await expect(sandbox(page)).toHaveCount(0);

  await loadPocket(page);
  await ui.write('Tests', 'assert add(1, 2) == 3');
  await ui.run();
  await expect(results).toContainText('Tests: 1 of 1 passed');
  await expect(ui.tab(/^Attempt/)).toHaveText([/^Attempt 1/]);
});

test('the examples in a prompt are listed, and typed tests survive a reload and a lesson', async ({ page, ui }) => {
  await ui.field('Prompt').fill('Write is_even. is_even(2) -> true, is_even(n) -> false');
  await ui.button('Greedy').click();
  await page.getByText('1 example in the prompt (not run)').click();
  await expect(page.getByRole('list', { name: 'Examples found in the prompt' })).toContainText('is_even(2) → True');
  await ui.button('Turn tests on').click();
  await ui.write('Tests', 'assert is_even(0)');
  await page.reload();
  await expect(page.getByText('1 of yours, 1 example in the prompt', { exact: true })).toBeVisible();
  await ui.openLesson('A penalty ruins code');
  await ui.button('Back to mine').click();
  await expect(ui.field('Tests')).toHaveText('assert is_even(0)');
});

test('a rewind, its veto and a vote can each be followed', async ({ page, ui }) => {
  await loadPocket(page);
  await ui.tab('SQL').click();
  await expect(page.getByText('the schema of bakery')).toBeVisible();
  const prompt = 'What is the average price of the orders for each city?';
  const settings = { sql_guidance: true, max_rewinds: 10, votes: 5 };
  await page.evaluate((request) => window.decodescope.generate(request), { task: 'sql', prompt, settings });

  // The five first attempts went at once, and this one stands beside that of its vote.
  await expect(ui.tab(/^Attempt \d/).nth(1)).toHaveText(/^Attempt 6/);
  await ui.tab(/^Attempt 6\b/).click();
  await expect(ui.region('Rewind')).toContainText(/Rewound to token \d+ of attempt 1.*Reason: no such column: city/);
  await ui.tokens.locator('[data-rewound][data-changed="veto"]').click();
  await expect(ui.explanation).toContainText('but it was vetoed (attempt 1 took it');
  await expect(page.getByRole('table', { name: 'Candidates' })).toContainText('attempt 1 took it');
  const kept = await ui.tokens.locator('[data-kept]').allTextContents();
  await ui.region('Rewind').getByRole('button').click();
  await expect(ui.verdict).toContainText('Invalid');
  await expect(ui.tokenTitle).toContainText(`Token ${kept.length + 1} `);
  expect((await ui.texts()).slice(0, kept.length)).toEqual(kept);

  await ui
    .region('Vote')
    .getByText(/^Vote: .* of 5 agree/)
    .click();
  await ui.region('Vote').getByRole('button').first().click();
  await expect(ui.verdict).toContainText('Chosen by the vote');
  expect(await seriousFaults(page)).toEqual([]);
});
