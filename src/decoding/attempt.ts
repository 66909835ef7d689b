import { BlockLoop } from './block-loop.ts';
import { Chooser } from './chooser.ts';
import type { Job } from './source.ts';
import { creditFirst, hasFired, limitStop, stringStop, tokenStops } from './stops.ts';
import type { Reading } from './task.ts';
import { type Parted, ThinkingFold } from './thinking.ts';
import { TokenLoop } from './token-loop.ts';
import type { AttemptEnd, Step, StopReason, TraceEvent } from './trace.ts';

/** Emits one attempt's tokens until a stop rule fires, and judges it. It begins with the `given` tokens. */
export async function* runAttempt(
  job: Job,
  number: number,
  given: readonly number[],
): AsyncGenerator<TraceEvent, AttemptEnd & { tokenCount: number }> {
  const { predictor, tokenizer, task, control, settings, promptIds } = job;
  const { info } = predictor.model;
  const chooser = new Chooser(settings, number, info);
  const source = new (settings.mode === 'block' ? BlockLoop : TokenLoop)(job, chooser, given);
  const fold = settings.thinking ? new ThinkingFold(job.promptText, info.thinkEndId!, task.opening !== '') : null;
  const nextText = tokenizer.textStream();
  const sequence = [...promptIds];
  let answerTokens = 0;
  let text = '';
  let keep = 0;
  let stopReason: StopReason | undefined;
  let reading: Reading = { stops: [] };

  yield { type: 'attempt', number, sampling: chooser.sampling };
  const watcher = task.watch();
  try {
    while (!stopReason) {
      const token = yield* source.next(sequence);
      if (!token) {
        stopReason = 'user';
        break;
      }
      chooser.commit(token.id);
      sequence.push(token.id);

      const stops = tokenStops(token, fold?.folding ? [] : settings.stop_token_ids, info.eosIds);
      const isStopToken = stops.some(hasFired);
      const piece = isStopToken ? '' : nextText(token.id);
      const parted: Parted = (!isStopToken && fold?.part(token.id, piece)) || { text: piece };
      const inAnswer = !isStopToken && (parted.thought === undefined || parted.text !== '');
      text += parted.text;
      reading = inAnswer ? await watcher.read(text, ++answerTokens) : { stops: reading.stops };
      const strings = stringStop(text, text.length - parted.text.length, settings.stop_strings);
      if (settings.stop_strings.length > 0) stops.push(strings.state);
      stops.push(
        ...reading.stops,
        limitStop('budget', sequence.length - promptIds.length, settings.max_new_tokens),
        limitStop('context', sequence.length, info.contextLength),
      );
      stopReason = stops.find(hasFired)?.rule;
      keep = Math.min(strings.keep, reading.keep ?? text.length);

      const step: Step = {
        ...token,
        ...parted,
        elapsedMs: control.elapsedMs,
        stops: creditFirst(stops),
        ...(reading.outline && { outline: reading.outline }),
        ...(reading.faults && { faults: reading.faults }),
      };
      yield { type: 'step', step, labels: job.newLabels(token.row.ids) };
    }
    if (!reading.stops.some(hasFired)) keep = watcher.finish?.(text.slice(0, keep), stopReason) ?? keep;
  } finally {
    watcher.dispose?.();
  }

  predictor.learn(sequence, promptIds.length);
  const verdict = await task.judge(fold?.unfenced.trim() || text.slice(0, keep), stopReason);
  const end = { stopReason, keep, verdict, modelPasses: source.passes };
  yield { type: 'end', end };
  return { ...end, tokenCount: sequence.length - promptIds.length };
}
