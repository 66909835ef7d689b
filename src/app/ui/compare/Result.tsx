import { ScanSearch } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Entry } from '../../state/viewer.ts';
import { visitRun } from '../../state/visits.ts';
import { Waiting } from '../answer/Answer.tsx';
import { Code } from '../answer/Code.tsx';
import { TestResults } from '../answer/TestResults.tsx';
import { VerdictLine } from '../answer/VerdictLine.tsx';
import { Badge } from '../common/Badge.tsx';
import { Button } from '../common/Button.tsx';
import { columnName, inPasses, plural } from '../format.ts';
import { Explanation } from '../inspector/Explanation.tsx';
import { Counting } from './Counting.tsx';
import { relationOf } from './relation.ts';

interface Props {
  entry: Entry;
  column: number;
  entries: (Entry | undefined)[];
}

/** The first attempt of a column's run, and where it parts from another's. */
export function Result({ entry, column, entries }: Props): ReactNode {
  const { run } = entry;
  const attempt = run.attempts[0]!;
  const { steps, end } = attempt;
  const [picked, setPicked] = useState<number | null>(null);
  if (steps.length === 0 && !end) return <Waiting run={run} />;

  // The first column is held against the second, and every other against the first.
  const against = column === 0 ? 1 : 0;
  const { partsAt, words } = relationOf(attempt, entries[against]?.run.attempts[0], columnName(against));
  const divergence = partsAt === null ? null : { index: partsAt, exact: true };
  const index = Math.min(picked ?? (end && divergence ? divergence.index : Infinity), steps.length - 1);

  return (
    <div className="column-result">
      <div className="row column-relation">
        <b className="clip">{words}</b>
        <span className="push muted">
          {plural(steps.length, 'token')}
          {attempt.previews && ` in ${inPasses(attempt.previews.length)}`}
        </span>
        <Button
          variant="quiet"
          icon={ScanSearch}
          label={`Inspect ${columnName(column)}`}
          onClick={() =>
            visitRun(entry.source === 'lesson' ? 'lesson' : 'history', entry, { attempt: attempt.number, token: index })
          }
        />
      </div>
      <Code
        label={`Tokens of ${columnName(column)}`}
        length={steps.length}
        onSelect={setPicked}
        {...{ run, attempt, index, divergence }}
      />
      {end && steps[index] && (
        <Explanation choice={steps[index]} sampling={attempt.sampling} labels={run.labels}>
          <Badge>Token {index + 1}</Badge>
        </Explanation>
      )}
      {end && index === divergence?.index && <Counting run={run} other={entries[against]!.run} index={index} />}
      {end && <VerdictLine run={run} attempt={attempt} end={end} onSelect={setPicked} />}
      {end?.verdict.tests && <TestResults tests={end.verdict.tests} />}
    </div>
  );
}
