import type { Attempt, Run, VoteGroup } from '../../../decoding/trace.ts';
import { answerOf, failsTests, passesTests } from '../../../decoding/trace.ts';
import { isComplete } from '../../state/mark.ts';

/** Why an attempt was or was not chosen as the answer. Empty while there is no choice. */
export function standing(run: Run, attempt: Attempt): string {
  const { attempts, outcome } = run;
  if (!outcome || attempts.length === 1 || attempts.at(-1)!.end?.stopReason === 'failure') return '';
  const final = answerOf(run)!;
  const { verdict } = final.end!;
  const which = final === attempt ? 'this one' : `attempt ${final.number}`;
  if (!verdict.valid) return `No attempt is valid, so ${which} was chosen for ${meritOfInvalid(attempts, final)}.`;
  if (failsTests(verdict)) return `No attempt passes every test, and none passes more than ${which}, which was chosen.`;
  if (final !== attempt) return `Attempt ${final.number} was chosen.`;
  if (outcome.vote?.length) return 'Chosen by the vote.';
  return passesTests(verdict) ? 'Chosen: the first to pass every test.' : 'Chosen: the first valid attempt.';
}

function meritOfInvalid(attempts: Attempt[], final: Attempt): string {
  const { completionScore } = final.end!.verdict;
  const rivals = attempts.filter((other) => other !== final && other.end!.verdict.completionScore === completionScore);
  if (rivals.length === 0) return `the highest completion score, ${completionScore}`;
  const isLongest = rivals.every(({ steps }) => steps.length < final.steps.length);
  return isLongest ? 'the most tokens of those with the best completion score' : 'the earliest place among equals';
}

/** A vote that was stopped is not cast. */
export function votesCast({ attempts }: Run): number {
  return [...Map.groupBy(attempts, ({ ballot }) => ballot).values()].filter((own) => own.every(isComplete)).length;
}

export function agreement([winner, runnerUp]: VoteGroup[], cast: number): string {
  if (cast === 0) return 'stopped before any was cast';
  if (!winner) return 'no valid query';
  if (cast === 1) return 'stopped after one was cast';
  const size = winner.attempts.length;
  if (size === 1) return `no two of ${cast} agree`;
  return `${size} of ${cast} agree${runnerUp?.attempts.length === size ? ', in a tie' : ''}`;
}
