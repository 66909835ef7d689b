import './spread.css';
import { Pause, Play } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { SpreadColumn } from '../../../formats/spread-file.ts';
import { act } from '../../state/notice.ts';
import { openLeaf } from '../../state/spread/leaves.ts';
import { isFinished, sampleAt } from '../../state/spread/sample.ts';
import { leafId, type SpreadEntry, useSpread } from '../../state/spread/store.ts';
import { lengthOf, noteOpened, seek, showAs, useSpreadView } from '../../state/spread/view.ts';
import { useDraft } from '../../state/workspace/store.ts';
import { Button } from '../common/Button.tsx';
import { Segmented } from '../common/Segmented.tsx';
import { Column } from '../compare/Column.tsx';
import { columnName } from '../format.ts';
import { AnswerGroups } from './AnswerGroups.tsx';
import { GreedyNote } from './GreedyNote.tsx';
import { SampleTree } from './SampleTree.tsx';
import { Shares } from './Shares.tsx';

/** The spread's part of Compare's bar: its replay, and the choice between the tree and the list. */
export function SpreadTools(): ReactNode {
  const entry = useSpread();
  const form = useSpreadView((view) => view.form);
  if (!entry) return null;
  return (
    <>
      {!entry.isLive && <Replay entry={entry} />}
      <Segmented
        label="Show"
        value={form}
        options={[
          ['tree', 'Tree'],
          ['answers', 'Answers'],
        ]}
        onChange={showAs}
      />
    </>
  );
}

function Replay({ entry }: { entry: SpreadEntry }): ReactNode {
  const replay = useSpreadView((view) => (view.replay?.id === entry.id ? view.replay : null));
  const length = lengthOf(entry.spread);
  return (
    <div className="row">
      <Button
        variant="quiet"
        icon={replay?.isPlaying ? Pause : Play}
        label={replay?.isPlaying ? 'Pause the replay' : 'Replay'}
        onClick={() => seek(entry, replay?.tokens ?? 0, !replay?.isPlaying)}
      />
      <input
        type="range"
        className="spread-scrubber"
        aria-label="Tokens shown"
        max={length}
        value={replay?.tokens ?? length}
        onChange={({ target }) => seek(entry, target.valueAsNumber)}
      />
    </div>
  );
}

/** Compare's columns, each with its answers over the seeds. */
export function SpreadColumns(): ReactNode {
  const entry = useSpread();
  const variants = useDraft((draft) => draft.variants);
  const shown = useDraft((draft) => draft.spread?.columns);
  const seeds = useDraft((draft) => draft.seeds);
  return variants.map((settings, column) => {
    const index = shown?.[column] ?? -1;
    const { request: ran, gold } = entry?.spread.columns[index] ?? {};
    return (
      <Column key={columnName(column)} {...{ column, ran, gold }} isOutdated={entry?.spread.seeds !== seeds}>
        <div className="column-result">
          <GreedyNote {...{ column, settings }} />
          {entry && ran ? (
            <Samples entry={entry} index={index} name={columnName(column)} />
          ) : (
            <p className="empty">Run, to see a tree of what {seeds} seeds write.</p>
          )}
        </div>
      </Column>
    );
  });
}

function Samples({ entry, index, name }: { entry: SpreadEntry; index: number; name: string }): ReactNode {
  const { id, spread, isLive } = entry;
  const form = useSpreadView((view) => view.form);
  const tokens = useSpreadView(({ replay }) => (replay?.id === id ? replay.tokens : Infinity));
  const { samples, ...asked } = spread.columns[index]!;
  const column: SpreadColumn = { ...asked, samples: samples.map((sample) => sampleAt(sample, tokens)) };
  const finished = column.samples.filter(isFinished).length;
  const isGrowing = isLive || tokens < Infinity;
  const [opened] = useState(() => useSpreadView.getState().opened);
  useEffect(() => noteOpened(null), []);
  const wasOpened = (seed: number): boolean => leafId(id, index, seed) === opened;
  function onOpen(seed: number): void {
    noteOpened(leafId(id, index, seed));
    void act(() => openLeaf(leafId(id, index, seed)));
  }
  return (
    <>
      <Shares column={column} />
      {finished < spread.seeds && (
        <p className="spread-progress muted small">
          {finished} of {spread.seeds} seeds finished
          {isGrowing ? '.' : '. Only they are counted, and short answers finish first.'}
        </p>
      )}
      <div className="spread-scroll">
        {form === 'tree' ? (
          <SampleTree label={`Tree of ${name}`} {...{ column, onOpen, wasOpened }} />
        ) : (
          <AnswerGroups label={`Answers of ${name}`} {...{ column, onOpen, wasOpened }} />
        )}
      </div>
    </>
  );
}
