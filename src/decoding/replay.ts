import { Control } from './control.ts';
import { type Divergence, outgrewRewind } from './divergence.ts';
import { usesChance } from './engines.ts';
import { runRequest, type Setup } from './run.ts';
import { rungOf, searchesBeams } from './rungs.ts';
import { hasFired } from './stops/rules.ts';
import type { Attempt, Branch, Run, RunRequest } from './trace.ts';

/** As much of a finished step as is needed to follow it again. */
interface RecordedStep {
  id: number;
  forced: boolean;
  stopped: boolean;
}

/** What is needed to lead the model along an attempt again. It is small enough to send to a worker. */
export interface Recording extends Required<Pick<Attempt, 'number' | 'rung'>> {
  steps: RecordedStep[];
  /** How many of them a rewind copied from attempts with other draws. */
  kept: number;
  /** It was a beam search. */
  searched: boolean;
  /** The prompt as the model read it, and the one setting that bears on that. */
  prompt: { text: string; thinking: boolean };
}

export function recordingOf(run: Run, attempt: Attempt): Recording {
  const steps = attempt.steps.map(({ id, stops, changedBy, candidates }, index) => ({
    id,
    forced:
      changedBy === 'user' ||
      changedBy === 'beam' ||
      (changedBy === 'veto' && candidates.some(({ vetoKind }) => vetoKind && vetoKind !== 'task')),
    stopped: stops.some(hasFired) && !outgrewRewind(run, attempt, index),
  }));
  const prompt = { text: run.promptText, thinking: run.request.settings.thinking };
  const rung = rungOf(attempt);
  const searched = searchesBeams(run.request.settings, rung);
  return { number: attempt.number, rung, steps, kept: attempt.rewind?.index ?? 0, searched, prompt };
}

/**
 * Leads the model along an attempt under the settings of `request`, and returns where they first leave it, or null if
 * they never do. It yields between passes, and may be abandoned there.
 */
export async function* findDivergence(
  attempt: Recording,
  request: RunRequest,
  setup: Omit<Setup, 'control'>,
): AsyncGenerator<void, Divergence | null> {
  const { steps } = attempt;
  if (steps.length === 0) return null;
  // A beam search cannot be led along given tokens. It runs again from where it began, which only a run's first can.
  const runsAgain = attempt.searched || searchesBeams(request.settings, attempt.rung);
  const start = request.branch ?? { attempt: 1, tokenIds: [] };
  if ((runsAgain && attempt.number !== start.attempt) || !(await readsSamePrompt(attempt, request, setup))) {
    return { index: 0, exact: false, cause: 'token' };
  }
  const { branch, trusted } = runsAgain ? { branch: start, trusted: 0 } : branchFor(attempt, request);
  const replay = runRequest({ ...request, branch }, { ...setup, control: new Control() });
  let index = 0;
  for await (const event of replay) {
    yield;
    if (event.type !== 'step') continue;
    const before = steps[index]!;
    const now = event.step;
    const id = before.forced || runsAgain ? now.id : (now.insteadOf ?? now.id);
    if (id !== before.id) return { index, exact: index >= trusted, cause: 'token', id };
    if (now.stops.some(hasFired) !== before.stopped) return { index, exact: true, cause: 'stop' };
    if (++index === steps.length) break;
  }
  return null;
}

/** With another prompt template, the model's answer would not be about this run. */
async function readsSamePrompt(
  { prompt }: Recording,
  request: RunRequest,
  setup: Omit<Setup, 'control'>,
): Promise<boolean> {
  const settings = { ...request.settings, thinking: prompt.thinking };
  const { value: start } = await runRequest({ ...request, settings }, { ...setup, control: new Control() }).next();
  return start?.type === 'start' && start.promptText === prompt.text;
}

/** The tokens to give the replay, and the index from which another token in it is certain. */
function branchFor({ number, rung, steps, kept }: Recording, request: RunRequest): { branch: Branch; trusted: number } {
  const place = { attempt: number, rung };
  const { mode, block_size } = request.settings;
  const isDrawn = rung !== 1 || usesChance(request.settings);
  if (mode === 'token')
    return { branch: { ...place, tokenIds: steps.map(({ id }) => id) }, trusted: isDrawn ? kept : 0 };
  // Given tokens change the order in which a block fills, so it gets only those that the user gave. Going on from a
  // divergence gives other tokens again, so inside a block with a forced one, a divergence is only an estimate.
  const lastForced = steps.findLastIndex(({ forced }) => forced);
  if (lastForced < 0) return { branch: { ...place, tokenIds: [] }, trusted: 0 };
  return { branch: request.branch!, trusted: (Math.floor(lastForced / block_size) + 1) * block_size };
}
