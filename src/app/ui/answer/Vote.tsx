import { memo, type ReactNode } from 'react';
import type { Run, VoteGroup } from '../../../decoding/trace.ts';
import { selectAttempt } from '../../state/viewer.ts';
import { Disclosure } from '../common/Disclosure.tsx';
import { Meter } from '../common/Meter.tsx';
import { plural } from '../format.ts';
import { agreement, votesCast } from './standing.ts';

interface Props {
  run: Run;
  groups: VoteGroup[];
  /** The number of the attempt on show. */
  shown: number;
}

/** How far the votes agree and, unfolded, each result with the attempts that gave it. */
export const Vote = memo(function Vote({ run, groups, shown }: Props): ReactNode {
  const cast = votesCast(run);
  const failed = cast - groups.reduce((sum, { attempts }) => sum + attempts.length, 0);
  return (
    <section className="findings" aria-label="Vote">
      <Disclosure title={`Vote: ${agreement(groups, cast)}`} hint={groups[0]?.summary}>
        <ul className="vote-groups">
          {groups.map(({ attempts, summary }, rank) => (
            <li key={attempts[0]}>
              <span>{plural(attempts.length, 'vote')}</span>
              <Meter share={attempts.length / cast} tone={rank === 0 ? 'accent' : 'neutral'} />
              <span className="clip" title={summary}>
                {summary}
              </span>
              <span className="muted">
                {attempts.length === 1 ? 'attempt' : 'attempts'}
                {attempts.map((number) => (
                  <button
                    key={number}
                    type="button"
                    className="link"
                    aria-label={`Show attempt ${number}`}
                    aria-current={number === shown}
                    onClick={() => selectAttempt(number)}
                  >
                    {number}
                  </button>
                ))}
              </span>
            </li>
          ))}
        </ul>
        {failed > 0 && <p className="muted">{plural(failed, 'vote')} gave no valid query.</p>}
      </Disclosure>
    </section>
  );
});
