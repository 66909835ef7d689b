import type { Chooser, Offer } from './chooser.ts';
import type { RunContext } from './context.ts';
import type { Veto, Vetoes } from './stages/stage.ts';
import type { Restart } from './start.ts';

/** How many of the leaders are judged together, besides the token that would be picked. */
const LEADERS = 4;
/** Past this many vetoes at one position, the model has no good token to offer. */
const MOST_VETOES = 64;
const BYTES = /(<0x[0-9A-F]{2}>)+/g;

/** Finds the tokens that one attempt may not take: by the task's vetoes, and by the rewind that began it. */
export class Guide {
  readonly #context: RunContext;
  readonly #chooser: Chooser;
  readonly #restart: Restart | undefined;

  constructor(context: RunContext, chooser: Chooser, restart?: Restart) {
    this.#context = context;
    this.#chooser = chooser;
    this.#restart = restart;
  }

  /** Judges the leaders of the row for step `index`, and their successors, until the pick is one that passes. */
  async vetoes(offer: Offer, index: number, text: string | null): Promise<Vetoes> {
    const barred = this.barredAt(index);
    if (text === null || !(this.#context.task.vetoes || this.#restart?.mends)) return barred;

    const vetoes = new Map(barred);
    const passed = new Set<number>();
    while (vetoes.size < MOST_VETOES) {
      const left = this.#chooser.apply({ ...offer, vetoes });
      if (left.isEmpty) break;
      const pick = left.pick(this.#chooser.draw());
      if (passed.has(pick)) return vetoes;
      const ids = [...new Set([pick, ...left.ranking.leaders(LEADERS + vetoes.size)])].filter((id) => !passed.has(id));
      for (const [rank, veto] of (await this.judge(text, ids)).entries()) {
        if (veto) vetoes.set(ids[rank]!, veto);
        else passed.add(ids[rank]!);
      }
    }
    return passed.size > 0 ? vetoes : barred;
  }

  /** The tokens that the rewind rules out for step `index`. */
  barredAt(index: number): Vetoes {
    return index === this.#restart?.rewind.index ? this.#restart.barred : new Map();
  }

  /** For each token: why it may not follow `text`, or null. */
  async judge(text: string, ids: number[]): Promise<(Veto | null)[]> {
    const pieces = ids.map((id) => pieceOf(id, this.#context));
    const reasons = await this.#context.task.vetoes?.(text, pieces);
    const { mends, rewind } = this.#restart ?? {};
    return pieces.map((piece, rank) => {
      if (mends?.(text + (piece ?? '\n')) === false)
        return { kind: 'no_mend', reason: `does not mend "${rewind!.reason}"` };
      const reason = reasons?.[rank] ?? null;
      return reason === null ? null : { kind: 'task', reason };
    });
  }
}

/** The text that a token adds to an answer, or null if it ends the answer. A part of a character is U+FFFD. */
export function pieceOf(id: number, { tokenizer, predictor, settings }: RunContext): string | null {
  return predictor.model.info.eosIds.includes(id) || settings.stop_token_ids.includes(id)
    ? null
    : tokenizer.label(id).replace(BYTES, '\uFFFD');
}
