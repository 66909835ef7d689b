import type { Control } from './control.ts';

/** The most sequences that share a pass. More would gain little on a CPU, and make each token slow to come. */
export const MOST_SEQUENCES = 16;

/** A pass waits this long, after the last sign of life from any sequence, for those that are still choosing a token. */
const PATIENCE_MS = 4;
/** A sequence that has asked for nothing in this time is paused or stuck, and its place goes to another. */
const AWAY_MS = 250;

/** One sequence's place in the queue for passes. It lasts for an attempt. */
export interface Seat {
  readonly control: Pick<Control, 'stopped'>;
  /** The tokens that its cache may need room for. */
  length: number;
  activeAt: number;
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
  /** Makes one pass, and answers one or more of the requests. `sequences` have a cache. */
  pass(requests: Asked[], sequences: number): Promise<Map<Asked, Given>>;
}

/**
 * Gathers what sequences ask for, so that they share passes. The oldest go first, and a finished one gives its place to
 * the next. If a shared pass fails, it goes on with half as many, so only a sequence that fails alone is rejected.
 */
export class Scheduler<Asked extends Request, Given> {
  readonly #passes: Passes<Asked, Given>;
  readonly #nextTask: () => Promise<void>;
  /** Oldest first. */
  readonly #seats = new Set<Seat>();
  readonly #waiting = new Map<Seat, PromiseWithResolvers<Given | null> & { request: Asked }>();
  #most = MOST_SEQUENCES;
  #isBusy = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `nextTask` lets waiting messages in before each pass. */
  constructor(passes: Passes<Asked, Given>, nextTask: () => Promise<void>) {
    this.#passes = passes;
    this.#nextTask = nextTask;
  }

  join(control: Seat['control']): Seat {
    const seat = { control, length: 0, activeAt: performance.now(), unclaimed: new Set<string>() };
    this.#seats.add(seat);
    return seat;
  }

  leave(seat: Seat): void {
    this.#seats.delete(seat);
    if (this.#seats.size === 0) this.#most = MOST_SEQUENCES;
    this.#plan();
  }

  /** Says that a sequence is getting on without a pass, and will soon ask for one. */
  touch(seat: Seat): void {
    seat.activeAt = performance.now();
    this.#plan();
  }

  /** Null if the sequence is stopped before its pass. */
  ask(request: Asked): Promise<Given | null> {
    const waiter = { ...Promise.withResolvers<Given | null>(), request };
    this.#waiting.set(request.seat, waiter);
    this.touch(request.seat);
    return waiter.promise;
  }

  #admitted(): Seat[] {
    const since = performance.now() - AWAY_MS;
    const present = [...this.#seats]
      .filter((seat) => this.#waiting.has(seat) || seat.activeAt > since)
      .slice(0, this.#most);
    return present.length > 1 ? present.slice(0, this.#passes.room(present.map(({ length }) => length))) : present;
  }

  #plan(): void {
    clearTimeout(this.#timer);
    if (this.#isBusy || this.#waiting.size === 0) return;
    if (this.#admitted().every((seat) => this.#waiting.has(seat))) void this.#serve();
    else this.#timer = setTimeout(() => void this.#serve(), PATIENCE_MS);
  }

  async #serve(): Promise<void> {
    this.#isBusy = true;
    await this.#nextTask();
    for (const seat of this.#waiting.keys()) if (seat.control.stopped) this.#settle(seat).resolve(null);
    const admitted = this.#admitted();
    const requests = admitted.flatMap((seat) => this.#waiting.get(seat)?.request ?? []);
    try {
      const answers = requests.length > 0 ? await this.#passes.pass(requests, admitted.length) : [];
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

  #settle(seat: Seat): PromiseWithResolvers<Given | null> {
    const waiter = this.#waiting.get(seat)!;
    this.#waiting.delete(seat);
    seat.activeAt = performance.now();
    return waiter;
  }
}
