import type { ReactNode } from 'react';
import type { Attempt, Run } from '../../../decoding/trace.ts';
import { markOf } from '../../state/mark.ts';
import { selectAttempt } from '../../state/viewer.ts';
import { Tabs } from '../common/Tabs.tsx';
import { useKeepInView } from '../common/use-keep-in-view.ts';
import { AnswerMark } from './AnswerMark.tsx';

/** With more attempts than this, a tab shows only its number. */
const MOST_NAMED = 3;

/** A tab for each attempt. The attempts of one vote stand together, and the one that is the answer is ringed. */
export function Attempts({ run: { request, attempts, outcome }, shown }: { run: Run; shown: number }): ReactNode {
  const isBrief = attempts.length > MOST_NAMED;
  const scroller = useKeepInView(`[data-attempt="${shown}"]`);
  const byVote = attempts.toSorted((a, b) => (a.ballot ?? 0) - (b.ballot ?? 0));
  const tabs = byVote.map((attempt, index) => ({
    value: attempt.number,
    label: (
      <span
        title={originOf(attempt)}
        data-attempt={attempt.number}
        data-chosen={isBrief && attempt.number === outcome?.finalAttempt}
        data-new-vote={index > 0 && attempt.ballot !== byVote[index - 1]!.ballot}
      >
        <span className={isBrief ? 'visually-hidden' : undefined}>Attempt </span>
        {attempt.number} {attempt.end && <AnswerMark mark={markOf(request, attempt.end.verdict)} />}
      </span>
    ),
  }));
  return (
    <>
      {isBrief && <span className="muted small attempts-count">{attempts.length} attempts</span>}
      <div ref={scroller} className="attempts" data-brief={isBrief}>
        <Tabs label="Attempts" value={shown} tabs={tabs} onChange={selectAttempt} />
      </div>
    </>
  );
}

function originOf({ ballot, rewind }: Attempt): string {
  const parts = [ballot && `Vote ${ballot}`, rewind && `Rewinds attempt ${rewind.attempt}: ${rewind.reason}`];
  return parts.filter(Boolean).join('. ');
}
