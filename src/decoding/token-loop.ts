import type { Chooser } from './chooser.ts';
import { Ranking } from './ranking.ts';
import type { ChosenToken, Job, TokenSource } from './source.ts';
import type { TraceEvent } from './trace.ts';

/** Chooses each token from the logits after the one before. */
export class TokenLoop implements TokenSource {
  passes = 0;
  readonly #job: Job;
  readonly #chooser: Chooser;
  readonly #given: readonly number[];

  constructor(job: Job, chooser: Chooser, given: readonly number[]) {
    this.#job = job;
    this.#chooser = chooser;
    this.#given = given;
  }

  async *next(sequence: readonly number[]): AsyncGenerator<TraceEvent, ChosenToken | null> {
    const { predictor, control, settings, promptIds } = this.#job;
    const upcoming = this.#given.slice(sequence.length - promptIds.length);
    if (upcoming.length === 0) await control.nextTurn();

    const progress = predictor.rowAfter(sequence, upcoming, settings.speculation);
    while (!control.stopped) {
      const { done, value } = await progress.next();
      if (!done) {
        this.passes++;
        yield { type: 'prompt', read: Math.min(value, promptIds.length) };
        continue;
      }
      if (!value.remembered) this.passes++;
      if (sequence.length === promptIds.length) yield { type: 'prompt', read: promptIds.length };
      const raw = new Ranking(value.logits);
      const choice = this.#chooser.choose(raw, raw, upcoming[0]);
      return { ...choice, row: this.#chooser.store(raw, choice), pass: this.passes };
    }
    return null;
  }
}
