import type { ReactNode } from 'react';
import type { SpreadColumn } from '../../../formats/spread-file.ts';
import { passAtK, type Share, sharesOf } from '../../state/spread/figures.ts';

const NAMES: Record<Share['name'], [label: string, help: string]> = {
  valid: ['Valid', 'It parses, or SQLite can prepare it. That does not say that it is right.'],
  fits: ['Fit', 'It fits the constraint.'],
  passes: ['Pass tests', 'A test passed, and none failed or could not run.'],
  matches: ['Match gold', 'Its result is that of the gold query in the SQL tab.'],
  loops: ['Loop', 'A stretch of it repeats, three times or more in a row.'],
  distinct: [
    'Distinct',
    'How many different answers there are. Queries with the same result count as one, and so does JSON that differs only in layout.',
  ],
};

const KS = [1, 2, 4, 8, 16, 32];

/** Only none is 0, and only all is 100. */
const inHundred = (share: number): number =>
  share > 0 && share < 1 ? Math.min(Math.max(Math.round(share * 100), 1), 99) : share * 100;

/** What share of a column's finished answers is valid, passes, loops and is distinct. */
export function Shares({ column }: { column: SpreadColumn }): ReactNode {
  const shares = sharesOf(column);
  const passes = shares.find(({ name }) => name === 'passes' || name === 'matches');
  if (shares.length === 0) return null;
  return (
    <div className="shares">
      <dl>
        {shares.map(({ name, count, of, interval }) => (
          <div key={name}>
            <dt title={NAMES[name][1]}>{NAMES[name][0]}</dt>
            <dd>
              <b>{inHundred(count / of)}%</b> {count}/{of}
            </dd>
            {interval && <Interval share={count / of} low={interval[0]} high={interval[1]} />}
          </div>
        ))}
      </dl>
      {passes?.interval && (
        <p title="The chance that at least one of k answers passes the tests, or matches the gold query">
          {KS.filter((k) => k === 1 || k <= passes.of / 2).map((k) => (
            <span key={k}>
              pass@{k} <b>{inHundred(passAtK(passes.count, passes.of, k))}%</b>{' '}
            </span>
          ))}
        </p>
      )}
    </div>
  );
}

function Interval({ share, low, high }: { share: number; low: number; high: number }): ReactNode {
  return (
    <dd title="95% confidence interval">
      <span className="share-interval" aria-hidden="true">
        <span style={{ left: `${low * 100}%`, right: `${(1 - high) * 100}%` }} />
        <i style={{ left: `${share * 100}%` }} />
      </span>
      <span className="visually-hidden">95% confidence interval:</span> {inHundred(low)}–{inHundred(high)}%
    </dd>
  );
}
