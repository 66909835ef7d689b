import { GitBranch, Undo2 } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { Attempt, Run } from '../../../decoding/trace.ts';
import { involvesBeams } from '../../../decoding/what-if.ts';
import { shortName } from '../../state/catalogue.ts';
import { takeSettingsOf } from '../../state/controls.ts';
import { act } from '../../state/notice.ts';
import { continueFrom } from '../../state/steering.ts';
import { useFocus } from '../../state/viewer.ts';
import { useWhatIf, type WhatIf } from '../../state/what-if.ts';
import { Button } from '../common/Button.tsx';
import { TokenLabel } from '../common/TokenLabel.tsx';
import { backendName } from '../format.ts';
import { firedStop } from './signals.ts';
import { TokenLink } from './TokenLink.tsx';

/** Says where the settings in the controls would leave the attempt on show, and offers to go on from there. */
export const WhatIfBar = memo(function WhatIfBar(): ReactNode {
  const whatIf = useWhatIf();
  const run = useFocus((focus) => (whatIf ? focus?.run : undefined));
  if (!whatIf || !run) return null;
  const { attempt, settings, divergence, status } = whatIf;
  const isBusy = status === 'searching';
  const from = divergence?.index ?? (attempt.end ? null : attempt.steps.length);
  // A beam search that began at the divergence might find another answer, so it begins where this attempt did.
  const start = involvesBeams(run, attempt, settings) ? startOf(run, attempt) : undefined;
  return (
    <section className="what-if" aria-label="What if" aria-busy={isBusy}>
      <p>
        <b>What if:</b> <Finding run={run} whatIf={whatIf} />
      </p>
      {from !== null && (
        <Button variant="primary" icon={GitBranch} onClick={() => isBusy || act(() => continueFrom(start ?? from))}>
          {start === undefined ? 'Continue from there' : 'Run with these settings'}
        </Button>
      )}
      <Button variant="quiet" icon={Undo2} label="Back to this run's settings" onClick={() => takeSettingsOf(run)} />
    </section>
  );
});

/** How many tokens an attempt was given or took over. */
function startOf({ request }: Run, { rounds, rewind, steps }: Attempt): number {
  const typed = steps.findLastIndex(({ changedBy }) => changedBy === 'user') + 1;
  return rounds?.[0]?.index ?? rewind?.index ?? Math.max(request.branch?.tokenIds.length ?? 0, typed);
}

function Finding({ run, whatIf: { attempt, divergence, status } }: { run: Run; whatIf: WhatIf }): ReactNode {
  if (divergence === undefined) return 'going through the stored logits…';
  if (!divergence) return `these settings give the same tokens${attempt.end ? '' : ' so far'}.`;
  const step = attempt.steps[divergence.index]!;
  const place = <TokenLink index={divergence.index} />;
  if (!divergence.exact) {
    const { name, backend, weights } = run.model;
    return (
      <>
        undecided from {place}.{' '}
        {status === 'asking'
          ? 'Asking the model…'
          : `Only ${shortName(name)} (${backendName(backend)}, ${weights}), prompted as it was then, can settle it.`}
      </>
    );
  }
  if (divergence.cause === 'stop') {
    return (
      <>
        the attempt would {firedStop(step) ? 'go on past' : 'stop at'} {place}.
      </>
    );
  }
  return (
    <>
      {place} would be <TokenLabel labels={run.labels} id={divergence.id!} />, not{' '}
      <TokenLabel labels={run.labels} id={step.id} />.
    </>
  );
}
