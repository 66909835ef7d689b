import { type KeyboardEvent, type ReactNode, useId } from 'react';
import type { BatchLine } from '../../sql/batch/line.ts';
import type { Score } from '../../sql/scoring/score.ts';
import { Badge } from '../common/Badge.tsx';
import { rewardText, verdictOf } from './labels.ts';
import { useVisibleRows } from './use-visible-rows.ts';

interface Props {
  lines: BatchLine[];
  scores: (Score | undefined)[];
  /** Which of the lines to list. */
  indices: number[];
  /** The index of the open line, or -1. */
  open: number;
  onOpen(index: number): void;
}

const ROW_PX = 30;
const MAX_SHOWN_CHARACTERS = 200;
const MOVES: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

/** A list of any length. A click or the arrow keys open a line. */
export function LineList({ lines, scores, indices, open, onOpen }: Props): ReactNode {
  const id = useId();
  const { scroller, places, frame, scrollTo } = useVisibleRows(indices.length, ROW_PX);

  function move(event: KeyboardEvent): void {
    const step = MOVES[event.key];
    if (!step || indices.length === 0) return;
    event.preventDefault();
    const place = Math.max(0, Math.min(indices.length - 1, indices.indexOf(open) + step));
    scrollTo(place);
    onOpen(indices[place]!);
  }

  return (
    <div
      ref={scroller}
      className="sql-lines"
      role="listbox"
      tabIndex={0}
      aria-label="Lines"
      aria-activedescendant={places.some((place) => indices[place] === open) ? `${id}-${open}` : undefined}
      onKeyDown={move}
    >
      <div style={frame}>
        {places.map((place) => {
          const index = indices[place]!;
          return (
            <button
              key={index}
              id={`${id}-${index}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={index === open}
              aria-posinset={place + 1}
              aria-setsize={indices.length}
              style={{ height: ROW_PX }}
              onClick={() => {
                scroller.current?.focus();
                onOpen(index);
              }}
            >
              <LineText line={lines[index]!} score={scores[index]} />
            </button>
          );
        })}
      </div>
    </div>
  );
}

function LineText({ line, score }: { line: BatchLine; score: Score | undefined }): ReactNode {
  const { label, tone } = score ? verdictOf(score) : ({ label: 'Waiting', tone: 'neutral' } as const);
  const failure = score?.status === 'scored' ? undefined : score?.reason;
  return (
    <>
      <span className="muted">{line.line}</span>
      <span>
        <Badge tone={tone}>{label}</Badge>
      </span>
      <span>{score && rewardText(score.reward)}</span>
      <span className="clip muted">{line.database}</span>
      <span className={failure ? 'clip' : 'clip code'}>{(failure ?? line.pred).slice(0, MAX_SHOWN_CHARACTERS)}</span>
    </>
  );
}
