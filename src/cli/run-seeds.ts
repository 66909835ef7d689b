import type { Core } from '../core/decodescope.ts';
import type { Engine } from '../core/engine/client.ts';
import { checkSeeds, sample } from '../core/sampling.ts';
import { resultsBySeed } from '../core/scripting/results.ts';
import type { Database } from '../core/sqlite/database.ts';
import { failsTests, type RunRequest } from '../decoding/trace.ts';
import { MOST_SEEDS } from '../formats/seeds.ts';
import { isIdle } from '../tasks/settings.ts';
import { type Options, UsageError } from './arguments.ts';
import { outcomeOf } from './run-outcome.ts';
import { clearProgress, output, STATUS, showProgress, tell } from './terminal.ts';

/** The value of `--count`, if it is given. */
export function countOf({ count, out }: Options): number | undefined {
  if (count === undefined) return undefined;
  if (!/^\d+$/.test(count) || Number(count) < 1 || Number(count) > MOST_SEEDS) {
    throw new UsageError(`--count is "${count}", but must be a whole number from 1 to ${MOST_SEEDS}.`);
  }
  if (out) throw new UsageError('--out saves one run, so it does not go with --count. Use --json to keep the answers.');
  return Number(count);
}

/** Runs `count` seeds together, prints their answers in order, and gives the exit status. */
export async function runSeeds(
  core: Core,
  engine: Engine,
  request: RunRequest,
  count: number,
  { database, signal, json }: { database: Database | undefined; signal: AbortSignal; json: boolean | undefined },
): Promise<number> {
  const { seed } = request.settings;
  checkSeeds(seed, count);
  if (count > 1 && isIdle('seed', { ...request.settings, max_retries: 1, votes: 1 }, request.task)) {
    const remedy = `${request.settings.num_beams > 1 ? '--set num_beams=1 ' : ''}--set temperature=0.8`;
    tell(`These settings draw nothing, so every seed has the same first attempt. Try ${remedy}.`);
  }
  const outcomes = new Map<number, string>();
  const warnings = new Set<string>();
  const runs = await resultsBySeed((onEnd) =>
    sample(core, engine, [request], count, {
      database,
      signal,
      onEnd(run, place) {
        onEnd(run, place);
        outcomes.set(place.offset, outcomeOf(run));
        for (const warning of run.promptWarnings ?? []) warnings.add(warning);
        showProgress(`${outcomes.size} of ${count} seeds`);
      },
    }),
  );
  clearProgress();
  if (json) await output(`${JSON.stringify({ runs })}\n`);
  for (const [offset, result] of runs.entries()) {
    if (!json) await output(`--- seed ${seed + offset}\n${result.output}\n`);
    tell(`Seed ${seed + offset}: ${outcomes.get(offset)}`);
  }
  for (const warning of warnings) tell(warning);
  if (signal.aborted) return STATUS.interrupted;
  return runs.every((result) => result.valid && !failsTests(result)) ? STATUS.done : STATUS.belowBar;
}
