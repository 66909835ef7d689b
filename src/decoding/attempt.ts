import { AnswerReader } from './answer-reader.ts';
import { BlockLoop } from './block-loop.ts';
import { Chooser } from './chooser.ts';
import type { RunContext } from './context.ts';
import { Guide } from './guide.ts';
import { BeamSearch } from './search/beams.ts';
import type { TokenSource } from './source.ts';
import type { AttemptStart } from './start.ts';
import { hasFired } from './stops/rules.ts';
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
  const newChooser = (): Chooser =>
    new Chooser(settings, place, predictor.model.info, promptIds, {
      label: (id) => tokenizer.label(id),
      encode: (text) => tokenizer.encodeContinuation(text),
    });
  const chooser = newChooser();
  const guide = new Guide(context, chooser, restart);
  const plain =
    settings.mode === 'block' ? new BlockLoop(context, chooser, given) : new TokenLoop(context, chooser, given, guide);
  const source: TokenSource = chooser.sampling.num_beams
    ? new BeamSearch(context, { plain, given: given.length, newChooser, guide, restart })
    : plain;
  const sequence = [...promptIds];
  const steps: Step[] = [];
  let stopReason: StopReason | undefined;
  let answer: ReturnType<AnswerReader['finish']>;

  const header = { ...place, sampling: chooser.sampling, ...(restart && { rewind: restart.rewind }) };
  yield { type: 'attempt', ...header };
  const reader = new AnswerReader(context, restart?.budget);
  try {
    while (!stopReason) {
      const kept = restart?.kept[steps.length];
      const token = kept ? { ...kept, pass: 0 } : yield* source.next(sequence, reader.text);
      if (!token) {
        stopReason = 'user';
        break;
      }
      chooser.commit(token.id);
      sequence.push(token.id);
      const step: Step = { ...token, ...(await reader.read(token)), elapsedMs: control.elapsedMs };
      if (step.changedBy === 'user' && context.beamChosen?.includes(steps.length)) step.changedBy = 'beam';
      stopReason = step.stops.find(hasFired)?.rule;
      steps.push(step);
      yield { type: 'step', step, labels: context.newLabels([...token.row.ids, ...(token.pressure?.likeliest ?? [])]) };
    }
    answer = reader.finish(stopReason);
  } finally {
    reader.dispose();
    source.dispose?.();
  }

  predictor.learn(sequence, promptIds.length);
  const { text, judged } = answer;
  const verdict = await task.judge(judged, stopReason);
  const end = { stopReason, keep: text.length, verdict, modelPasses: source.passes };
  yield { type: 'end', end };
  return { ...header, steps, end, text };
}
