import { Control } from './control.ts';
import { runRequest, type Setup } from './run.ts';
import { hasFired } from './stops.ts';
import type { Branch, RunRequest, Step } from './trace.ts';
import type { Parting } from './what-if.ts';

/** As much of a finished step as is needed to follow it again. */
export interface Footprint {
  id: number;
  forced: boolean;
  stopped: boolean;
}

export function footprintOf({ id, changedBy, stops }: Step): Footprint {
  return { id, forced: changedBy === 'user', stopped: stops.some(hasFired) };
}

/**
 * Leads the model along an attempt under the settings of `request`, and returns where they first leave it, or null if
 * they never do. It yields between passes, and may be abandoned there.
 */
export async function* findParting(
  attempt: number,
  trail: Footprint[],
  request: RunRequest,
  setup: Omit<Setup, 'control'>,
): AsyncGenerator<void, Parting | null> {
  if (trail.length === 0) return null;
  const { branch, trusted } = replayOf(attempt, trail, request);
  const replay = runRequest({ ...request, branch }, { ...setup, control: new Control() });
  let index = 0;
  for await (const event of replay) {
    yield;
    if (event.type !== 'step') continue;
    const before = trail[index]!;
    const now = footprintOf(event.step);
    const id = before.forced ? now.id : (event.step.insteadOf ?? now.id);
    if (id !== before.id) return { index, exact: index >= trusted, cause: 'token', id };
    if (now.stopped !== before.stopped) return { index, exact: true, cause: 'stop' };
    if (++index === trail.length) break;
  }
  return null;
}

/** The tokens to give the replay, and the index from which another token in it is certain. */
function replayOf(attempt: number, trail: Footprint[], request: RunRequest): { branch: Branch; trusted: number } {
  const { mode, block_size } = request.settings;
  if (mode === 'token') return { branch: { attempt, tokenIds: trail.map(({ id }) => id) }, trusted: 0 };
  // Given tokens change the order in which a block fills, so it gets only those that the user gave. Going on from a
  // parting gives other tokens again, so inside a block with a forced one, a parting is only an estimate.
  const lastForced = trail.findLastIndex(({ forced }) => forced);
  if (lastForced < 0) return { branch: { attempt, tokenIds: [] }, trusted: 0 };
  return { branch: request.branch!, trusted: (Math.floor(lastForced / block_size) + 1) * block_size };
}
