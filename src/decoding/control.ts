/** Lets the user pause, step and stop a run, and keeps its clock. */
export class Control {
  #stopped = false;
  /** How many more tokens may be chosen before the run holds. */
  #allowance: number;
  #wake: (() => void) | undefined;
  #origin = performance.now();

  constructor(paused = false) {
    this.#allowance = paused ? 0 : Number.POSITIVE_INFINITY;
  }

  get stopped(): boolean {
    return this.#stopped;
  }

  /** Since the run began, without pauses. */
  get elapsedMs(): number {
    return performance.now() - this.#origin;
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
    this.#stopped = true;
    this.#wake?.();
  }

  /** Resolves when the next token may be chosen, or the run is stopped. */
  async nextTurn(): Promise<void> {
    const since = performance.now();
    while (this.#allowance === 0 && !this.#stopped) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    this.#origin += performance.now() - since;
    this.#allowance--;
  }

  #allow(tokens: number): void {
    this.#allowance = tokens;
    this.#wake?.();
  }
}
