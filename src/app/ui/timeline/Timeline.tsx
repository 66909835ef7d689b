import './timeline.css';
import { Pause, Play } from 'lucide-react';
import { type CSSProperties, memo, type ReactNode, useMemo } from 'react';
import type { Attempt, Run, Step } from '../../../decoding/trace.ts';
import { endReplay, pauseReplay, playReplay } from '../../state/replay.ts';
import { type Focus, selectToken } from '../../state/viewer.ts';
import { useWhatIf } from '../../state/what-if.ts';
import { type Cause, causeOf } from '../answer/signals.ts';
import { Button } from '../common/Button.tsx';
import { inPasses, plural, visibleLabel, whole } from '../format.ts';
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
export function Timeline({ run, attempt, index, replay }: Focus): ReactNode {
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
      <Footer run={run} attempt={attempt} replay={replay} />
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

const Footer = memo(function Footer({ run, attempt, replay }: Pick<Focus, 'run' | 'attempt' | 'replay'>): ReactNode {
  const changes = useMemo(() => Object.groupBy(attempt.steps, (step) => causeOf(step) ?? 'none'), [attempt]);
  const marks = (Object.keys(MARKS) as Cause[]).filter((cause) => changes[cause]);
  return (
    <div className="timeline-footer">
      {replay === 'playing' ? (
        <Button variant="quiet" icon={Pause} aria-label="Pause the replay" onClick={pauseReplay}>
          Pause
        </Button>
      ) : (
        <Button variant="quiet" icon={Play} disabled={!run.outcome} onClick={playReplay}>
          Replay
        </Button>
      )}
      {replay !== 'off' && (
        <Button variant="quiet" onClick={endReplay}>
          Show all
        </Button>
      )}
      <span>{figures(run, attempt)}</span>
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

/** The speed counts neither the prompt nor the tokens that a branch was given or a rewind kept. */
function figures({ request: { branch } }: Run, { number, rewind, steps, previews, end }: Attempt): string {
  const given = branch?.attempt === number ? branch.tokenIds.length : (rewind?.index ?? 0);
  const [first, last] = [steps[given], steps.at(-1)];
  const passes = end?.modelPasses ?? previews?.at(-1)?.pass ?? last?.pass ?? 0;
  const parts = [plural(steps.length, 'token')];
  if (rewind) parts.push(`${whole(rewind.index)} kept`);
  if (previews) {
    const others = passes - previews.length;
    parts.push(inPasses(previews.length) + (others > 0 ? `, and ${whole(others)} to cache the text` : ''));
  } else if (passes > 0) parts.push(inPasses(passes));
  else if (last) parts.push('all from remembered logits');
  if (previews) {
    if (end) parts.push(`${(steps.length / previews.length).toFixed(1)} tokens a pass`);
  } else if (first && last && last.pass > first.pass) {
    const speed = (1000 * (steps.length - 1 - given)) / (last.elapsedMs - first.elapsedMs);
    parts.push(`${speed < 100 ? speed.toFixed(1) : whole(speed)} tokens/s`);
  }
  return parts.join(' · ');
}
