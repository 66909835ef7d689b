import { PassTimes } from './pass-times.ts';

/** Fewer sequences at once must promise this many times the tokens, since times are noisy. */
const CLEAR_GAIN = 1.25;

/** What a pass is made of. */
export interface Load {
  sequences: number;
  rows: number;
  /** Rows that only read a prompt. */
  promptRows: number;
  /** The tokens that it is likely to give. */
  tokens: number;
}

/** Learns from the passes that run how many sequences should share one, and which guesses pay for their row in it. */
export class SharingCosts {
  readonly #now: () => number;
  readonly #bySequences: PassTimes;
  /** The least that a row has cost, which is in a long pass. */
  #rowMs = Number.POSITIVE_INFINITY;
  #tokenMs: number | undefined;

  constructor(now = (): number => performance.now()) {
    this.#now = now;
    this.#bySequences = new PassTimes(now);
  }

  /** A guess pays if its row costs less than the time of a token, weighed by the chance that it is kept. */
  get leastChance(): number {
    return this.#tokenMs ? Math.min(this.#rowMs / this.#tokenMs, 0.9) : 0.5;
  }

  /** All that are ready, unless fewer have been clearly faster, as on a GPU that changes kernels at some size. */
  bestCount(ready: number): number {
    const times = this.#bySequences;
    if (times.isInDoubt(ready)) return ready;
    let best = { count: ready, rate: (CLEAR_GAIN * ready) / times.cost(ready)! };
    for (let count = 1; count < ready; count++) {
      const rate = count / (times.cost(count) ?? Number.POSITIVE_INFINITY);
      if (rate > best.rate) best = { count, rate };
    }
    return best.count;
  }

  async time<Result>({ sequences, rows, promptRows, tokens }: Load, pass: () => Promise<Result>): Promise<Result> {
    const start = this.#now();
    const result = await (rows === sequences ? this.#bySequences.time(sequences, pass) : pass());
    const ms = this.#now() - start;
    this.#rowMs = Math.min(this.#rowMs, ms / rows);
    if (sequences > 1 && promptRows === 0) this.#tokenMs = ms / tokens;
    return result;
  }
}
