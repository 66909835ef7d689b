import type { Chooser } from './chooser.ts';
import { ConstraintFollower } from './constraint.ts';
import type { RunContext } from './context.ts';
import { type Guesser, likeliest } from './drafter.ts';
import type { Guide } from './guide.ts';
import { Ranking } from './ranking.ts';
import type { Seat } from './scheduler.ts';
import type { ChosenToken, TokenSource } from './source.ts';
import type { TraceEvent } from './trace.ts';

/** Chooses each token from the logits after the one before. */
export class TokenLoop implements TokenSource {
  passes = 0;
  readonly #context: RunContext;
  readonly #chooser: Chooser;
  readonly #given: readonly number[];
  readonly #guide: Guide;
  readonly #follower: ConstraintFollower | undefined;
  #seat: Seat | undefined;

  constructor(context: RunContext, chooser: Chooser, given: readonly number[], guide: Guide) {
    this.#context = context;
    this.#chooser = chooser;
    this.#given = given;
    this.#guide = guide;
    this.#follower = context.task.grammar && new ConstraintFollower(context, context.task.grammar);
  }

  async *next(sequence: readonly number[], text: string | null): AsyncGenerator<TraceEvent, ChosenToken | null> {
    const { predictor, control, settings, promptIds, task } = this.#context;
    const answer = sequence.slice(promptIds.length);
    const upcoming = this.#given.slice(answer.length);
    if (upcoming.length === 0) await control.nextTurn();

    const guess: Guesser = (draft, chances) => this.#follower!.guess([...answer, ...draft], chances);
    this.#seat ??= predictor.join(control);
    const progress = predictor.rowAfter({
      seat: this.#seat,
      sequence,
      upcoming,
      speculate: settings.speculation,
      guesser: task.grammar?.isEnforced ? guess : likeliest,
    });
    for (;;) {
      const { done, value } = await progress.next();
      if (!done) {
        this.passes++;
        yield { type: 'prompt', read: Math.min(value, promptIds.length) };
        continue;
      }
      if (!value) return null;
      if (!value.remembered) this.passes++;
      if (sequence.length === promptIds.length) yield { type: 'prompt', read: promptIds.length };
      const raw = new Ranking(value.logits);
      const { allowed, pressureOn } = (await this.#follower?.constrain(raw, answer, text ?? '')) ?? {};
      const offer = { row: raw, raw, allowed };
      const vetoes = await this.#guide.vetoes(offer, answer.length, text);
      const choice = this.#chooser.choose({ ...offer, vetoes }, upcoming[0]);
      const row = this.#chooser.store(raw, choice, allowed);
      return { ...choice, row, pass: this.passes, ...(pressureOn && { pressure: pressureOn(choice) }) };
    }
  }

  dispose(): void {
    if (this.#seat) this.#context.predictor.leave(this.#seat);
    this.#seat = undefined;
  }
}
