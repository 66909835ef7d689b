const SHORTEST_INTERVAL_MS = 3000;
/** Packing a run takes longer as it grows, so the interval is also this many times the last packing. */
const IDLE_RATIO = 20;

/** Keeps one run or spread in the history while it grows. */
export class Checkpoints<Entry> {
  readonly #keep: (entry: Entry) => Promise<void>;
  #waiting: Entry | undefined;
  #isWriting = false;
  #isEnded = false;
  #dueAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(keep: (entry: Entry) => Promise<void>) {
    this.#keep = keep;
  }

  /** The first is kept at once, and so is a run that is held. Others wait for the next checkpoint. */
  update(entry: Entry, isHeld = false): void {
    this.#waiting = entry;
    if (isHeld) this.#dueAt = 0;
    this.#schedule();
  }

  /** No checkpoint follows, so that none overwrites what the caller keeps last. */
  end(): void {
    this.#isEnded = true;
    clearTimeout(this.#timer);
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    if (this.#waiting && !this.#isWriting && !this.#isEnded) {
      this.#timer = setTimeout(() => void this.#write(), this.#dueAt - performance.now());
    }
  }

  async #write(): Promise<void> {
    const entry = this.#waiting!;
    const began = performance.now();
    this.#waiting = undefined;
    this.#isWriting = true;
    this.#dueAt = Number.POSITIVE_INFINITY;
    // If this fails, so will keeping the finished run, which reports it.
    await this.#keep(entry).catch(() => {});
    const interval = Math.max(SHORTEST_INTERVAL_MS, IDLE_RATIO * (performance.now() - began));
    this.#dueAt = Math.min(this.#dueAt, performance.now() + interval);
    this.#isWriting = false;
    this.#schedule();
  }
}
