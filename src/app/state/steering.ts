import type { Engine } from '../../core/engine/client.ts';
import { rungOf } from '../../decoding/rungs.ts';
import { hasSameTokens, isSameModel } from '../../decoding/same-model.ts';
import type { Settings } from '../../decoding/settings.ts';
import type { RunModel } from '../../decoding/trace.ts';
import { blockStartOf } from './blocks.ts';
import { isOnOffer, shortName } from './catalogue.ts';
import { generate, step, stop, useGeneration } from './generation.ts';
import { keep } from './history.ts';
import { offerToLoad, requireEngine, useModel, wrongModelError } from './model.ts';
import { act, RemediableError } from './notice.ts';
import { recallRun } from './recall.ts';
import { takeAnswer } from './sql/queries.ts';
import { type Entry, type Focus, getFocus, positionOf, show } from './viewer.ts';
import { cursorAtFork } from './visits.ts';
import { checkedRequest, draftIdOnShow, getDraft, requestOfControls } from './workspace/store.ts';

/** Runs the prompt and settings in the controls. With `oneToken` it holds after the first token. */
export async function runPrompt({ oneToken = false } = {}): Promise<void> {
  requireEngine();
  const request = checkedRequest();
  const draft = draftIdOnShow();
  const { database, message } = getDraft();
  await generate({
    request: { ...request, ...(request.task === 'sql' && database !== null && { database }) },
    messageEdit: message,
    paused: oneToken,
    onStart(entry): void {
      show(entry, draft);
      if (oneToken) step();
    },
  });
}

/** One more token of the run in progress, or the first token of a new one. */
export async function stepForward(): Promise<void> {
  if (useGeneration.getState().status === 'idle') await runPrompt({ oneToken: true });
  else step();
}

/** Takes back the chosen token, or its whole block, and all after it, and holds there. */
export async function stepBack(): Promise<void> {
  const focus = getFocus();
  if (!focus) return;
  const { entry, run, attempt, following } = focus;
  const newest = Math.max(attempt.steps.length - 1, attempt.previews?.at(-1)?.start ?? 0);
  const at = blockStartOf(attempt, following ? newest : positionOf(focus));
  const losesOneStep = isLive(entry) && run.attempts.length === 1 && following;
  await branch(focus, at, { paused: true, replace: losesOneStep, settings: run.request.settings });
}

/** Branches at the chosen token, with a candidate or typed text in its place. A paused run stays paused. */
export async function force(replacement: { id: number } | { text: string }): Promise<void> {
  const focus = getFocus();
  if (focus)
    await branch(focus, positionOf(focus), { ...replacement, paused: useGeneration.getState().status === 'paused' });
}

/** Keeps the tokens before `index`, and goes on from there with the settings in the controls. */
export async function continueFrom(index: number): Promise<void> {
  const focus = getFocus();
  if (focus) await branch(focus, index, {});
}

interface BranchOptions {
  id?: number;
  text?: string;
  settings?: Settings;
  paused?: boolean;
  /** Takes the place of the run in progress, instead of standing beside it. */
  replace?: boolean;
}

async function branch({ entry, run, attempt }: Focus, at: number, options: BranchOptions): Promise<void> {
  const { tests: _, ...request } = run.request;
  const controls = requestOfControls();
  const draft = draftIdOnShow();
  const { id, text, paused = false, replace = false, settings = controls.settings } = options;
  requireModel(run.model);
  const tokenIds = [...attempt.steps.slice(0, at).map((kept) => kept.id), ...(id === undefined ? [] : [id])];
  const beamChosen = attempt.steps.slice(0, at).flatMap(({ changedBy }, index) => (changedBy === 'beam' ? index : []));
  const inherited = entry.fork && { ...entry.fork, at: Math.min(entry.fork.at, at) };
  if (replace) stop({ discard: true });
  if (entry.source === 'lesson') void act(() => keep(entry));
  await generate({
    request: {
      ...request,
      ...(controls.tests && { tests: controls.tests }),
      settings,
      branch: {
        attempt: attempt.number,
        rung: rungOf(attempt),
        tokenIds,
        ...(beamChosen.length > 0 && { beamChosen }),
        ...(text && { text }),
        ...(id !== undefined && { forced: true }),
      },
    },
    fork: replace ? inherited : { root: entry.fork?.root ?? entry.id, at },
    paused,
    onStart: (branched) => show(branched, draft),
  });
}

/** Shows another branch of the run on show. The controls stay as they are. */
export async function showBranch(id: string): Promise<void> {
  const draft = draftIdOnShow();
  const { live } = useGeneration.getState();
  const entry = live?.id === id ? live : await recallRun(id);
  if (!entry) return;
  show(entry, draft, entry === live ? {} : cursorAtFork(entry));
  takeAnswer(entry);
}

function isLive(entry: Entry): boolean {
  return useGeneration.getState().live?.id === entry.id;
}

/** Token ids mean nothing to another model, so a branch needs the one that made the run. */
function requireModel(model: RunModel): void {
  const { name } = model;
  const loaded = useModel.getState().engine?.info;
  if (loaded && hasSameTokens(loaded, model)) return;
  const message = `To branch from this run, load the model that made it: ${shortName(name)}.`;
  throw isOnOffer(name) ? new RemediableError(message, offerToLoad(name)) : new Error(message);
}

/** The engine, if it gives the logits that made this run. Otherwise the error offers that model, where it can. */
export function requireSameModel(model: RunModel): Engine {
  const { engine } = useModel.getState();
  if (engine && isSameModel(engine.info, model)) return engine;
  const { name, weights, backend } = model;
  const message = `This needs the model that made the run: ${shortName(name)} (${weights} weights, ${backend} backend).`;
  throw wrongModelError(message, name);
}
