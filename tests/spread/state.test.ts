import { expect, test, vi } from 'vitest';
import { figures } from '../../src/app/ui/timeline/figures.ts';
import { newProfile, openTab } from '../state/browser.ts';

async function withSpreads(tab) {
  for (const name of ['store', 'leaves', 'kept'])
    Object.assign(tab, await import(`../../src/app/state/spread/${name}.ts`));
  return Object.assign(tab, { shown: () => tab.useSpreads.getState()[tab.getDraft().spread?.id] });
}

/** A tab in Compare, set to four seeds from 10. */
async function readyTab() {
  newProfile();
  const tab = await withSpreads(await openTab());
  tab.loadReciter();
  tab.goTo({ view: 'compare', task: 'text' });
  tab.typePrompt('Mine.');
  tab.changeSettings({ seed: 10 });
  tab.point({ seeds: 4 });
  return tab;
}

async function tabWithSpread() {
  const tab = await readyTab();
  await tab.runComparison();
  await tab.settle();
  return tab;
}

const seedsIn = ({ spread }) => spread.columns.map(({ samples }) => samples.map(({ seed }) => seed).join());

test('a spread is one entry of the history, and it and an open leaf survive a reload', async () => {
  const tab = await tabWithSpread();
  const { id } = tab.shown();
  expect(tab.useHistory.getState().runs).toMatchObject([{ id, answers: 8, title: 'Mine.' }]);
  await tab.openLeaf(tab.leafId(id, 1, 12));

  const again = await withSpreads(await tab.reload());
  expect(again.getFocus().run.request.settings).toMatchObject({ seed: 12, presence_penalty: 0.9 });
  again.returnToSpread();
  expect(again.useWorkspace.getState()).toMatchObject({ view: 'compare', task: 'text', visit: null });
  expect(seedsIn(again.shown())).toEqual(['10,11,12,13', '10,11,12,13']);
});

test('a past spread opens beside the draft, and a leaf leads back to it', async () => {
  const tab = await tabWithSpread();
  const { id } = tab.shown();
  tab.typePrompt('Another.');
  tab.point({ seeds: 1, spread: null });
  await tab.openKept(id);
  await tab.openLeaf(tab.leafId(id, 0, 13));

  const again = await withSpreads(await tab.reload());
  again.returnToSpread();
  expect([again.getDraft().textPrompt, again.getDraft().seeds, again.shown().id]).toEqual(['Mine.', 4, id]);
  again.endVisit();
  expect(again.getDraft()).toMatchObject({ textPrompt: 'Another.', seeds: 1 });
});

test('a deleted spread comes back by Undo', async () => {
  const tab = await tabWithSpread();
  await tab.deleteRuns([tab.shown().id]);
  const again = await withSpreads(await tab.reload());
  expect(again.shown()).toBeUndefined();
  const [step] = again.loadSteps();
  expect(step.loss.what).toBe('The spread “Mine.”');
  await again.undo(step);
  await vi.waitFor(() => expect(seedsIn(again.shown())).toHaveLength(2));
});

test('a column that is removed takes its tree along, and Undo brings both back', async () => {
  const tab = await tabWithSpread();
  tab.removeVariant(0);
  const again = await tab.reload();
  expect(again.getDraft()).toMatchObject({ variants: [{ presence_penalty: 0.9 }], spread: { columns: [1] } });
  await again.undo(again.loadSteps()[0]);
  expect(again.getDraft().spread.columns).toEqual([0, 1]);
});

test('seeds that would leave their range are refused before anything changes', async () => {
  const tab = await tabWithSpread();
  const before = tab.shown();
  tab.changeSettings({ seed: 2 ** 32 - 2 });
  await expect(tab.runComparison()).rejects.toThrow('4 seeds from 4294967294');
  expect(tab.shown()).toBe(before);
});

test('a model that fails midway leaves the finished answers counted, and the broken one open to inspection', async () => {
  const tab = await readyTab();
  tab.removeVariant(1);
  const { engine } = tab.useModel.getState();
  const { generate } = engine;
  let last = Promise.resolve();
  engine.generate = (request, hooks) => {
    const onEvent = (event) => {
      if (request.settings.seed === 13 && event.type === 'end') throw new Error('Out of memory.');
      hooks.onEvent(event);
    };
    last = last.then(() => generate(request, { ...hooks, onEvent }));
    return last;
  };
  await expect(tab.runComparison()).rejects.toThrow('Out of memory.');
  const { id, spread, isLive } = tab.shown();
  expect([isLive, ...spread.columns[0].samples.map(({ mark }) => mark)]).toEqual([
    false,
    'unchecked',
    'unchecked',
    'unchecked',
    'unfinished',
  ]);
  await tab.openLeaf(tab.leafId(id, 0, 13));
  expect(tab.getFocus().attempt.end.verdict.problem.message).toBe('Out of memory.');
});

test('a comparison of engines is for one seed, whatever the draft had', async () => {
  const tab = await tabWithSpread();
  await tab.compareEngines();
  expect(tab.getDraft().seeds).toBe(1);
  expect(tab.getDraft().compared.filter(Boolean)).toHaveLength(tab.getDraft().variants.length);
});

test('a spread that another tab has taken further is read again', async () => {
  const tab = await tabWithSpread();
  const whole = tab.shown();
  const columns = whole.spread.columns.map((column) => ({ ...column, samples: column.samples.slice(0, 1) }));
  await tab.keepSpread({ ...whole, spread: { ...whole.spread, columns } });
  const other = await withSpreads(await openTab());
  expect(seedsIn(other.shown())).toEqual(['10', '10']);
  await tab.keepSpread(whole);
  await other.settle();
  await vi.waitFor(() => expect(seedsIn(other.shown())).toEqual(seedsIn(whole)));
});

test('a run that shared its passes shows no speed, also after a reload', async () => {
  const tab = await tabWithSpread();
  const leaf = tab.leafId(tab.shown().id, 0, 10);
  tab.point({ seeds: 1 });
  await tab.runComparison();
  await tab.runPrompt();
  await tab.settle();
  const again = await tab.reload();
  const { compared, textRun } = again.getDraft();
  const steps = [1, 2].map((pass) => ({ pass, elapsedMs: 100 * pass }));
  const entries = await Promise.all([leaf, compared[0], textRun].map(again.recallRun));
  const speeds = [
    ...entries.map((entry) => figures(entry, { steps, number: 1 })),
    figures(entries[2], { steps, number: 1, ballot: 1 }),
  ];
  expect(speeds.map((text) => text.includes('tokens/s'))).toEqual([false, false, true, false]);
});

test('a column is out of date once its task, language, database or gold query has changed', async () => {
  const tab = await readyTab();
  const gold = { sql: 'SELECT 1', question: 'Mine.' };
  tab.edit({ pythonPrompt: 'Mine.', sqlPrompt: 'Mine.', gold });
  const text = tab.requestOfControls();
  tab.goTo({ task: 'python' });
  const python = tab.requestOfControls();
  expect([text, python, { ...python, language: 'Go' }].map((ran) => tab.isChangedSince(1, ran))).toEqual([
    true,
    false,
    true,
  ]);

  tab.goTo({ task: 'sql' });
  tab.point({ database: 'north' });
  const changed = (database, sql) => tab.isChangedSince(1, { ...tab.requestOfControls(), database }, sql);
  expect([changed('north', gold.sql), changed('south', gold.sql), changed('north', 'SELECT 2')]).toEqual([
    false,
    true,
    true,
  ]);
});
