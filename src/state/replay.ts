import { type Focus, getFocus, moveCursor } from './viewer.ts';

/** Tokens come at their recorded pace, within these bounds. */
const SHORTEST_WAIT_MS = 40;
const LONGEST_WAIT_MS = 250;
const BETWEEN_ATTEMPTS_MS = 1200;

let timer: ReturnType<typeof setTimeout> | undefined;

/** Plays the run on show again, with no model: from where a replay was paused, or else from its first token. */
export function playReplay(): void {
  const focus = getFocus();
  if (!focus) return;
  const start = focus.replay === 'off' && { attempt: focus.run.attempts[0]!.number, token: 0 };
  moveCursor({ replay: 'playing', ...start });
  scheduleNext(getFocus()!);
}

export function pauseReplay(): void {
  moveCursor({ replay: 'paused' });
}

/** Shows the whole attempt again. */
export function endReplay(): void {
  moveCursor({ replay: 'off' });
}

function scheduleNext({ attempt: { steps }, index }: Focus): void {
  const gap = (steps[index + 1]?.elapsedMs ?? 0) - (steps[index]?.elapsedMs ?? 0);
  const wait = steps[index + 1] ? Math.min(Math.max(gap, SHORTEST_WAIT_MS), LONGEST_WAIT_MS) : BETWEEN_ATTEMPTS_MS;
  clearTimeout(timer);
  timer = setTimeout(advance, wait);
}

function advance(): void {
  const focus = getFocus();
  if (focus?.replay !== 'playing') return;
  const { run, attempt, index } = focus;
  if (index < attempt.steps.length - 1) moveCursor({ token: index + 1 });
  else if (attempt !== run.attempts.at(-1)) moveCursor({ attempt: attempt.number + 1, token: 0 });
  else endReplay();
  scheduleNext(getFocus()!);
}
