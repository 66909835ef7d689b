import { seriousFaults } from './axe.ts';
import { expect, test } from './playground.ts';

test.use({ python: false });

const beamsOf = (page) => page.getByRole('tree', { name: 'Beams' }).getByRole('treeitem');

test.beforeEach(async ({ ui }) => {
  await ui.loadTiny(12);
  await ui.field('Prompt').fill('Hello');
  await ui.slider('Beams').fill('3');
});

test('a beam search shows its tree, is explained, and is replayed after a reload', async ({ page, ui }) => {
  await ui.run();
  const beams = beamsOf(page);
  await expect(beams.filter({ hasText: /won −\d/ })).toHaveCount(1);
  await expect(beams.filter({ hasText: /finished −\d/ })).toHaveCount(2);
  await expect(beams.filter({ hasText: /pruned −\d/ }).first()).toBeAttached();
  await expect(ui.verdict).toContainText('3 beams');
  await ui.tokens.locator('[data-changed=beam]').first().click();
  await expect(ui.explanation).toContainText('beam search scores whole answers');
  expect(await seriousFaults(page, '.beams')).toEqual([]);

  const tree = await beams.allTextContents();
  await page.reload();
  await expect(beams).toHaveText(tree);
  await ui.holdTime();
  await ui.button('Replay').click();
  await expect(ui.region('Beam search')).toContainText('1 round');
  await page.clock.resume();
  await expect(beams).toHaveText(tree);
  await page.getByRole('radio', { name: 'By round' }).check();
  await ui.slider('Round').fill('2');
  await expect(beams.filter({ hasText: /live −\d/ })).toHaveCount(3);
  await expect(beams.filter({ hasText: /pruned −\d/ })).toHaveCount(3);
});

test('a search steps by rounds, stops, branches, and is searched again by what-if', async ({ page, ui }) => {
  await ui.button('Step').click();
  await expect(ui.region('Beam search')).toContainText('1 round');
  await ui.button('Step').click();
  await expect(ui.region('Beam search')).toContainText('2 rounds');
  await ui.button('Stop').click();
  await expect(ui.verdict).toContainText('Stopped by you');
  await ui.expectLength(2);

  await ui.run();
  await ui.slider('Token').fill('11');
  const byBeam = ui.tokens.locator('[data-changed=beam]').first();
  const index = await byBeam.getAttribute('data-index');
  await ui.until(() => page.getByRole('button', { name: 'Branch with', disabled: false }).first().click());
  await expect(ui.region('Beam search')).toContainText('1 round from token 12');
  await expect(ui.token(11)).toHaveAttribute('data-changed', 'user');
  await expect(byBeam).toHaveAttribute('data-index', index);

  await ui.run();
  await ui.slider('Beams').fill('1');
  await expect(ui.region('What if')).toContainText(/token \d+ would be/i);
  await ui.until(() => ui.button('Run with these settings').click());
  await expect(ui.verdict).toContainText('Greedy');
  await expect(beamsOf(page)).toHaveCount(0);
});
