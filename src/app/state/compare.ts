import { differingSettings } from '../../decoding/differences.ts';
import { ENGINE_NAMES } from '../../decoding/engines.ts';
import type { Settings } from '../../decoding/settings.ts';
import type { RunRequest } from '../../decoding/trace.ts';
import { rangeOf, SETTING_NAMES } from '../../tasks/settings.ts';
import { isSameConversation } from '../../tasks/text/conversation.ts';
import { generateTogether } from './generation.ts';
import { requireEngine } from './model.ts';
import { hold } from './viewer.ts';
import { type Draft, ONE_ATTEMPT } from './workspace/draft.ts';
import {
  checkedRequest,
  draftIdOnShow,
  edit,
  endVisit,
  getDraft,
  goTo,
  point,
  replace,
  requestOfControls,
  startVisit,
  useWorkspace,
} from './workspace/store.ts';
import { settingsOnShow, visitOnShow } from './workspace/workspace.ts';

export const MOST_VARIANTS = 4;

/** One seed needs two columns to compare. A spread has enough to show in one. */
export const fewestVariants = ({ seeds }: Draft): number => (seeds > 1 ? 1 : 2);

/** Runs the prompt for all columns together: once each, or over the seeds. Stop ends them all. */
export async function runComparison(): Promise<void> {
  const asked = checkedRequest();
  const draft = draftIdOnShow();
  const { variants, database, message: messageEdit, seeds } = getDraft();
  const gold = goldFor(getDraft(), asked.prompt);
  const requests = variants.map((settings) => ({
    ...asked,
    settings,
    ...(asked.task === 'sql' && database !== null && { database }),
  }));
  if (seeds > 1) {
    const [{ runSpread }, { pointerTo }] = await Promise.all([
      import('./spread/running.ts'),
      import('./spread/visits.ts'),
    ]);
    await runSpread({
      requests,
      seeds,
      messageEdit,
      gold,
      onStart: (entry) => point({ spread: pointerTo(entry) }, draft),
    });
    return;
  }
  const compared: (string | null)[] = requests.map(() => null);
  await generateTogether(
    requests.map((request, column) => ({
      request,
      messageEdit,
      onStart(entry): void {
        compared[column] = entry.id;
        hold(entry);
        point({ compared: [...compared] }, draft);
      },
    })),
  );
}

/** The gold query, if it was typed for this question. */
function goldFor({ gold }: Draft, question: string): string | undefined {
  return gold.question.trim() === question.trim() ? gold.sql.trim() : undefined;
}

/** Whether Run would now ask something else of a column than `ran`, or hold it against another query than `gold`. */
export function isChangedSince(column: number, ran: RunRequest, gold?: string): boolean {
  const draft = getDraft();
  const asked = requestOfControls();
  return (
    (['task', 'tests', 'language'] as const).some((field) => ran[field] !== asked[field]) ||
    !isSameConversation(ran, asked) ||
    differingSettings(draft.variants[column] ?? ran.settings, ran.settings).length > 0 ||
    (ran.database !== undefined && ran.database !== (draft.database ?? ran.database)) ||
    (gold !== undefined && gold !== goldFor(draft, asked.prompt))
  );
}

/** Gives a column a temperature at which seeds differ, in a step that can be undone. */
export function raiseTemperature(column: number, temperature: number): void {
  const { variants } = getDraft();
  const changes = { variants: variants.with(column, { ...variants[column]!, temperature }) };
  replace(changes, `a temperature of ${temperature}`, { isWork: true, isQuiet: true });
}

/** Runs the numbers on show under each engine's own rules and order, with the present engine first. */
export function compareEngines(): Promise<void> {
  const settings = settingsForColumn();
  const others = ENGINE_NAMES.filter((engine) => engine !== settings.engine).map((engine) => ({
    ...settings,
    engine,
    samplers: [],
  }));
  return compareColumns([settings, ...others.filter(isInRange)], 'a column for each engine');
}

/** Runs the settings on show with the constraint only checked, and then with it enforced. */
export function compareEnforcement(): Promise<void> {
  if (!checkedRequest().constraint) throw new Error('The constraint is empty. Type one, or choose an example.');
  const variants = [false, true].map((enforce_constraint) => ({ ...settingsForColumn(), enforce_constraint }));
  return compareColumns(variants, 'a free and a constrained column');
}

const settingsForColumn = (): Settings => ({ ...settingsOnShow(useWorkspace.getState()), ...ONE_ATTEMPT });

function compareColumns(variants: Settings[], cause: string): Promise<void> {
  // Without a model or a prompt, nothing on the page changes.
  requireEngine();
  checkedRequest();
  const columns = { variants, variant: 0, compared: [], seeds: 1, spread: null };
  const visit = visitOnShow(useWorkspace.getState());
  if (visit) {
    // A visit belongs to its view, so its prompt has to be taken along.
    const { edited: _, ...fields } = visit.draft;
    startVisit(visit.source, { view: 'compare', task: visit.task }, { ...fields, ...columns });
  } else {
    goTo({ view: 'compare' });
    // An earlier visit to that view would be on show in place of the user's draft.
    endVisit();
    replace(columns, cause);
  }
  return runComparison();
}

/** Other engines accept stronger penalties than `clover` does. */
function isInRange(settings: Settings): boolean {
  return SETTING_NAMES.every(
    (name) => rangeOf(name, undefined, settings.engine).schema.safeParse(settings[name]).success,
  );
}

/** Adds a column that starts as a copy of the chosen one. */
export function addVariant(): void {
  const { variants, variant } = getDraft();
  edit({ variants: [...variants, variants[variant]!] });
  point({ variant: variants.length });
}

export function removeVariant(column: number): void {
  const { variants, variant, compared, spread } = getDraft();
  const changes = {
    variants: variants.toSpliced(column, 1),
    variant: variant >= column ? Math.max(variant - 1, 0) : variant,
    compared: compared.toSpliced(column, 1),
    spread: spread && { ...spread, columns: spread.columns.toSpliced(column, 1) },
  };
  replace(changes, 'one column fewer', { isWork: true });
}
