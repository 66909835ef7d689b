import type { Attempt } from '../../../decoding/trace.ts';
import type { Entry } from '../../state/viewer.ts';
import { inPasses, plural, whole } from '../format.ts';

/**
 * The speed counts neither the prompt nor the tokens that a branch was given or a rewind kept. It is left out where passes
 * were shared, since it then depends on what else was running.
 */
export function figures(
  { run, sharedPasses }: Entry,
  { number, ballot, rewind, steps, previews, end }: Attempt,
): string {
  const { branch } = run.request;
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
  } else if (first && last && last.pass > first.pass && !sharedPasses && !ballot) {
    const speed = (1000 * (steps.length - 1 - given)) / (last.elapsedMs - first.elapsedMs);
    parts.push(`${speed < 100 ? speed.toFixed(1) : whole(speed)} tokens/s`);
  }
  return parts.join(' · ');
}
