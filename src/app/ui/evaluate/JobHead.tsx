import { Pause, Play, Trash2 } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { type Job, runsIn, turnsLeft } from '../../../evaluation/job.ts';
import { problemsOf } from '../../../evaluation/report.ts';
import { shortName } from '../../state/catalogue.ts';
import { deleteEvaluation } from '../../state/evaluation/kept.ts';
import { resumeEvaluation } from '../../state/evaluation/running.ts';
import { pauseEvaluation, useEvaluation } from '../../state/evaluation/store.ts';
import { act, notify } from '../../state/notice.ts';
import { Badge } from '../common/Badge.tsx';
import { Button } from '../common/Button.tsx';
import { durationText } from '../common/duration.ts';
import { backendName, plural, whole } from '../format.ts';
import { ExportMenu } from './ExportMenu.tsx';
import { Problems } from './Problems.tsx';

/** What a job is, how far it has come, and what can be done with it. */
export function JobHead({ job, counted }: { job: Job; counted: number }): ReactNode {
  const rows = useEvaluation((state) => state.rows);
  const running = useEvaluation((state) => state.running);
  const runsLeft = useMemo(() => runsIn(turnsLeft(job, rows)), [job, rows]);
  const problems = problemsOf(job, rows);
  const { name, weights, backend } = job.model;

  function resume(): Promise<void> {
    notify(null);
    return act(resumeEvaluation);
  }

  return (
    <>
      <div className="row job-head">
        <div>
          <h2 className="row">
            <span className="clip">{job.set.name}</span>
            {!running && (runsLeft > 0 ? <Badge tone="warn">Paused</Badge> : <Badge tone="good">Finished</Badge>)}
          </h2>
          <p className="muted small">
            {whole(counted)} of {plural(job.set.tasks.length, 'task')} counted · {shortName(name)}, {weights},{' '}
            {backendName(backend)}
          </p>
        </div>
        {(running || runsLeft > 0) && (
          <Button
            variant={running ? 'plain' : 'primary'}
            icon={running ? Pause : Play}
            onClick={running ? pauseEvaluation : resume}
          >
            {running ? 'Pause' : 'Resume'}
          </Button>
        )}
        <ExportMenu job={job} rows={rows} counted={counted} />
        <Button
          variant="quiet"
          icon={Trash2}
          label="Delete this evaluation"
          once
          onClick={() => act(deleteEvaluation)}
        />
      </div>
      {(running || runsLeft > 0) && <ProgressLine job={job} runsLeft={runsLeft} />}
      <Problems
        problems={problems}
        title={`${plural(problems.length, 'task')} not counted, through no fault of the model`}
      />
    </>
  );
}

function ProgressLine({ job: { set, variants, share }, runsLeft }: { job: Job; runsLeft: number }): ReactNode {
  const progress = useEvaluation((state) => state.progress);
  const total = set.tasks.length * variants.length;
  const done = total - (progress?.runsLeft ?? runsLeft);
  return (
    <div className="job-progress">
      <progress aria-label="Runs done" value={done} max={total} />
      <p className="row small">
        <b>
          {whole(done)} of {plural(total, 'run')}
        </b>
        <span className="clip muted">{progress && !share && `Running ${variants[progress.variant]!.name}`}</span>
        {progress?.secondsLeft != null && <span className="push">About {durationText(progress.secondsLeft)} left</span>}
      </p>
    </div>
  );
}
