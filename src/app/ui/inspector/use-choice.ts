import { useMemo } from 'react';
import { rungOf, samplingFor } from '../../../decoding/rungs.ts';
import type { Choice, Sampling, Step } from '../../../decoding/trace.ts';
import { type PenalisedToken, reconsider, writerOf } from '../../../decoding/what-if.ts';
import { TASKS } from '../../../tasks/list.ts';
import type { Focus } from '../../state/viewer.ts';
import { useWhatIf } from '../../state/what-if.ts';

/** The chosen token as the settings in the controls see it. */
export interface Inspected {
  step: Step;
  choice: Choice;
  sampling: Sampling;
  penalised: PenalisedToken[];
  /** `recorded` is what happened. Otherwise it is a what-if, whose pick the stored logits settle or only suggest. */
  status: 'recorded' | 'settled' | 'estimate';
}

/** The focus must be on a token. */
export function useChoice({ run, attempt, index }: Focus): Inspected {
  const recorded = run.request.settings;
  // A stored row cannot be seen without its mask, nor with one that it never had.
  const settings = useWhatIf((whatIf) =>
    whatIf?.settings.enforce_constraint === recorded.enforce_constraint ? whatIf.settings : recorded,
  );
  return useMemo(() => {
    const step = attempt.steps[index]!;
    const { exact, penalised, ...choice } = reconsider(run, attempt, index, settings, TASKS[run.request.task]);
    const status = choice.candidates === step.candidates ? 'recorded' : exact ? 'settled' : 'estimate';
    const sampling = samplingFor(
      status === 'recorded' ? run.request.settings : settings,
      rungOf(writerOf(run, attempt, index)),
    );
    return { step, choice, sampling, penalised, status };
  }, [run, attempt, index, settings]);
}
