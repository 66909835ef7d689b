/** Tokens in order of falling logit, lowest index first on a tie. Sorts only as far down as it is asked. */
export class Ranking {
  readonly logits: Float32Array;
  /** The highest logit. */
  readonly peak: number;
  readonly #order: number[];
  #lowestRanked = Number.POSITIVE_INFINITY;
  #reach = 8;

  constructor(logits: Float32Array) {
    let best = 0;
    for (let index = 1; index < logits.length; index++) if (logits[index]! > logits[best]!) best = index;
    this.logits = logits;
    this.peak = logits[best]!;
    this.#order = [best];
  }

  /** The index of the token at `rank`, from 0. Undefined past the last token with a finite logit. */
  at(rank: number): number | undefined {
    while (rank >= this.#order.length && this.#lowestRanked > -Number.MAX_VALUE) this.#rankNextBand();
    return this.#order[rank];
  }

  /** The indexes of the first `count` tokens. */
  leaders(count: number): number[] {
    this.at(count - 1);
    return this.#order.slice(0, count);
  }

  #rankNextBand(): void {
    const { logits } = this;
    const above = this.#lowestRanked;
    const lowest = this.#reach > 64 ? -Number.MAX_VALUE : this.peak - this.#reach;
    const best = this.#order[0];
    const band: number[] = [];
    for (let index = 0; index < logits.length; index++) {
      const logit = logits[index]!;
      if (logit >= lowest && logit < above && index !== best) band.push(index);
    }
    band.sort((a, b) => logits[b]! - logits[a]! || a - b);
    for (const index of band) this.#order.push(index);
    this.#lowestRanked = lowest;
    this.#reach += Math.max(2, this.#reach / 6);
  }
}
