import type { ReactNode } from 'react';
import type { Sample, SpreadColumn } from '../../../formats/spread-file.ts';
import { groupsOf, resultNumbers } from '../../state/spread/figures.ts';
import { Badge } from '../common/Badge.tsx';
import { returnTo } from '../common/return-to.ts';
import { plural } from '../format.ts';
import { SampleMarks } from './SampleMarks.tsx';

/** The whole answer is in its run. */
const LONGEST_EXCERPT = 600;

interface Props {
  label: string;
  column: SpreadColumn;
  onOpen(seed: number): void;
  wasOpened(seed: number): boolean;
}

/** The different answers, the most frequent first. Queries are listed under their result. */
export function AnswerGroups({ label, column, onOpen, wasOpened }: Props): ReactNode {
  const groups = groupsOf(column);
  if (groups.length === 0) return <p className="empty">No answer has finished.</p>;
  const numbers = resultNumbers(column);
  return (
    <ol className="answer-groups" aria-label={label}>
      {groups.map((group) => {
        const { seed, result } = group[0]!;
        const byText = [...Map.groupBy(group, ({ output }) => output.trim())].sort(
          ([, a], [, b]) => b.length - a.length,
        );
        return (
          <li key={seed}>
            <p className="row">
              <b>{plural(group.length, 'seed')}</b>
              <SampleMarks samples={group} hasGold={column.gold !== undefined} />
              {group.some(({ loops }) => loops) && <Badge tone="warn">Loops</Badge>}
              {result && (
                <span className="clip" title={result.summary}>
                  Result {numbers.get(result.id)} · {result.summary}
                </span>
              )}
            </p>
            {byText.map(([text, samples]) => (
              <Wording key={text} {...{ text, samples, onOpen, wasOpened }} />
            ))}
          </li>
        );
      })}
    </ol>
  );
}

interface WordingProps extends Pick<Props, 'onOpen' | 'wasOpened'> {
  text: string;
  samples: Sample[];
}

function Wording({ text, samples, onOpen, wasOpened }: WordingProps): ReactNode {
  return (
    <>
      <pre>
        {text.length > LONGEST_EXCERPT ? `${text.slice(0, LONGEST_EXCERPT).toWellFormed()}…` : text || '(empty)'}
      </pre>
      <p className="answer-seeds muted small">
        Open seed
        {samples.map(({ seed }) => (
          <button
            key={seed}
            ref={wasOpened(seed) ? returnTo : undefined}
            type="button"
            className="link"
            aria-label={`Open seed ${seed}`}
            onClick={() => onOpen(seed)}
          >
            {seed}
          </button>
        ))}
      </p>
    </>
  );
}
