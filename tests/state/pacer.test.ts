import { expect, onTestFinished, test, vi } from 'vitest';
import { pacer } from '../../src/app/state/evaluation/pacer.ts';

test('the time left follows whole turns, and not the rush in which their runs end', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const pace = pacer();
  const after = (seconds, runsLeft) => {
    vi.advanceTimersByTime(1000 * seconds);
    return pace.secondsFor(runsLeft);
  };
  expect([after(5, 48), after(30, 47), after(1, 33)]).toEqual([null, null, null]);
  pace.endTurn();
  expect([after(1, 32), after(30, 31), after(1, 17)]).toEqual([64, 62, 34]);
});
