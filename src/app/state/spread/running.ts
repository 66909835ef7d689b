import { newId } from '../../../common/ids.ts';
import { messageOf } from '../../../common/wording.ts';
import { checkSeeds, type SamplePlace, sample } from '../../../core/sampling.ts';
import { settingsOf } from '../../../decoding/close-token.ts';
import type { Run, RunRequest } from '../../../decoding/trace.ts';
import type { Sample } from '../../../formats/spread-file.ts';
import { closeBrokenRun } from '../broken-run.ts';
import { Checkpoints } from '../checkpoints.ts';
import { core } from '../core.ts';
import { clearFailure, type Turn, takeModel, withQuestion } from '../generation.ts';
import { requireRunnable } from '../model.ts';
import { act } from '../notice.ts';
import { runFiles } from '../sharing/run-files.ts';
import { takeAnswer } from '../sql/queries.ts';
import { refresh } from '../viewer.ts';
import type { MessageEdit } from '../workspace/draft.ts';
import { keepSpread } from './kept.ts';
import { resultsOn } from './results.ts';
import { isFinished, sampleOf, unfinishedSample } from './sample.ts';
import { holdSpread, leafEntry, leafId, type SpreadEntry } from './store.ts';

export interface SpreadOrder {
  /** One for each column. They differ only in their settings. */
  requests: RunRequest[];
  seeds: number;
  /** For SQL: the message as the user has rewritten it. */
  messageEdit?: MessageEdit | null;
  /** For SQL: the right query for the question. */
  gold?: string | undefined;
  /** Called once, when the first run exists. */
  onStart(entry: SpreadEntry): void;
  onEnd?(run: Run, place: SamplePlace): void;
}

/** The runs under way, by their ids as leaves. One that has ended is packed at once, and only its sample stays. */
const growing = new Map<string, { run: Run; place: SamplePlace }>();

export const growingRun = (id: string): Run | undefined => growing.get(id)?.run;

/**
 * Stops any run in progress, then runs each request over the seeds, and keeps all in the history as one spread. Requests
 * that cannot be run throw before anything on the page changes.
 */
export async function runSpread(order: SpreadOrder): Promise<void> {
  const requests = order.requests.map((request) => ({ ...request, settings: requireRunnable(request.settings) }));
  for (const { settings } of requests) checkSeeds(settings.seed, order.seeds);
  await takeModel((turn) => follow({ ...order, requests }, turn));
}

async function follow(order: SpreadOrder, { engine, signal, onBegin, paced }: Turn): Promise<void> {
  const questions = await Promise.all(order.requests.map((request) => withQuestion({ ...order, request })));
  const { database } = questions[0]!;
  const results = database && (await resultsOn(database, order.gold));
  const provenance = { id: newId(), createdAt: Date.now(), source: 'live' as const };
  const idOf = (run: Run, { column }: SamplePlace): string => leafId(provenance.id, column, run.request.settings.seed);
  const columns = questions.map(({ request }) => ({
    request: {
      ...request,
      settings: settingsOf({ request, model: engine.info }),
      ...(database && { database: database.name }),
    },
    ...(results?.gold && { gold: results.gold }),
    /** By offset, with gaps. */
    samples: [] as Sample[],
  }));
  const checkpoints = new Checkpoints(keepSpread);
  /** The ids of those of `growing` that are not drawn as they stand. */
  const changed = new Set<string>();
  let entry: SpreadEntry | undefined;
  let hasNewFile = false;
  let isLive = true;

  const drawing = paced(() => {
    for (const id of changed) {
      const { run, place } = growing.get(id)!;
      columns[place.column]!.samples[place.offset] = unfinishedSample(run);
      refresh(leafEntry(provenance, id, run));
    }
    changed.clear();
    const drawn = columns.map(({ samples, ...column }) => ({ ...column, samples: samples.filter(Boolean) }));
    if (drawn.every(({ samples }) => samples.length === 0)) return false;
    const isFirst = !entry;
    entry = { ...provenance, isLive, spread: { model: engine.info.name, seeds: order.seeds, columns: drawn } };
    holdSpread(entry);
    if (isFirst) {
      clearFailure();
      order.onStart(entry);
    }
    if (hasNewFile) checkpoints.update(entry);
    hasNewFile = false;
    return true;
  });

  function onUpdate(run: Run, place: SamplePlace): void {
    if (run.attempts.length === 0) return;
    growing.set(idOf(run, place), { run, place });
    changed.add(idOf(run, place));
    drawing.soon();
  }

  async function pack(run: Run, place: SamplePlace): Promise<void> {
    // A stop can fall between two attempts, and then leaves no trace in the run.
    const { max_retries, votes } = run.request.settings;
    const brief = signal.aborted && max_retries * votes > 1 ? unfinishedSample(run) : sampleOf(run);
    const isQuery = isFinished(brief) && brief.mark !== 'invalid';
    const [file, result] = await Promise.all([runFiles.write(run), isQuery && results?.of(brief.output)]);
    const id = idOf(run, place);
    columns[place.column]!.samples[place.offset] = { ...brief, ...(result && { result }), file };
    growing.delete(id);
    changed.delete(id);
    refresh(leafEntry(provenance, id, run));
    takeAnswer(leafEntry(provenance, id, run));
    hasNewFile = true;
    drawing.soon();
  }

  function onEnd(run: Run, place: SamplePlace): Promise<void> {
    order.onEnd?.(run, place);
    return pack(run, place);
  }

  try {
    const requests = questions.map(({ request }) => request);
    await sample(core, engine, requests, order.seeds, { database, signal, onBegin, onUpdate, onEnd });
  } catch (error) {
    const broken = [...growing.values()];
    await Promise.allSettled(
      broken.map(({ run, place }) => pack(run.outcome ? run : closeBrokenRun(run, messageOf(error)), place)),
    );
    throw error;
  } finally {
    isLive = false;
    drawing.now();
    growing.clear();
    checkpoints.end();
    if (entry) void act(() => keepSpread(entry!));
  }
}
