import { type Attempt, answerOf, leftConstraintAt, type Run } from '../../decoding/trace.ts';
import { doubtFields } from '../../tasks/sql/scoring/doubts.ts';
import { failed, type Score, timedOut } from '../../tasks/sql/scoring/score.ts';
import type { SampleOptions } from '../sampling.ts';
import type { Database } from '../sqlite/database.ts';
import type { AttemptResult, DatabaseInfo, GenerateResult, ScoreResult } from './types.ts';

/** Of a finished run. */
export function generateResult(run: Run): GenerateResult {
  const { attempts, outcome, promptText, promptTokens, promptWarnings, unenforced } = run;
  const { finalAttempt, usedRetry } = outcome!;
  const { output, valid, tests } = answerOf(run)!.end!.verdict;
  return {
    output,
    valid,
    finalAttempt,
    usedRetry,
    ...(tests && { tests }),
    promptText,
    promptTokens,
    ...(promptWarnings && { promptWarnings }),
    ...(unenforced && { unenforced }),
    attempts: attempts.map(attemptResult),
  };
}

/** The results of the runs that `sample` gives to `onEnd`. A result's place tells its seed, so none follows a gap. */
export async function resultsBySeed(
  sample: (onEnd: SampleOptions['onEnd']) => Promise<void>,
): Promise<GenerateResult[]> {
  const results: GenerateResult[] = [];
  await sample((run, { offset }) => {
    results[offset] = generateResult(run);
  });
  const gap = results.findIndex((result) => !result);
  return gap < 0 ? results : results.slice(0, gap);
}

function attemptResult(attempt: Attempt): AttemptResult {
  const { sampling, steps, end } = attempt;
  const leftAt = leftConstraintAt(attempt);
  const { verdict, stopReason, modelPasses } = end!;
  return {
    output: verdict.output,
    valid: verdict.valid,
    completionScore: verdict.completionScore,
    temperature: sampling.temperature,
    topP: sampling.top_p,
    tokenIds: steps.map(({ id }) => id),
    tokenTimesMs: steps.map(({ elapsedMs }) => elapsedMs),
    stopReason,
    modelPasses,
    ...(verdict.problem && { problem: verdict.problem.message }),
    ...(steps.some(({ pressure }) => pressure) && { pressure: steps.map(({ pressure }) => pressure?.removed ?? null) }),
    ...(leftAt !== undefined && { leftAt }),
    ...(verdict.tests && { tests: verdict.tests }),
  };
}

export function databaseInfo({ name, tables, source }: Database): DatabaseInfo {
  return {
    name,
    tables: tables.map(({ name, rows, error }) => ({ name, rows, ...(error && { error }) })),
    ...(source.isWalMissing && doubtFields({ doubts: ['missing_wal'] })),
  };
}

export function scoreResult(score: Score = failed('unscored', 'Scoring was cancelled.')): ScoreResult {
  return {
    reward: score.reward,
    match: score.match,
    ...(score.status !== 'scored' && { error: score.reason }),
    ...(timedOut(score) && { timedOut: true }),
    ...doubtFields(score),
  };
}
