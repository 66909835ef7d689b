/** Lets the user pause, step and stop a run, and keeps its clock. */
export class Control {
  readonly #stopping = new AbortController();
  /** How many more tokens may be chosen before the run holds. */
  #allowance: number;
  /** While the run holds. Its votes wait here together, and a step lets a token of each through. */
  #hold: { since: number; end: PromiseWithResolvers<void> } | undefined;
  #origin = performance.now();

  constructor(paused = false) {
    this.#allowance = paused ? 0 : Number.POSITIVE_INFINITY;
  }

  get stopped(): boolean {
    return this.signal.aborted;
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  /** Since the run began, without pauses. */
  get elapsedMs(): number {
    return (this.#hold?.since ?? performance.now()) - this.#origin;
  }

  /** For a run that has waited for its place. */
  restartClock(): void {
    this.#origin = performance.now();
  }

  pause(): void {
    this.#allowance = 0;
  }

  resume(): void {
    this.#allow(Number.POSITIVE_INFINITY);
  }

  /** Lets one more token through, and holds again. */
  step(): void {
    this.#allow(Number.isFinite(this.#allowance) ? this.#allowance + 1 : 1);
  }

  stop(): void {
    this.#stopping.abort();
    this.resume();
  }

  /** Resolves when the next token may be chosen, or the run is stopped. */
  async nextTurn(): Promise<void> {
    if (this.#allowance > 0 || this.stopped) this.#allowance--;
    else {
      this.#hold ??= { since: performance.now(), end: Promise.withResolvers() };
      await this.#hold.end.promise;
    }
  }

  #allow(tokens: number): void {
    this.#allowance = tokens;
    if (!this.#hold) return;
    this.#allowance--;
    this.#origin += performance.now() - this.#hold.since;
    this.#hold.end.resolve();
    this.#hold = undefined;
  }
}
