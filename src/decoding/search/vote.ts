import type { Finished } from '../attempt.ts';
import type { RunContext } from '../context.ts';
import type { AnswerResult } from '../task.ts';
import type { TraceEvent, VoteGroup } from '../trace.ts';
import type { Search } from './search.ts';

interface Group extends AnswerResult {
  answers: Finished[];
}

/**
 * Writes `votes` answers at once, and groups them by result. The answer is the earliest of the largest group. On a tie, a result
 * with rows beats one without, and then the earlier wins.
 */
export async function* holdVote(
  { task, settings }: RunContext,
  search: Search,
): AsyncGenerator<TraceEvent, { answer: Finished; vote: VoteGroup[] }> {
  const groups = new Map<string, Group>();
  const answers = yield* search.answers(
    Array.from({ length: settings.votes }, (_, index) => ({ rung: index === 0 ? 1 : 'vote', ballot: index + 1 })),
  );
  for (const answer of answers) {
    const { valid, output } = answer.end.verdict;
    const result = valid && answer.end.stopReason !== 'user' ? await task.resultOf!(output) : null;
    if (result) groups.set(result.key, { ...result, answers: [...(groups.get(result.key)?.answers ?? []), answer] });
  }

  const ranked = [...groups.values()].sort((a, b) => b.answers.length - a.answers.length || +a.empty - +b.empty);
  const vote = ranked.map(({ answers, summary }) => ({ attempts: answers.map(({ number }) => number), summary }));
  return { answer: ranked[0]?.answers[0] ?? answers.find(({ end }) => end.verdict.valid) ?? answers[0]!, vote };
}
