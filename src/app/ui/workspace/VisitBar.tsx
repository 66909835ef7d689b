import './workspace.css';
import { Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import { endVisit, returnToSpread, takeOverVisit, useWorkspace } from '../../state/workspace/store.ts';
import { SOURCE_NAMES, visitOnShow } from '../../state/workspace/workspace.ts';

/** Says that the prompt and settings on show are not the user's, and offers the two ways on. */
export function VisitBar(): ReactNode {
  const source = useWorkspace((workspace) => visitOnShow(workspace)?.source);
  if (!source) return null;
  return (
    <section className="visit-bar" aria-label="Not your draft">
      <Eye />
      <p>
        <b>Prompt and settings from {SOURCE_NAMES[source]}.</b> Yours are kept.
      </p>
      <button type="button" className="link" title="Replaces yours, which Undo brings back" onClick={takeOverVisit}>
        Make these mine
      </button>
      <button type="button" className="link" onClick={source === 'spread' ? returnToSpread : endVisit}>
        {source === 'spread' ? 'Back to the spread' : 'Back to mine'}
      </button>
    </section>
  );
}
