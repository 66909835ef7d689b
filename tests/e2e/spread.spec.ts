import { seriousFaults } from './axe.ts';
import { expect, test } from './playground.ts';

test.use({ python: false });

test('a spread of queries is run, opened at a leaf, saved, and replayed with no model', async ({ page, ui }) => {
  await page.evaluate(() => decodescope.loadModel('pocket', { threads: 1 }));
  await ui.tab('SQL').click();
  await page.getByRole('combobox', { name: 'Examples' }).selectOption({ index: 1 });
  await ui.tab('Compare').click();
  await page.getByLabel('Seeds').selectOption('8');
  await ui.region('Column A').getByRole('button', { name: 'Set it to 0.8' }).click();
  await ui.tab('Settings of B').click();
  await ui.type('Temperature value', 2);
  await ui.button('Run').click();

  const column = ui.region('Column B');
  const shares = column.locator('.shares');
  await expect(ui.button('Replay')).toBeVisible({ timeout: 60_000 });
  await expect(shares).toContainText(/Valid.*\d\/8.*Match gold.*\d\/8.*pass@4/);
  await expect(column.getByText('Deciding fork').first()).toBeVisible();
  expect(await seriousFaults(page, '.compare')).toEqual([]);
  const figures = await shares.textContent();

  await column.getByRole('treeitem').first().press('End');
  await page.keyboard.press('Enter');
  await expect(ui.tokens).toContainText('SELECT');
  await ui.token(1).click();
  await ui.until(() => page.getByRole('button', { name: 'Branch with', disabled: false }).first().click());
  await ui.tab('Original').click();
  await expect(ui.tab('Original')).toHaveAttribute('aria-selected', 'true');
  await ui.button('Back to the spread').click();
  await expect(column.getByRole('treeitem').last()).toBeFocused();

  await ui.button('Share').click();
  const saving = page.waitForEvent('download');
  await ui.button('Save spread').click();
  const saved = await saving;
  await page.reload();
  await expect(shares).toHaveText(figures);
  await ui.drop(saved.suggestedFilename(), await saved.path());
  await expect(ui.region('Not your draft')).toContainText('a run file');
  await ui.slider('Tokens shown').fill('1');
  await expect(column).toContainText('0 of 8 seeds finished');
  await ui.button('Replay').click();
  await expect(shares).toHaveText(figures);
  await page.getByRole('radio', { name: 'Answers' }).click();
  await column.getByRole('button', { name: 'Open seed 7' }).click();
  await expect(ui.verdict).toBeVisible();
});

test('a script’s sample is shown, and Stop counts only the seeds that had finished', async ({ page, ui }) => {
  await page.evaluate(() => decodescope.loadModel('pocket', { threads: 1 }));
  const request = { task: 'text', prompt: 'Hello', settings: { temperature: 3, max_new_tokens: 300 } };
  const sampling = page.evaluate((asked) => decodescope.sample(asked, { count: 64 }), request);
  await expect(page.getByRole('treeitem').nth(2)).toBeVisible();
  await page.keyboard.press('Escape');
  const { runs } = await sampling;
  const finished = runs.filter(({ attempts }) => attempts.at(-1).stopReason !== 'user');
  await expect(ui.region('Column A')).toContainText(`${finished.length} of 64 seeds finished. Only they are counted`);
  await expect(ui.region('Column A')).not.toContainText(/Valid|pass/);
});
