import type { Chooser, Offer } from '../chooser.ts';
import type { Constrained } from '../constraint.ts';
import type { Guide } from '../guide.ts';
import { Ranking } from '../ranking.ts';
import { softmax } from '../softmax.ts';
import type { ChosenToken } from '../source.ts';
import type { Veto } from '../stages/stage.ts';

/** Past this many vetoes, a beam has no good token to offer. */
const MOST_VETOES = 64;

/** Ranks the log-probabilities of a row. In a beam search the stages act on those, and not on the logits. */
export function logSoftmax(logits: Float32Array): Ranking {
  let peak = Number.NEGATIVE_INFINITY;
  for (let id = 0; id < logits.length; id++) if (logits[id]! > peak) peak = logits[id]!;
  const total = peak + Math.log(softmax({ logits, peak }, 1, []).mass);
  const logProbs = new Float32Array(logits.length);
  for (let id = 0; id < logits.length; id++) logProbs[id] = logits[id]! - total;
  return new Ranking(logProbs);
}

/** The tokens that could follow one beam, best first. They are judged by the guide only as they are taken. */
export class BeamRow {
  readonly #chooser: Chooser;
  readonly #offer: Offer;
  readonly #constrained: Constrained | null | undefined;
  readonly #vetoes: Map<number, Veto>;
  /** After the penalties and bans. */
  readonly #ranking: Ranking;
  #rank = 0;

  constructor(chooser: Chooser, raw: Ranking, barred: Iterable<[number, Veto]>, constrained?: Constrained | null) {
    this.#chooser = chooser;
    this.#vetoes = new Map(barred);
    this.#constrained = constrained;
    this.#offer = { row: raw, raw, allowed: constrained?.allowed, vetoes: this.#vetoes };
    this.#ranking = chooser.remainder(this.#offer).ranking;
  }

  /** The best token that has not been taken. */
  get best(): { id: number; logProb: number } | undefined {
    const id = this.#vetoes.size < MOST_VETOES ? this.#ranking.at(this.#rank) : undefined;
    const logProb = this.#ranking.logits[id ?? -1];
    return Number.isFinite(logProb) ? { id: id!, logProb: logProb! } : undefined;
  }

  /** Moves past the best token, and returns whether it may follow `text`. With a text of null, any may. */
  async take(guide: Guide, text: string | null): Promise<boolean> {
    const id = this.#ranking.at(this.#rank++)!;
    const [veto] = text === null ? [] : await guide.judge(text, [id]);
    if (veto) this.#vetoes.set(id, veto);
    return !veto;
  }

  /** The account of a token that was taken, for its step. */
  choose(id: number, pass: number): ChosenToken {
    const made = this.#chooser.choose(this.#offer, id);
    const choice = made.changedBy === 'user' ? { ...made, changedBy: 'beam' as const } : made;
    const row = this.#chooser.store(this.#offer.raw, choice, this.#offer.allowed);
    return { ...choice, row, pass, ...(this.#constrained && { pressure: this.#constrained.pressureOn(choice) }) };
  }
}
