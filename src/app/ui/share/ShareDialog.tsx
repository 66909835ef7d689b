import { RUN_FILE_EXTENSION, SPREAD_FILE_EXTENSION } from '../../../formats/extensions.ts';
import './share.css';
import { Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Run, RunRequest } from '../../../decoding/trace.ts';
import type { Shared } from '../../../formats/link.ts';
import { writeFragment } from '../../../formats/link.ts';
import type { Spread } from '../../../formats/spread-file.ts';
import { act } from '../../state/notice.ts';
import { runFiles } from '../../state/sharing/run-files.ts';
import { useSpread } from '../../state/spread/store.ts';
import { useFocus } from '../../state/viewer.ts';
import { faultInControls, requestOfControls, useWorkspace } from '../../state/workspace/store.ts';
import { draftOnShow } from '../../state/workspace/workspace.ts';
import { Button } from '../common/Button.tsx';
import { CopyButton } from '../common/CopyButton.tsx';
import { Dialog } from '../common/Dialog.tsx';
import { download } from '../common/download.ts';
import { Notice } from '../common/Notice.tsx';
import { RequestExport } from './RequestExport.tsx';

/** A link, a run file, and the request for other engines. */
export function ShareDialog({ onClose }: { onClose(): void }): ReactNode {
  const [request] = useState(requestOfControls);
  const isSpread = useWorkspace((workspace) => workspace.view === 'compare' && draftOnShow(workspace).seeds > 1);
  return (
    <Dialog title="Share" onClose={onClose}>
      {() => (
        <>
          <Link request={request} />
          {isSpread ? <SpreadFile /> : <RunFile />}
          {!faultInControls() && <RequestExport request={request} />}
        </>
      )}
    </Dialog>
  );
}

function Link({ request }: { request: Shared }): ReactNode {
  const fault = faultInControls();
  if (fault) return <Notice tone="bad">{fault} Correct it to get a link or a request.</Notice>;
  let url: string;
  try {
    url = new URL(writeFragment(request), location.href).href;
  } catch (error) {
    return <Notice tone="bad">{(error as Error).message} Share a run file instead.</Notice>;
  }
  return (
    <section className="share-part">
      <h3>Link</h3>
      <p>
        Carries the prompt, tests, constraint and settings, and nothing from a database. Opening it runs and downloads
        nothing.
      </p>
      <div className="row">
        <input type="text" aria-label="Link" readOnly value={url} onFocus={(event) => event.target.select()} />
        <CopyButton text={() => url}>Copy link</CopyButton>
      </div>
    </section>
  );
}

function fileNameFor({ prompt }: RunRequest): string {
  const words = prompt
    .toLowerCase()
    .slice(0, 48)
    .match(/[\p{L}\p{N}]+/gu);
  return words?.join('-') ?? 'run';
}

async function save(run: Run): Promise<void> {
  download(fileNameFor(run.request) + RUN_FILE_EXTENSION, await runFiles.write(run), 'application/octet-stream');
}

async function saveSpread(spread: Spread): Promise<void> {
  const { writeSpreadFile } = await import('../../../formats/spread-file.ts');
  const name = fileNameFor(spread.columns[0]!.request) + SPREAD_FILE_EXTENSION;
  download(name, writeSpreadFile(spread), 'application/octet-stream');
}

function SpreadFile(): ReactNode {
  const entry = useSpread();
  const spread = entry?.isLive ? undefined : entry?.spread;
  return (
    <section className="share-part">
      <h3>Spread file</h3>
      <div className="row">
        <p>
          {spread
            ? 'The spread on show, with the run of every seed. Dropped on this page, it replays with no model.'
            : 'A spread that has ended can be saved to a file that replays with no model.'}{' '}
          {spread?.columns[0]?.request.task === 'sql' && (
            <b>It holds the schema and sample values that the model was shown, and a little of each result.</b>
          )}
        </p>
        <Button icon={Download} disabled={!spread} onClick={() => act(() => saveSpread(spread!))}>
          Save spread
        </Button>
      </div>
    </section>
  );
}

function RunFile(): ReactNode {
  const isRunView = useWorkspace(({ view }) => view === 'run');
  const run = useFocus((focus) => (isRunView && focus?.run.outcome ? focus.run : undefined));
  return (
    <section className="share-part">
      <h3>Run file</h3>
      <div className="row">
        <p>
          {run
            ? 'The run on show, with every candidate. Dropped on this page, it replays with no model.'
            : 'A finished run can be saved to a file that replays with no model.'}{' '}
          {run?.request.task === 'sql' && (
            <b>
              It holds the schema and sample values that the model was shown
              {run.outcome?.vote && ', and a little of each result'}.
            </b>
          )}
        </p>
        <Button icon={Download} disabled={!run} onClick={() => act(() => save(run!))}>
          Save run
        </Button>
      </div>
    </section>
  );
}
