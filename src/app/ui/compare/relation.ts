import { firstDifference } from '../../../decoding/differences.ts';
import type { Attempt } from '../../../decoding/trace.ts';
import { isComplete } from '../../state/mark.ts';

/** How one column's answer stands to that of the column `name`. An answer that was stopped sooner has not parted by that. */
export function relationOf(
  own: Attempt,
  other: Attempt | undefined,
  name: string,
): { partsAt: number | null; words: string } {
  if (!other) return { partsAt: null, words: '' };
  const both = [own, other];
  const at = firstDifference(own.steps, other.steps);
  if (at !== null && both.every((one) => isComplete(one) || at < one.steps.length)) {
    return { partsAt: at, words: `Parts from ${name} at token ${at + 1}` };
  }
  if (!own.end || !other.end) return { partsAt: null, words: '' };
  return { partsAt: null, words: `The same tokens as ${name}${both.every(isComplete) ? '' : ', until stopped'}` };
}
