import { Chooser } from './chooser.ts';
import { NEXT_TOKEN, type Slot } from './penalties.ts';
import { Ranking } from './ranking.ts';
import { indexOf, tailBounds } from './row.ts';
import type { SettingName, Settings } from './settings.ts';
import { hasFired, stringStop } from './stops.ts';
import type { Attempt, Candidate, Choice, Run, Step, StoredRow } from './trace.ts';

/** The first token at which other settings leave an attempt. */
export interface Parting {
  index: number;
  /** If false, the tokens before `index` stay the same, and only the model can say what happens from there. */
  exact: boolean;
  /** Another token is picked at `index`; or it is the same, and just one of the two runs stops on it. */
  cause: 'token' | 'stop';
  /** The other token. */
  id?: number;
}

/** A token that the penalties move at one step. */
export interface PenalisedToken extends Pick<Candidate, 'id' | 'rawLogit' | 'terms' | 'logit'> {
  /** How often the answer has used it so far. */
  count: number;
}

/**
 * How `settings` would choose at step `index`, after the same tokens. `exact` says whether the stored row settles the
 * pick. Logits are always exact; with changed settings, probabilities take the unstored tokens from a histogram.
 */
export function reconsider(
  run: Run,
  attempt: Attempt,
  index: number,
  settings: Settings,
): Choice & { exact: boolean; penalised: PenalisedToken[] } {
  const chooser = new Chooser(settings, attempt.number, run.model);
  const slot = slotOf(attempt, index);
  for (const { id } of attempt.steps.slice(0, index - slot.index)) chooser.commit(id);
  const step = attempt.steps[index]!;
  const { row } = step;

  const penalised: PenalisedToken[] = [];
  for (const id of chooser.penalties.targets()) {
    const rawLogit = row.logits[indexOf(row, id) ?? -1];
    if (rawLogit === undefined) continue;
    const terms = {};
    const logit = chooser.penalties.apply(id, rawLogit, terms, slot);
    if (logit !== rawLogit)
      penalised.push({ id, count: chooser.penalties.counts.get(id) ?? 0, rawLogit, terms, logit });
  }
  penalised.sort((a, b) => Math.abs(b.logit - b.rawLogit) - Math.abs(a.logit - a.rawLogit));

  if (choosesAlike(run, attempt, settings)) return { ...step, exact: true, penalised };
  const choice = chooser.choose(row, new Ranking(row.logits), undefined, slot);
  const exact = !givesOtherRows(run, attempt, settings) && settledPick(chooser, row, slot) === choice.id;
  return { ...choice, exact, penalised };
}

/**
 * Where `settings` would first leave the attempt, from the trace alone. Null if they certainly would not. It yields after
 * each token, so that a long attempt need not hold up its caller.
 */
export function* searchForParting(run: Run, attempt: Attempt, settings: Settings): Generator<void, Parting | null> {
  const chooser = choosesAlike(run, attempt, settings) ? null : new Chooser(settings, attempt.number, run.model);
  const needsParser = run.request.task === 'python' && differ(run.request.settings, settings, FUNCTION_STOP);
  const needsModel = givesOtherRows(run, attempt, settings);
  if (attempt.steps.length > 0 && (needsModel || needsParser)) {
    return { index: 0, exact: false, cause: needsModel ? 'token' : 'stop' };
  }

  let text = '';
  for (const [index, step] of attempt.steps.entries()) {
    if (chooser && step.changedBy !== 'user') {
      const id = settledPick(chooser, step.row);
      if (id === null) return { index, exact: false, cause: 'token' };
      if (id !== step.id) return { index, exact: true, cause: 'token', id };
    }
    chooser?.commit(step.id);
    text += step.text;

    const stopsNow =
      (step.thought === undefined && settings.stop_token_ids.includes(step.id)) ||
      index + 1 >= settings.max_new_tokens ||
      run.promptTokens + index + 1 >= run.model.contextLength ||
      stringStop(text, text.length - step.text.length, settings.stop_strings).state.status === 'fired' ||
      firedAmong(step, ['eos', 'fence', 'function']);
    const stoppedThen = step.stops.some(hasFired);
    // The trace credits one rule at a token, so another that fired with it cannot be ruled out.
    const hidden = stoppedThen && !stopsNow && firedAmong(step, ['stop_token', 'stop_string']);
    if (stopsNow !== stoppedThen) return { index, exact: !hidden, cause: 'stop' };
    yield;
  }
  return null;
}

/** Where step `index` stood in its block, in the pass that filled it. */
function slotOf({ previews, steps }: Attempt, index: number): Slot {
  const preview = previews?.find(({ pass }) => pass === steps[index]!.pass);
  if (!previews || !preview) return NEXT_TOKEN;
  const earlier = previews.filter(({ start, pass }) => start === preview.start && pass < preview.pass);
  const filled = preview.cells.flatMap((cell, slot) =>
    cell ? [] : (earlier.findLast(({ cells }) => cells[slot])?.cells[slot]?.id ?? []),
  );
  return { index: index - preview.start, filled };
}

/** The token that the chooser would pick from the whole row, or null if the stored part cannot tell. */
function settledPick(chooser: Chooser, row: StoredRow, slot: Slot = NEXT_TOKEN): number | null {
  const final = chooser.penalise(row, new Ranking(row.logits), slot);
  const greedy = chooser.sampling.temperature <= 0;
  let ceiling = row.floor;
  for (const id of chooser.penalties.targets()) {
    if (indexOf(row, id) !== undefined) continue;
    // Its logit is somewhere below the floor. Penalties keep the order of logits, so this bounds where it ends up.
    if (!greedy) return null;
    ceiling = Math.max(ceiling, chooser.penalties.apply(id, row.floor, undefined, slot));
  }
  if (greedy) return final.peak > ceiling ? row.ids[final.at(0)!]! : null;

  // More mass in the tail can only move the pick down the ranking, so the bounds enclose the true pick.
  const [least, most] = tailBounds(row).map((tail) => chooser.pick(final, tail, slot));
  const depth = Math.min(least!.survivors!.depth, most!.survivors!.depth);
  const known = depth > ceiling || row.tail.length === 0;
  return known && least!.index === most!.index ? row.ids[least!.index]! : null;
}

const FUNCTION_STOP: SettingName[] = ['function_stop', 'min_tokens_before_stop_check', 'min_function_body_statements'];

const NO_BEARING_ON_A_PICK: SettingName[] = [
  ...FUNCTION_STOP,
  'stop_strings',
  'max_new_tokens',
  'checks',
  'max_retries',
  'speculation',
];

function choosesAlike({ request }: Run, attempt: Attempt, settings: Settings): boolean {
  const otherRungs =
    attempt.number === 1 ? /^retry/ : attempt.number === 2 ? /^(retry3|temp|top_p)/ : /^(retry2|temp|top_p)/;
  const otherMode = attempt.previews ? [] : ['block_size', 'threshold'];
  const names = (Object.keys(settings) as SettingName[]).filter(
    (name) => !NO_BEARING_ON_A_PICK.includes(name) && !otherRungs.test(name) && !otherMode.includes(name),
  );
  return !differ(request.settings, settings, names);
}

/** Whether the settings may give the model another prompt, or fill a block in another order. */
function givesOtherRows(run: Run, attempt: Attempt, settings: Settings): boolean {
  if (attempt.previews) return !choosesAlike(run, attempt, settings);
  return differ(run.request.settings, settings, ['mode', 'thinking']);
}

function differ(a: Settings, b: Settings, names: SettingName[]): boolean {
  return names.some((name) => String(a[name]) !== String(b[name]));
}

function firedAmong(step: Step, rules: string[]): boolean {
  return step.stops.some(({ rule, status }) => status === 'fired' && rules.includes(rule));
}
