import { FolderOpen, GitBranch, Network, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { RUN_FILE_EXTENSION, SPREAD_FILE_EXTENSION } from '../../../formats/extensions.ts';
import { TASKS } from '../../../tasks/list.ts';
import { shortName } from '../../state/catalogue.ts';
import { openRunFile } from '../../state/files.ts';
import { deleteRuns, type KeptRun, kindOf, MOST_RUNS, useHistory } from '../../state/history.ts';
import { act } from '../../state/notice.ts';
import { openKept } from '../../state/recall.ts';
import { useFocus } from '../../state/viewer.ts';
import { useDraft, useWorkspace } from '../../state/workspace/store.ts';
import { AnswerMark } from '../answer/AnswerMark.tsx';
import { Button } from '../common/Button.tsx';
import { FileButton } from '../common/FileButton.tsx';
import { moment, plural } from '../format.ts';

/** The runs that this browser has kept. */
export function History(): ReactNode {
  const runs = useHistory((history) => history.runs);
  const runId = useFocus((focus) => focus?.entry.id);
  const spreadId = useDraft(({ seeds, spread }) => seeds > 1 && spread?.id);
  const shownId = useWorkspace(({ view }) => (view === 'compare' && spreadId) || runId);
  return (
    <section className="sidebar-scroll" aria-label="History">
      <div className="row history-actions">
        <FileButton
          icon={FolderOpen}
          accept={`${RUN_FILE_EXTENSION},${SPREAD_FILE_EXTENSION}`}
          onFiles={([file]) => act(() => openRunFile(file!))}
        >
          Open a run
        </FileButton>
        <Button
          variant="quiet"
          once
          disabled={runs.length === 0}
          onClick={() => act(() => deleteRuns(runs.map(({ id }) => id)))}
        >
          Clear
        </Button>
      </div>
      <ul>
        {runs.map((run) => (
          <Item key={run.id} run={run} isShown={run.id === shownId} />
        ))}
      </ul>
      <p className="muted small history-actions">
        This browser keeps your last {MOST_RUNS} runs. To keep one for good, save it from Share.
      </p>
    </section>
  );
}

function Item({ run, isShown }: { run: KeptRun; isShown: boolean }): ReactNode {
  return (
    <li className="history-item" aria-current={isShown}>
      <button type="button" title={`${run.title}\n${shortName(run.model)}`} onClick={() => act(() => openKept(run.id))}>
        <span className="row">
          {run.mark && <AnswerMark mark={run.mark} />}
          {kindOf(run) === 'spread' && <Network className="muted" role="img" aria-label="Spread" />}
          <span className="clip">{run.title}</span>
        </span>
        <span className="clip muted small">
          {run.fork && <GitBranch role="img" aria-label="Branch" />}
          {TASKS[run.task].label} ·{' '}
          {run.answers === undefined ? plural(run.tokens, 'token') : plural(run.answers, 'answer')} ·{' '}
          {moment(run.createdAt)}
        </span>
      </button>
      <Button
        variant="quiet"
        icon={Trash2}
        label={`Delete this ${kindOf(run)}`}
        once
        onClick={() => act(() => deleteRuns([run.id]))}
      />
    </li>
  );
}
