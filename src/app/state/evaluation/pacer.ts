export interface Pacer {
  /** The seconds that these runs will take, or null until a turn has ended. Its first call starts the clock. */
  secondsFor(runsLeft: number): number | null;
  endTurn(): void;
}

/** The runs of a turn end in a rush, so the pace is measured over whole turns only. */
export function pacer(): Pacer {
  let start: { at: number; runsLeft: number } | undefined;
  let secondsPerRun: number | null = null;
  let isBetweenTurns = false;
  return {
    secondsFor(runsLeft) {
      start ??= { at: performance.now(), runsLeft };
      if (isBetweenTurns) secondsPerRun = (performance.now() - start.at) / 1000 / (start.runsLeft - runsLeft);
      isBetweenTurns = false;
      return secondsPerRun === null ? null : secondsPerRun * runsLeft;
    },
    endTurn() {
      isBetweenTurns = true;
    },
  };
}
