import { BlockLoop } from './block-loop.ts';
import { Chooser } from './chooser.ts';
import type { RunContext } from './context.ts';
import { Guide } from './guide.ts';
import type { TokenSource } from './source.ts';
import type { AttemptStart } from './start.ts';
import { checkStops, hasFired, isStopToken } from './stops/rules.ts';
import type { Reading } from './task.ts';
import { type Parted, ThinkingFold } from './thinking.ts';
import { TokenLoop } from './token-loop.ts';
import type { Attempt, AttemptEnd, Step, StopReason, TraceEvent } from './trace.ts';

export interface Finished extends Attempt {
  end: AttemptEnd;
  /** What the stop rule kept. */
  text: string;
}

/** Emits one attempt's tokens until a stop rule fires, and judges it. */
export async function* runAttempt(
  context: RunContext,
  { given = [], restart, ...place }: AttemptStart,
): AsyncGenerator<TraceEvent, Finished> {
  const { predictor, tokenizer, task, control, settings, promptIds } = context;
  const { info } = predictor.model;
  const chooser = new Chooser(settings, place, info, promptIds, {
    label: (id) => tokenizer.label(id),
    encode: (text) => tokenizer.encodeContinuation(text),
  });
  const source: TokenSource =
    settings.mode === 'block'
      ? new BlockLoop(context, chooser, given)
      : new TokenLoop(context, chooser, given, new Guide(context, chooser, restart));
  const fold = settings.thinking ? new ThinkingFold(context.promptText, info.thinkEndId!, task.opening !== '') : null;
  const nextText = tokenizer.textStream();
  const sequence = [...promptIds];
  const limits = { settings, model: info, promptTokens: promptIds.length, rewindBudget: restart?.budget };
  const steps: Step[] = [];
  let answerTokens = 0;
  let text = '';
  let keep = 0;
  let stopReason: StopReason | undefined;
  let reading: Reading = { stops: [] };

  const header = { ...place, sampling: chooser.sampling, ...(restart && { rewind: restart.rewind }) };
  yield { type: 'attempt', ...header };
  const watcher = task.watch();
  try {
    while (!stopReason) {
      const kept = restart?.kept[steps.length];
      const token = kept ? { ...kept, pass: 0 } : yield* source.next(sequence, fold?.folding ? null : text);
      if (!token) {
        stopReason = 'user';
        break;
      }
      chooser.commit(token.id);
      sequence.push(token.id);

      const isThinking = fold?.folding ?? false;
      const endsAnswer = isStopToken(token.id, isThinking, settings, info);
      const piece = endsAnswer ? '' : nextText(token.id);
      const parted: Parted = (!endsAnswer && fold?.part(token.id, piece)) || { text: piece };
      const inAnswer = !endsAnswer && (parted.thought === undefined || parted.text !== '');
      text += parted.text;
      reading = inAnswer ? await watcher.read(text, ++answerTokens) : { stops: reading.stops };
      const progress = { token, isThinking, text, added: parted.text, length: steps.length + 1 };
      const checked = checkStops(progress, limits, reading.stops);
      stopReason = checked.stops.find(hasFired)?.rule;
      keep = Math.min(checked.keep, reading.keep ?? text.length);

      const step: Step = {
        ...token,
        ...parted,
        elapsedMs: control.elapsedMs,
        stops: checked.stops,
        ...(reading.outline && { outline: reading.outline }),
        ...(reading.faults && { faults: reading.faults }),
      };
      steps.push(step);
      yield { type: 'step', step, labels: context.newLabels([...token.row.ids, ...(token.pressure?.likeliest ?? [])]) };
    }
    if (!reading.stops.some(hasFired)) keep = watcher.finish?.(text.slice(0, keep), stopReason) ?? keep;
  } finally {
    source.dispose?.();
    watcher.dispose?.();
  }

  predictor.learn(sequence, promptIds.length);
  text = text.slice(0, keep);
  const verdict = await task.judge(fold?.unfenced.trim() || text, stopReason);
  const end = { stopReason, keep, verdict, modelPasses: source.passes };
  yield { type: 'end', end };
  return { ...header, steps, end, text };
}
