import { runRequest, type Setup } from './run.ts';
import { hasFired } from './stops.ts';
import type { RunRequest, Step } from './trace.ts';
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
 * they never do. It yields between passes.
 */
export async function* findParting(
  attempt: number,
  trail: Footprint[],
  request: RunRequest,
  setup: Setup,
): AsyncGenerator<void, Parting | null> {
  if (trail.length === 0) return null;
  // Giving tokens to a block would change how it fills, so there only those that the user gave are given again.
  const givenCount = request.settings.mode === 'block' ? trail.findLastIndex(({ forced }) => forced) + 1 : trail.length;
  const branch = { attempt, tokenIds: trail.slice(0, givenCount).map(({ id }) => id) };
  let index = 0;
  for await (const event of runRequest({ ...request, branch }, setup)) {
    if (setup.control.stopped) throw new DOMException('A newer request took over the model.', 'AbortError');
    yield;
    if (event.type !== 'step') continue;
    const before = trail[index]!;
    const now = footprintOf(event.step);
    const id = before.forced ? now.id : (event.step.insteadOf ?? now.id);
    if (id !== before.id) return { index, exact: true, cause: 'token', id };
    if (now.stopped !== before.stopped) return { index, exact: true, cause: 'stop' };
    if (++index === trail.length) break;
  }
  return null;
}
