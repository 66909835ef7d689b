import './inspector.css';
import { ChevronLeft, ChevronRight, CornerDownLeft } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import type { Choice } from '../../../decoding/trace.ts';
import { writerOf } from '../../../decoding/what-if.ts';
import { cellAt, fillingOf } from '../../state/blocks.ts';
import { unescapeText } from '../../state/escapes.ts';
import { type Focus, getFocus, positionOf, selectToken, useFocus } from '../../state/viewer.ts';
import { useLightOn } from '../answer/lit.ts';
import { chosenCandidate, firstChoice, shiftOf } from '../answer/signals.ts';
import { fillingInWords } from '../blocks/filling.ts';
import { Badge } from '../common/Badge.tsx';
import { Button } from '../common/Button.tsx';
import { TokenLabel } from '../common/TokenLabel.tsx';
import { percent } from '../format.ts';
import { Candidates } from './Candidates.tsx';
import { Explanation } from './Explanation.tsx';
import { forceFrom } from './force.ts';
import { notesOf } from './notes.ts';
import { PressureNote } from './PressureNote.tsx';
import { type Inspected, useChoice } from './use-choice.ts';
import { Waterfall } from './Waterfall.tsx';

/** Why the chosen token or cell won: its rivals, and what the penalties and filters did to each. */
export function Inspector(): ReactNode {
  const focus = useFocus((shown) => shown);
  const cell = focus?.cell && cellAt(focus.attempt, focus.cell);
  let content = <p className="empty">Any token of an answer opens here, with its rivals and the reason that it won.</p>;
  if (cell) {
    content = (
      <Details focus={focus} recorded={cell} choice={cell} sampling={focus.attempt.sampling} status="recorded" />
    );
  } else if (focus && focus.index >= 0) {
    content = <TokenDetails {...focus} />;
  }
  return (
    <section className="inspector" aria-label="Inspector" tabIndex={-1}>
      {content}
    </section>
  );
}

function TokenDetails(focus: Focus): ReactNode {
  const { step, choice, sampling, status } = useChoice(focus);
  return <Details recorded={step} {...{ focus, choice, sampling, status }} />;
}

interface DetailsProps extends Pick<Inspected, 'choice' | 'sampling' | 'status'> {
  focus: Focus;
  /** What really happened here. `choice` differs from it in a what-if. */
  recorded: Choice;
}

function Details({ focus, recorded, choice, sampling, status }: DetailsProps): ReactNode {
  const { run, attempt, index, cell } = focus;
  const [picked, setPicked] = useState<{ among: Choice; id: number } | null>(null);
  const position = positionOf(focus);
  const filling = cell ?? (attempt.previews && status === 'recorded' ? fillingOf(attempt.previews, index) : null);

  const [winner, favourite] = [chosenCandidate(choice), firstChoice(choice)];
  const mostMoved = Math.abs(shiftOf(favourite)) > Math.abs(shiftOf(winner)) ? favourite : winner;
  const atFirst = favourite.repeats ? favourite : mostMoved;
  const detailed = choice.candidates.find(({ id }) => picked?.among === recorded && id === picked.id) ?? atFirst;
  useLightOn(detailed, run);
  const about = status === 'recorded' ? '' : '≈';
  const isSearched = index >= (writerOf(run, attempt, index).rounds?.[0]?.index ?? Infinity);
  // A branch keeps the tokens before it, so they must exist.
  const canBranch = position <= attempt.steps.length - Number(attempt.end !== undefined);

  return (
    <>
      <div className="bar inspector-bar">
        <h2 className="clip">
          {cell ? `Slot ${cell.slot + 1}` : `Token ${index + 1}`} <TokenLabel labels={run.labels} id={recorded.id} />
        </h2>
        <span className="push muted small" title="Confidence and entropy">
          {about + percent(choice.confidence)} sure · {about + choice.entropy.toFixed(2)} bits
        </span>
        <Neighbours isFirst={index <= 0} isLast={index === attempt.steps.length - 1} />
      </div>
      <Explanation choice={choice} sampling={sampling} labels={run.labels} about={about}>
        {status === 'settled' && <Badge tone="accent">What if</Badge>}
        {status === 'estimate' && <Badge tone="warn">What if, estimated</Badge>}
      </Explanation>
      {filling && <p className="filling">{fillingInWords(run, attempt, filling)}</p>}
      {!cell && run.request.constraint && <PressureNote {...{ run, attempt, index }} />}
      <Candidates
        choice={choice}
        labels={run.labels}
        notes={notesOf(choice.candidates, detailed.id, run, attempt)}
        about={about}
        canForce={(id) => canBranch && id !== attempt.steps[position]?.id}
        detailedId={detailed.id}
        onDetail={(id) => setPicked({ among: recorded, id })}
      />
      <Waterfall candidate={detailed} choice={choice} labels={run.labels} isLogProb={isSearched} />
      {canBranch && <TypedText />}
    </>
  );
}

const Neighbours = memo(function Neighbours({ isFirst, isLast }: { isFirst: boolean; isLast: boolean }): ReactNode {
  const move = (by: number) => () => selectToken(getFocus()!.index + by);
  return (
    <span className="inspector-neighbours">
      <Button variant="quiet" icon={ChevronLeft} label="Previous token" disabled={isFirst} onClick={move(-1)} />
      <Button variant="quiet" icon={ChevronRight} label="Next token" disabled={isLast} onClick={move(1)} />
    </span>
  );
});

/** Branches with typed text in place of the chosen token. */
const TypedText = memo(function TypedText(): ReactNode {
  const [text, setText] = useState('');
  return (
    <form
      className="typed-text"
      onSubmit={(event) => {
        event.preventDefault();
        forceFrom(event.currentTarget, { text: unescapeText(text) });
      }}
    >
      <input
        type="text"
        aria-label="Text to put here instead"
        placeholder="Or type what to put here (\n breaks the line)"
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Button
        type="submit"
        variant="quiet"
        icon={CornerDownLeft}
        label="Branch with this text"
        disabled={text === ''}
      />
    </form>
  );
});
