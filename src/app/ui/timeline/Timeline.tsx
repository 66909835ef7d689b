import './timeline.css';
import { Pause, Play } from 'lucide-react';
import { type CSSProperties, memo, type ReactNode, useMemo } from 'react';
import type { Step } from '../../../decoding/trace.ts';
import { endReplay, pauseReplay, playReplay } from '../../state/replay.ts';
import { type Focus, selectToken } from '../../state/viewer.ts';
import { useWhatIf } from '../../state/what-if.ts';
import { type Cause, causeOf } from '../answer/signals.ts';
import { Button } from '../common/Button.tsx';
import { visibleLabel } from '../format.ts';
import { figures } from './figures.ts';
import { LANES } from './lanes.ts';

/** A short answer does not stretch its bars beyond this share of the width. */
const FEWEST_COLUMNS = 48;

const MARKS: Record<Cause, string> = {
  penalty: 'penalty',
  sampling: 'draw',
  constraint: 'constraint',
  ban: 'ban',
  veto: 'veto',
  beam: 'beam search',
  user: 'you',
};

/** Every token of the attempt on show, as a column. It chooses tokens, and scrubs a replay. */
export function Timeline({ entry, run, attempt, index, replay }: Focus): ReactNode {
  const { steps } = attempt;
  const divergence = useWhatIf((whatIf) => whatIf?.divergence?.index);
  const columns = Math.max(steps.length, FEWEST_COLUMNS);
  const step = steps[index];
  const at = (column: number): CSSProperties => ({ left: `${(100 * (column + 0.5)) / columns}%` });
  return (
    <section className="timeline" aria-label="Timeline">
      <Lanes steps={steps} columns={columns} />
      {step && (
        <div className="timeline-overlay">
          {replay !== 'off' && <span className="timeline-future" style={at(index + 0.5)} />}
          {attempt.rewind && <span className="timeline-kept" style={{ width: at(attempt.rewind.index - 0.5).left }} />}
          {divergence !== undefined && <span className="timeline-divergence" style={at(divergence)} />}
          <input
            type="range"
            aria-label="Token"
            aria-valuetext={`${index + 1} of ${steps.length}: ${visibleLabel(run.labels, step.id)}`}
            min={1}
            max={steps.length}
            value={index + 1}
            style={{ width: `${(100 * steps.length) / columns}%`, '--column': `${100 / columns}cqw` } as CSSProperties}
            onChange={(event) => selectToken(event.target.valueAsNumber - 1)}
          />
          <span className="timeline-cursor" style={at(index)} />
        </div>
      )}
      <Footer entry={entry} attempt={attempt} replay={replay} />
    </section>
  );
}

const Lanes = memo(function Lanes({ steps, columns }: { steps: Step[]; columns: number }): ReactNode {
  return LANES.filter(({ isFor }) => isFor?.(steps) ?? true).map(({ name, help, paths }) => (
    <div key={name} className="lane" data-lane={name}>
      <span title={help}>{name}</span>
      <svg viewBox={`0 0 ${columns} 1`} preserveAspectRatio="none" aria-hidden="true">
        {Object.entries(paths(steps)).map(([kind, path]) => (
          <path key={kind} data-kind={kind} d={path} />
        ))}
      </svg>
    </div>
  ));
});

const Footer = memo(function Footer({
  entry,
  attempt,
  replay,
}: Pick<Focus, 'entry' | 'attempt' | 'replay'>): ReactNode {
  const changes = useMemo(() => Object.groupBy(attempt.steps, (step) => causeOf(step) ?? 'none'), [attempt]);
  const marks = (Object.keys(MARKS) as Cause[]).filter((cause) => changes[cause]);
  return (
    <div className="timeline-footer">
      {replay === 'playing' ? (
        <Button variant="quiet" icon={Pause} aria-label="Pause the replay" onClick={pauseReplay}>
          Pause
        </Button>
      ) : (
        <Button variant="quiet" icon={Play} disabled={!entry.run.outcome} onClick={playReplay}>
          Replay
        </Button>
      )}
      {replay !== 'off' && (
        <Button variant="quiet" onClick={endReplay}>
          Show all
        </Button>
      )}
      <span>{figures(entry, attempt)}</span>
      {marks.length > 0 && (
        <span className="row push">
          Changed by
          {marks.map((cause) => (
            <span key={cause} className="mark-key" data-changed={cause}>
              {MARKS[cause]} {changes[cause]!.length}
            </span>
          ))}
        </span>
      )}
    </div>
  );
});
