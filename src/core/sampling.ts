import type { Run, RunRequest } from '../decoding/trace.ts';
import { MOST_SEEDS } from '../formats/seeds.ts';
import { rangeOf } from '../tasks/settings.ts';
import type { Engine } from './engine/client.ts';
import type { Generation, RunOptions } from './generation.ts';

/** Throws unless `count` is in range, and so are that many seeds from `seed` upwards. */
export function checkSeeds(seed: number, count: unknown): asserts count is number {
  if (typeof count !== 'number' || !Number.isInteger(count) || count < 1 || count > MOST_SEEDS) {
    const given = typeof count === 'string' ? JSON.stringify(count) : String(count);
    throw new RangeError(`count is ${given}, but must be a whole number from 1 to ${MOST_SEEDS}.`);
  }
  const last = seed + count - 1;
  const { schema, words } = rangeOf('seed');
  if (!schema.safeParse(last).success) {
    throw new RangeError(`${count} seeds from ${seed} end at ${last}, but a seed must be ${words}.`);
  }
}

/** Which run of a sample: the index of its request, and how far its seed lies above that request's. */
export interface SamplePlace {
  column: number;
  offset: number;
}

export interface SampleOptions extends Omit<RunOptions, 'onUpdate'> {
  onUpdate?(run: Run, place: SamplePlace): void;
  /** Given each run that began, once it has ended. The runs are not kept here, since 64 traces can be large. */
  onEnd(run: Run, place: SamplePlace): unknown;
}

/**
 * Runs each request for `count` seeds, all at once and in the caller's turn. The first failure stops the others, and is
 * thrown when they have ended.
 */
export async function sample(
  core: Generation,
  engine: Engine,
  asked: RunRequest[],
  count: number,
  { signal, onUpdate, onEnd, ...options }: SampleOptions,
): Promise<void> {
  const { database } = options;
  const requests = database ? await Promise.all(asked.map((each) => core.withDatabase(each, database, engine))) : asked;
  const failure = new AbortController();

  async function runAt(place: SamplePlace): Promise<void> {
    const { settings, ...request } = requests[place.column]!;
    const run = await core.generate(
      engine,
      { ...request, settings: { ...settings, seed: settings.seed + place.offset } },
      {
        ...options,
        signal: AbortSignal.any(signal ? [signal, failure.signal] : [failure.signal]),
        onUpdate: (latest) => onUpdate?.(latest, place),
      },
    );
    if (run) await onEnd(run, place);
  }

  // Seed by seed, so that a sample that is stopped has about as many runs of each request.
  const places = Array.from({ length: count }, (_, offset) => requests.map((_, column) => ({ column, offset }))).flat();
  await Promise.all(places.map((place) => runAt(place).catch((error) => failure.abort(error))));
  failure.signal.throwIfAborted();
}
