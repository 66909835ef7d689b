import { findLoop } from '../../../decoding/loop.ts';
import { answerOf, type Run } from '../../../decoding/trace.ts';
import type { Sample } from '../../../formats/spread-file.ts';
import { isComplete, markOf } from '../mark.ts';

/** A run's answer as far as it has come. */
export function unfinishedSample(run: Run): Sample {
  const steps = answerOf(run)?.steps ?? [];
  // A stop token adds no text, and is known by its label. The first bytes of a character are shown with its last.
  const labels = steps.map(
    ({ id, thought = '', text }) => thought + text || (run.labels[id] ?? '').replace(/.*<0x.*/s, ''),
  );
  const ids = steps.map(({ id }) => id);
  return { seed: run.request.settings.seed, ids, labels, mark: 'unfinished', output: '', loops: false };
}

/** The answer of a run that has ended. It stays unfinished if the user or a failure ended it. */
export function sampleOf(run: Run): Sample {
  const sample = unfinishedSample(run);
  if (!run.attempts.every(isComplete)) return sample;
  const { steps, end } = answerOf(run)!;
  const { verdict } = end!;
  return { ...sample, mark: markOf(run.request, verdict), output: verdict.output, loops: findLoop(steps) !== null };
}

export const isFinished = ({ mark }: Sample): boolean => mark !== 'unfinished';

/** A sample as it was after this many tokens. */
export function sampleAt(sample: Sample, tokens: number): Sample {
  if (sample.ids.length <= tokens) return sample;
  const { ids, labels, result: _, ...rest } = sample;
  return { ...rest, ids: ids.slice(0, tokens), labels: labels.slice(0, tokens), mark: 'unfinished' };
}
