import type { ReactNode } from 'react';
import type { Settings } from '../../../decoding/settings.ts';
import { isIdle } from '../../../tasks/settings.ts';
import { raiseTemperature } from '../../state/compare.ts';
import { ONE_ATTEMPT } from '../../state/workspace/draft.ts';
import { useWorkspace } from '../../state/workspace/store.ts';
import { Button } from '../common/Button.tsx';
import { Notice } from '../common/Notice.tsx';

const TEMPERATURE = 0.8;

/** Says so if a column's settings draw nothing, and offers a temperature if that would change it. */
export function GreedyNote({ column, settings }: { column: number; settings: Settings }): ReactNode {
  const task = useWorkspace((workspace) => workspace.task);
  const agrees = (changes: Partial<Settings>): boolean => isIdle('seed', { ...settings, ...changes }, task);
  if (!agrees(ONE_ATTEMPT)) return null;
  const same = `every seed gives the same ${agrees({}) ? 'answer' : 'first attempt'}.`;
  if (agrees({ ...ONE_ATTEMPT, temperature: TEMPERATURE }))
    return <Notice tone="warn">Under these settings, {same}</Notice>;
  return (
    <Notice
      tone="warn"
      actions={<Button onClick={() => raiseTemperature(column, TEMPERATURE)}>Set it to {TEMPERATURE}</Button>}
    >
      At temperature 0, {same}
    </Notice>
  );
}
