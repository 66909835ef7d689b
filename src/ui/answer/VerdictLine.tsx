import { memo, type ReactNode } from 'react';
import type { Attempt, AttemptEnd, Run, Sampling } from '../../decoding/trace.ts';
import { CopyButton } from '../common/CopyButton.tsx';
import { VerdictMark } from '../common/VerdictMark.tsx';
import { languageOf } from './signals.ts';

interface Props {
  run: Run;
  attempt: Attempt;
  end: AttemptEnd;
}

/** A finished attempt's verdict, its sampling, and why it was or was not chosen. */
export const VerdictLine = memo(function VerdictLine({ run, attempt, end }: Props): ReactNode {
  const { valid, problem, output } = end.verdict;
  const { task, settings } = run.request;
  const isChecked = languageOf(run.request) !== null && !(task === 'sql' && settings.checks === 'reference');
  const place = problem?.line ? `Line ${problem.line}: ` : '';
  const heading = valid ? (isChecked ? 'Valid' : 'Not checked') : 'Invalid';
  return (
    <div className="verdict">
      {isChecked && <VerdictMark valid={valid} />}
      <p role="status">
        <b>{end.stopReason === 'user' ? `Stopped by you. ${heading}` : heading}.</b>{' '}
        {problem && `${place}${problem.message.replace(/\.?$/, '. ')}`}
        <span className="muted">
          {samplingInWords(attempt.sampling)}. {standing(run, attempt)}
        </span>
      </p>
      <CopyButton variant="quiet" label="Copy this answer" text={() => output} />
    </div>
  );
});

function samplingInWords({ temperature, top_k, top_p, min_p }: Sampling): string {
  if (temperature <= 0) return 'Greedy';
  const filters = [top_k > 0 && `top-k ${top_k}`, top_p < 1 && `top-p ${top_p}`, min_p > 0 && `min-p ${min_p}`];
  return [`Temperature ${temperature}`, ...filters.filter(Boolean)].join(', ');
}

function standing({ attempts, outcome }: Run, attempt: Attempt): string {
  if (!outcome || attempts.length === 1) return '';
  const final = attempts.find(({ number }) => number === outcome.finalAttempt)!;
  const { valid, completionScore } = final.end!.verdict;
  if (valid) return final === attempt ? 'Chosen: the first valid attempt.' : `Attempt ${final.number} was chosen.`;

  const rivals = attempts.filter((other) => other !== final && other.end!.verdict.completionScore === completionScore);
  let merit = `the highest completion score, ${completionScore}`;
  if (rivals.length > 0) {
    const isLongest = rivals.every(({ steps }) => steps.length < final.steps.length);
    merit = isLongest ? 'the most tokens of those with the best completion score' : 'the earliest place among equals';
  }
  return `No attempt is valid, so ${final === attempt ? 'this one' : `attempt ${final.number}`} was chosen for ${merit}.`;
}
