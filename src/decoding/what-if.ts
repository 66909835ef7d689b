import { Chooser, type Offer } from './chooser.ts';
import { type Divergence, outgrewRewind } from './divergence.ts';
import { ENGINE_SETTINGS } from './engines.ts';
import { Ranking } from './ranking.ts';
import { indexOf } from './row.ts';
import { rungOf, samplingFor, searchesBeams } from './rungs.ts';
import type { Settings } from './settings.ts';
import type { Tail } from './softmax.ts';
import { STAGES } from './stages/list.ts';
import { NEXT_TOKEN, type Slot } from './stages/stage.ts';
import { checkStops, hasFired, LOOP_STOPS } from './stops/rules.ts';
import { STOP_SETTINGS } from './stops/settings.ts';
import { tailBounds } from './stored-row.ts';
import type { Bearing, TaskTraits } from './task.ts';
import type { Attempt, Candidate, Choice, Run, Step } from './trace.ts';

/** A token that the penalties move at one step. */
export interface PenalisedToken extends Pick<Candidate, 'id' | 'rawLogit' | 'terms' | 'logit'> {
  /** How often it occurs among the tokens that they count. */
  count: number;
}

/**
 * How `settings` would choose at step `index`, after the same tokens. `exact` says whether the stored row settles the
 * pick. Logits are always exact; with changed settings, probabilities take the unstored tokens from a histogram. One row
 * says nothing of a beam search, so with beams on either side it gives the step as it was.
 */
export function reconsider(
  run: Run,
  shown: Attempt,
  index: number,
  asked: Settings,
  task: TaskTraits,
): Choice & { exact: boolean; penalised: PenalisedToken[] } {
  const attempt = writerOf(run, shown, index);
  const settings = involvesBeams(run, attempt, asked) ? run.request.settings : asked;
  const chooser = chooserFor(run, attempt, settings);
  const slot = slotOf(attempt, index);
  for (const { id } of attempt.steps.slice(0, index - slot.index)) chooser.commit(id);
  const step = attempt.steps[index]!;
  const offer = offerAt(step, slot);
  const penalised = penalisedIn(offer, chooser);

  if (choosesAlike(run, attempt, settings, task)) return { ...step, exact: true, penalised };
  const choice = chooser.choose(offer);
  const exact =
    !givesOtherRows(run, attempt, settings, task) &&
    settledPick(run, chooser, step, slot) === choice.id &&
    (choice.id === step.id || !isGuided(run, attempt, task));
  // The stored tail is rough, and under a mask it lacks tokens. The model's own probabilities have not changed.
  const known = step.candidates.reduce((a, b) => (b.rawLogit > a.rawLogit ? b : a));
  const candidates = choice.candidates.map((each) => ({
    ...each,
    rawProbability: known.rawProbability * Math.exp(each.rawLogit - known.rawLogit),
  }));
  return { ...choice, candidates, exact, penalised };
}

/**
 * Where `settings` would first leave the attempt, from the trace alone. Null if they certainly would not. It yields after
 * each token, so that a long attempt need not hold up its caller.
 */
export function* searchForDivergence(
  run: Run,
  attempt: Attempt,
  settings: Settings,
  task: TaskTraits,
): Generator<void, Divergence | null> {
  const needsModel = givesOtherRows(run, attempt, settings, task);
  const needsTask = differ(run.request.settings, settings, bearingOn('stops', task));
  if (attempt.steps.length > 0 && (needsModel || needsTask)) {
    return { index: 0, exact: false, cause: needsModel ? 'token' : 'stop' };
  }

  const writers = attempt.steps.map((_, index) => writerOf(run, attempt, index));
  const isSearchedAnew = (writer: Attempt): boolean =>
    involvesBeams(run, writer, settings) && !searchesAlike(run, settings, task);
  if ([...new Set(writers)].some(isSearchedAnew)) return { index: 0, exact: false, cause: 'token' };
  const changed = [...new Set(writers)]
    .filter((writer) => !involvesBeams(run, writer, settings))
    .filter((writer) => !choosesAlike(run, writer, settings, task));
  const choosers = new Map(changed.map((writer) => [writer, chooserFor(run, writer, settings)]));
  const rewindBudget = outgrewRewind(run, attempt, attempt.steps.length - 1) ? attempt.steps.length : undefined;
  const limits = { settings, model: run.model, promptTokens: run.promptTokens, rewindBudget };
  let text = '';
  for (const [index, step] of attempt.steps.entries()) {
    const chooser = choosers.get(writers[index]!);
    if (chooser && step.changedBy !== 'user') {
      const id = settledPick(run, chooser, step);
      // Guidance has not judged every token that another pick could land on.
      const isUnjudged = id !== step.id && isGuided(run, attempt, task);
      if (id === null || isUnjudged) return { index, exact: false, cause: 'token' };
      if (id !== step.id) return { index, exact: true, cause: 'token', id };
    }
    for (const each of choosers.values()) each.commit(step.id);
    text += step.text;

    const progress = { token: step, isThinking: step.thought !== undefined, text, added: step.text, length: index + 1 };
    const taskStops = step.stops.filter(({ rule }) => !Object.hasOwn(LOOP_STOPS, rule));
    const stopsNow = checkStops(progress, limits, taskStops).stops.some(hasFired);
    const stoppedBy = step.stops.find(hasFired)?.rule;
    // The trace credits one rule at a token, so a rule of the task's that fired after one of these cannot be ruled out.
    const mayHideAnother = stoppedBy === 'stop_token' || stoppedBy === 'stop_string';
    if (stopsNow !== (stoppedBy !== undefined)) return { index, exact: !mayHideAnother, cause: 'stop' };
    yield;
  }
  return null;
}

/** The attempt that chose step `index`, of which a rewound one holds only a copy. */
export function writerOf(run: Run, attempt: Attempt, index: number): Attempt {
  const { rewind } = attempt;
  const earlier = rewind && index < rewind.index && run.attempts.find(({ number }) => number === rewind.attempt);
  return earlier && earlier.number < attempt.number ? writerOf(run, earlier, index) : attempt;
}

/** Whether this attempt is a beam search, or would be one under `settings`. */
export function involvesBeams({ request }: Run, attempt: Attempt, settings: Settings): boolean {
  return [request.settings, settings].some((each) => searchesBeams(each, rungOf(attempt)));
}

/** A rule that only touches a rival beam can still change the winner, so the stop rules must agree too. */
function searchesAlike({ request }: Run, settings: Settings, task: TaskTraits): boolean {
  const stages = STAGES.filter(({ kind }) => kind !== 'sampler');
  const groups = [...stages.map((stage) => stage.settings), ENGINE_SETTINGS, STOP_SETTINGS];
  const ofTask = [...bearingOnRows(task), ...bearingOn('vetoes', task), ...bearingOn('stops', task)];
  return !differ(request.settings, settings, [
    'num_beams',
    'length_penalty',
    ...groups.flatMap(Object.keys),
    ...ofTask,
  ]);
}

function chooserFor({ model, promptIds, labels }: Run, attempt: Attempt, settings: Settings): Chooser {
  return new Chooser(settings, attempt, model, promptIds, { label: (id) => labels[id] });
}

function offerAt({ row, candidates }: Step, slot: Slot): Offer {
  const vetoes = candidates.flatMap(({ id, veto, vetoKind }) =>
    veto === undefined ? [] : [[id, { kind: vetoKind!, reason: veto }] as const],
  );
  const masked = row.masked && new Set(row.masked);
  const allowed =
    masked && new Ranking(row.logits.map((logit, at) => (masked.has(row.ids[at]!) ? Number.NEGATIVE_INFINITY : logit)));
  return { row, raw: new Ranking(row.logits), slot, vetoes: new Map(vetoes), allowed };
}

/** Those that are moved most come first. */
function penalisedIn(offer: Offer, chooser: Chooser): PenalisedToken[] {
  const distribution = chooser.apply(offer);
  const { logits } = distribution.adjusted();
  const tokens = distribution.adjustedIds().map((id) => {
    const index = indexOf(offer.row, id)!;
    const { terms } = distribution.fateOf(id);
    return { id, count: chooser.timesCounted(id), rawLogit: offer.row.logits[index]!, terms, logit: logits[index]! };
  });
  const shift = ({ logit, rawLogit }: PenalisedToken): number => Math.abs(logit - rawLogit);
  return tokens.filter(({ logit, rawLogit }) => logit !== rawLogit).sort((a, b) => shift(b) - shift(a));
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
function settledPick({ promptIds }: Run, chooser: Chooser, step: Step, slot: Slot = NEXT_TOKEN): number | null {
  if (chooser.pipeline.some(({ whatIf }) => !whatIf) || (chooser.readsPrompt && !promptIds)) return null;
  const offer = offerAt(step, slot);
  const draw = chooser.draw(slot);
  const pickWith = (tail: Tail): { id: number | null; isSummed: boolean; course: string } => {
    const distribution = chooser.apply({ ...offer, row: { ...step.row, tail } });
    const id = distribution.pick(draw);
    return { id: distribution.isSettled ? id : null, isSummed: distribution.isSummed, course: distribution.course };
  };
  // On one course, more mass in the tail can only move a draw down the ranking, so the bounds enclose the true pick.
  const [least, most] = tailBounds(step.row);
  const { id, isSummed, course } = pickWith(least);
  if (!isSummed || id === null) return id;
  const other = pickWith(most);
  return other.id === id && other.course === course ? id : null;
}

function isGuided({ request }: Run, { rewind, previews }: Attempt, task: TaskTraits): boolean {
  return !previews && task.mayVeto(request.settings, !!rewind);
}

function choosesAlike({ request }: Run, attempt: Attempt, settings: Settings, task: TaskTraits): boolean {
  const names = [
    ...STAGES.flatMap((stage) => Object.keys(stage.settings)),
    ...Object.keys(ENGINE_SETTINGS),
    // The length ramp raises the stop tokens, and the minimum length bans them.
    ...['seed', 'stop_token_ids'],
    ...bearingOnRows(task),
    ...(attempt.previews ? ['block_size', 'threshold'] : bearingOn('vetoes', task)),
  ];
  const before = { ...request.settings, ...attempt.sampling };
  return !differ(before, { ...settings, ...samplingFor(settings, rungOf(attempt)) }, names);
}

/** Whether the settings may give the model another prompt, veto other tokens, or fill a block in another order. */
function givesOtherRows(run: Run, attempt: Attempt, settings: Settings, task: TaskTraits): boolean {
  if (attempt.previews) return !choosesAlike(run, attempt, settings, task);
  return differ(run.request.settings, settings, [...bearingOnRows(task), ...bearingOn('vetoes', task)]);
}

function bearingOnRows(task: TaskTraits): string[] {
  return ['mode', 'thinking', ...bearingOn('prompt', task)];
}

function bearingOn(what: Bearing, { bearings }: TaskTraits): string[] {
  return Object.keys(bearings).filter((name) => bearings[name] === what);
}

function differ(a: object, b: object, names: string[]): boolean {
  return names.some((name) => JSON.stringify(Reflect.get(a, name)) !== JSON.stringify(Reflect.get(b, name)));
}
