import { memo, type ReactNode } from 'react';
import {
  type Attempt,
  type AttemptEnd,
  leftConstraintAt,
  type Run,
  type Sampling,
  type TaskName,
} from '../../../decoding/trace.ts';
import { TASKS } from '../../../tasks/list.ts';
import { type Mark, markOf } from '../../state/mark.ts';
import { CopyButton } from '../common/CopyButton.tsx';
import { keywordsInWords } from '../format.ts';
import { AnswerMark } from './AnswerMark.tsx';
import { standing } from './standing.ts';
import { TokenLink } from './TokenLink.tsx';

interface Props {
  run: Run;
  attempt: Attempt;
  end: AttemptEnd;
  onSelect?(index: number): void;
}

/** A finished attempt's verdict, its sampling, and why it was or was not chosen. */
export const VerdictLine = memo(function VerdictLine({ run, attempt, end, onSelect }: Props): ReactNode {
  const { problem, output } = end.verdict;
  const mark = markOf(run.request, end.verdict);
  const place = problem?.line ? `Line ${problem.line}: ` : '';
  const heading = headingOf(end, mark, run.request.task);
  const leftAt = leftConstraintAt(attempt);
  return (
    <div className="verdict">
      <AnswerMark mark={mark} />
      <p role="status">
        <b>{end.stopReason === 'user' ? `Stopped by you. ${heading}` : heading}.</b>{' '}
        {problem && `${place}${problem.message.replace(/\.?$/, '. ')}`}
        {leftAt !== undefined && (
          <>
            It left the constraint at <TokenLink index={leftAt} onSelect={onSelect} />.{' '}
          </>
        )}
        <span className="muted">
          {run.request.constraint && `${enforcementInWords(run)}. `}
          {attempt.ballot && `Vote ${attempt.ballot}. `}
          {samplingInWords(attempt.sampling)}. {standing(run, attempt)}
        </span>
      </p>
      <CopyButton variant="quiet" label="Copy this answer" text={() => output} />
    </div>
  );
});

function headingOf({ stopReason }: AttemptEnd, mark: Mark, task: TaskName): string {
  if (stopReason === 'failure') return 'Broken off';
  return {
    right: 'Passes its tests',
    fits: 'Fits the constraint',
    fails: 'Parses, but fails a test',
    parses: TASKS[task].checks?.whenPassed ?? 'Valid',
    invalid: 'Invalid',
    unchecked: 'Not checked',
  }[mark];
}

function enforcementInWords({ request, unenforced }: Run): string {
  if (!request.settings.enforce_constraint) return 'Checked, not enforced';
  return unenforced ? `Enforced, except for ${keywordsInWords(unenforced)} (checked at the end)` : 'Enforced';
}

function samplingInWords({ temperature, top_k, top_p, min_p, num_beams }: Sampling): string {
  if (num_beams) return `${num_beams} beams`;
  if (temperature <= 0) return 'Greedy';
  const filters = [top_k > 0 && `top-k ${top_k}`, top_p < 1 && `top-p ${top_p}`, min_p > 0 && `min-p ${min_p}`];
  return [`Temperature ${temperature}`, ...filters.filter(Boolean)].join(', ');
}
