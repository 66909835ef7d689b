import type { Control } from './control.ts';

/** The most sequences that share a pass. More would gain little on a CPU, and make each token slow to come. */
export const MOST_SEQUENCES = 16;

/** A pass waits for sequences that are still choosing a token, until none has been heard of for this share of a pass. */
const PATIENCE = 0.1;
const LEAST_PATIENCE_MS = 4;
/** A sequence that has asked for nothing in this time, passes left out, is paused or busy. Its place goes to another. */
const AWAY_MS = 250;

/** One sequence's place in the queue for passes. */
export interface Seat {
  /** Stands for its run. */
  readonly control: Pick<Control, 'stopped'>;
  /** The tokens that its cache may need room for. */
  length: number;
  activeAt: number;
  /** Its attempt has ended. No pass waits for it, but it keeps its place and its cache for the run's next attempt. */
  isResting: boolean;
  /** Guesses whose rows have been made and not asked for yet. */
  readonly unclaimed: Set<string>;
}

export interface Request {
  seat: Seat;
}

/** What the scheduler asks of whoever makes the passes. */
export interface Passes<Asked, Given> {
  /** How many of these sequences, oldest first, may have a cache. At least one. */
  room(lengths: number[]): number;
  /** Makes one pass, and answers one or more of the requests. The `admitted` may have a cache. */
  pass(requests: Asked[], admitted: Seat[]): Promise<Map<Asked, Given>>;
}

/**
 * Gathers what sequences ask for, so that they share passes. The oldest runs go first, and a finished one gives its place
 * to the next. If a shared pass fails, it goes on with half as many, so only a sequence that fails alone is rejected.
 */
export class Scheduler<Asked extends Request, Given> {
  readonly #passes: Passes<Asked, Given>;
  readonly #nextTask: () => Promise<void>;
  /** Oldest first. */
  readonly #runs = new Map<Seat['control'], Seat[]>();
  readonly #waiting = new Map<Seat, PromiseWithResolvers<Given | null> & { request: Asked }>();
  #most = MOST_SEQUENCES;
  #isBusy = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #lastPassMs = 0;
  #allPassesMs = 0;

  /** `nextTask` lets waiting messages in before each pass. */
  constructor(passes: Passes<Asked, Given>, nextTask: () => Promise<void>) {
    this.#passes = passes;
    this.#nextTask = nextTask;
  }

  join(control: Seat['control']): Seat {
    const seats = this.#runs.get(control) ?? [];
    this.#runs.set(control, seats);
    if (!seats[0]?.isResting) seats.push({ control, length: 0, activeAt: 0, isResting: false, unclaimed: new Set() });
    return Object.assign(seats.at(-1)!, { activeAt: this.#now(), isResting: false });
  }

  /** A run's last seat rests until the run goes on or ends. */
  leave(seat: Seat): void {
    const seats = this.#runs.get(seat.control) ?? [];
    if (seats.length > 1) seats.splice(seats.indexOf(seat), 1);
    else seat.isResting = true;
    this.touch(seat);
  }

  endRun(control: Seat['control']): void {
    this.#runs.delete(control);
    if (this.#runs.size === 0) this.#most = MOST_SEQUENCES;
    this.#plan();
  }

  /** Says that a sequence is getting on without a pass. */
  touch(seat: Seat): void {
    seat.activeAt = this.#now();
    this.#plan();
  }

  /** Null if the sequence is stopped before its pass. */
  ask(request: Asked): Promise<Given | null> {
    const waiter = { ...Promise.withResolvers<Given | null>(), request };
    this.#waiting.set(request.seat, waiter);
    this.touch(request.seat);
    return waiter.promise;
  }

  /** A pass on the CPU blocks the thread, so its time does not count against those that missed it. */
  #now(): number {
    return performance.now() - this.#allPassesMs;
  }

  #admitted(): Seat[] {
    const since = this.#now() - AWAY_MS;
    const present = [...this.#runs.values()]
      .flat()
      .filter((seat) => this.#waiting.has(seat) || seat.activeAt > since)
      .slice(0, this.#most);
    return present.length > 1 ? present.slice(0, this.#passes.room(present.map(({ length }) => length))) : present;
  }

  #plan(): void {
    clearTimeout(this.#timer);
    if (this.#isBusy || this.#waiting.size === 0) return;
    const awake = this.#admitted().filter(({ isResting }) => !isResting);
    if (awake.length > 0 && awake.every((seat) => this.#waiting.has(seat))) void this.#serve();
    else this.#timer = setTimeout(() => void this.#serve(), Math.max(PATIENCE * this.#lastPassMs, LEAST_PATIENCE_MS));
  }

  async #serve(): Promise<void> {
    this.#isBusy = true;
    await this.#nextTask();
    for (const seat of this.#waiting.keys()) if (seat.control.stopped) this.#settle(seat).resolve(null);
    const admitted = this.#admitted();
    const requests = admitted.flatMap((seat) => this.#waiting.get(seat)?.request ?? []);
    try {
      const answers = requests.length > 0 ? await this.#pass(requests, admitted) : [];
      for (const [{ seat }, answer] of answers) this.#settle(seat).resolve(answer);
    } catch (error) {
      // After a trap, WebAssembly's memory cannot be trusted.
      const isFinal = admitted.length === 1 || error instanceof WebAssembly.RuntimeError;
      this.#most = isFinal ? MOST_SEQUENCES : Math.ceil(admitted.length / 2);
      if (isFinal) for (const { seat } of requests) this.#settle(seat).reject(error);
    }
    this.#isBusy = false;
    this.#plan();
  }

  async #pass(requests: Asked[], admitted: Seat[]): Promise<Map<Asked, Given>> {
    const start = performance.now();
    const answers = await this.#passes.pass(requests, admitted);
    this.#lastPassMs = performance.now() - start;
    this.#allPassesMs += this.#lastPassMs;
    return answers;
  }

  #settle(seat: Seat): PromiseWithResolvers<Given | null> {
    const waiter = this.#waiting.get(seat)!;
    this.#waiting.delete(seat);
    seat.activeAt = this.#now();
    return waiter;
  }
}
