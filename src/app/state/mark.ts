import { type Attempt, failsTests, passesTests, type RunRequest, type Verdict } from '../../decoding/trace.ts';
import { TASKS } from '../../tasks/list.ts';

/** How much is known of an answer. `parses` says only that its form is sound; `right` takes a test that passed, and `fits` a constraint. */
export type Mark = 'right' | 'fits' | 'fails' | 'parses' | 'invalid' | 'unchecked';

export function markOf(request: RunRequest, verdict: Verdict): Mark {
  if (!verdict.valid) return 'invalid';
  if (failsTests(verdict)) return 'fails';
  if (passesTests(verdict)) return 'right';
  if (request.constraint) return 'fits';
  return TASKS[request.task].checks?.areMade(request) ? 'parses' : 'unchecked';
}

/** Whether an attempt came to an end of its own: it is not running, and neither the user nor a failure ended it. */
export const isComplete = ({ end }: Attempt): boolean =>
  end !== undefined && end.stopReason !== 'user' && end.stopReason !== 'failure';
