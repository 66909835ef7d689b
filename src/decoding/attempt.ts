import { Chooser } from './chooser.ts';
import type { Control } from './control.ts';
import type { Tokenizer } from './model.ts';
import type { Prediction, Predictor } from './predictor.ts';
import { Ranking } from './ranking.ts';
import { storeRow } from './row.ts';
import type { Settings } from './settings.ts';
import { creditFirst, limitStop, stringStop, tokenStops } from './stops.ts';
import type { Reading, Task } from './task.ts';
import type { AttemptEnd, Step, StopReason, TraceEvent } from './trace.ts';

/** How many of the most recently used tokens keep their logit in each stored row. */
const STORED_HISTORY = 512;

/** What all attempts of a run share. */
export interface Job {
  predictor: Predictor;
  tokenizer: Tokenizer;
  task: Task;
  control: Control;
  settings: Settings;
  promptIds: number[];
  /** The ids whose labels the trace already holds. */
  labelled: Set<number>;
}

/** Decodes one attempt, token by token. It begins with the `given` tokens, whatever the settings would pick. */
export async function* runAttempt(
  job: Job,
  number: number,
  given: readonly number[],
): AsyncGenerator<TraceEvent, AttemptEnd & { tokenCount: number }> {
  const { predictor, tokenizer, task, control, settings, promptIds } = job;
  const { info } = predictor.model;
  const chooser = new Chooser(settings, number, info);
  const nextText = tokenizer.textStream();
  const sequence = [...promptIds];
  let passes = 0;
  let count = 0;
  let text = '';
  let keep = 0;
  let stopReason: StopReason | undefined;
  let reading: Reading = { stops: [] };

  yield { type: 'attempt', number, sampling: chooser.sampling };
  const watcher = task.watch();
  try {
    while (!stopReason) {
      if (count >= given.length) await control.nextTurn();
      const prediction = yield* nextRow(job, sequence, given.slice(count));
      if (!prediction) {
        stopReason = 'user';
        break;
      }
      const { logits } = prediction;
      passes += prediction.passes;
      const raw = new Ranking(logits);
      const choice = chooser.choose({ logits }, raw, given[count]);
      const history = [...chooser.penalties.counts.keys()].slice(-STORED_HISTORY);
      const row = storeRow(raw, [
        ...history,
        ...chooser.penalties.rampedIds(),
        ...choice.candidates.map(({ id }) => id),
      ]);
      chooser.commit(choice.id);
      sequence.push(choice.id);
      count++;

      const stops = tokenStops(choice, settings, info);
      const isStopToken = stops.some(({ status }) => status === 'fired');
      const piece = isStopToken ? '' : nextText(choice.id);
      text += piece;
      reading = isStopToken ? { stops: reading.stops } : await watcher.read(text, count);
      const strings = stringStop(text, text.length - piece.length, settings.stop_strings);
      if (settings.stop_strings.length > 0) stops.push(strings.state);
      stops.push(
        ...reading.stops,
        limitStop('budget', count, settings.max_new_tokens),
        limitStop('context', sequence.length, info.contextLength),
      );
      stopReason = stops.find(({ status }) => status === 'fired')?.rule;
      keep = Math.min(strings.keep, reading.keep ?? text.length);

      const step: Step = {
        ...choice,
        text: piece,
        pass: passes,
        elapsedMs: control.elapsedMs,
        stops: creditFirst(stops),
        row,
        ...(reading.outline && { outline: reading.outline }),
        ...(reading.faults && { faults: reading.faults }),
      };
      yield { type: 'step', step, labels: newLabels(job, row.ids) };
    }
    const ownRule = reading.stops.some(({ status }) => status === 'fired');
    if (!ownRule) keep = watcher.finish?.(text.slice(0, keep), stopReason) ?? keep;
  } finally {
    watcher.dispose?.();
  }

  predictor.learn(sequence, promptIds.length);
  const verdict = await task.judge(text.slice(0, keep), stopReason);
  const end = { stopReason, keep, verdict, modelPasses: passes };
  yield { type: 'end', end };
  return { ...end, tokenCount: count };
}

/** The logits after `sequence`, or null once the user stops. An event precedes every pass, so a stop can get in. */
async function* nextRow(
  { predictor, control, settings, promptIds }: Job,
  sequence: number[],
  upcoming: readonly number[],
): AsyncGenerator<TraceEvent, Prediction | null> {
  const progress = predictor.rowAfter(sequence, upcoming, settings.speculation);
  while (!control.stopped) {
    const { done, value } = await progress.next();
    if (!done) {
      yield { type: 'prompt', read: Math.min(value, promptIds.length) };
      continue;
    }
    if (sequence.length === promptIds.length) yield { type: 'prompt', read: promptIds.length };
    return value;
  }
  return null;
}

function newLabels({ tokenizer, labelled }: Job, ids: Iterable<number>): Record<number, string> {
  const labels: Record<number, string> = {};
  for (const id of ids) {
    if (!labelled.has(id)) labels[id] = tokenizer.label(id);
    labelled.add(id);
  }
  return labels;
}
