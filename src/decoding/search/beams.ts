import { AnswerReader } from '../answer-reader.ts';
import type { Chooser } from '../chooser.ts';
import { ConstraintFollower } from '../constraint.ts';
import type { RunContext } from '../context.ts';
import type { Guide } from '../guide.ts';
import type { ChosenToken, TokenSource } from '../source.ts';
import type { Restart } from '../start.ts';
import { hasFired } from '../stops/rules.ts';
import type { BeamCandidate, TraceEvent } from '../trace.ts';
import { BeamRow, logSoftmax } from './beams-row.ts';

/** One beginning of an answer. */
interface Beam {
  /** All its tokens, with those from before the search. */
  ids: readonly number[];
  /** Those that the search added. */
  tokens: readonly ChosenToken[];
  /** The sum of their log-probabilities. Once it is finished, that over its length to the power of `length_penalty`. */
  score: number;
}

interface LiveBeam extends Beam {
  /** Its place among the candidates of its round. */
  rank: number;
  /** Null while the model is thinking. */
  text: string | null;
  /** Its first child takes this over. */
  reader?: AnswerReader | undefined;
}

interface Parts {
  /** Gives the `given` tokens that come before the search. */
  plain: TokenSource;
  given: number;
  /** Makes a chooser that has no token yet. */
  newChooser(): Chooser;
  guide: Guide;
  restart: Restart | undefined;
}

/**
 * Beam search, by the rules of transformers with `early_stopping=False`. Each round extends every live beam by a token.
 * A token is returned once every beam that could still win has it.
 */
export class BeamSearch implements TokenSource {
  readonly #context: RunContext;
  readonly #parts: Parts;
  readonly #follower: ConstraintFollower | undefined;
  /** Best first. Both have at most `num_beams`. */
  #live: LiveBeam[] = [];
  #finished: Beam[] = [];
  #rounds = 0;
  #passes = 0;
  /** How many of the search's tokens have been returned. */
  #returned = 0;

  constructor(context: RunContext, parts: Parts) {
    this.#context = context;
    this.#parts = parts;
    this.#follower = context.task.grammar && new ConstraintFollower(context, context.task.grammar);
  }

  get passes(): number {
    return this.#passes + this.#parts.plain.passes;
  }

  async *next(sequence: readonly number[], text: string | null): AsyncGenerator<TraceEvent, ChosenToken | null> {
    const { control, promptIds } = this.#context;
    const ids = sequence.slice(promptIds.length);
    if (ids.length < this.#parts.given) return yield* this.#parts.plain.next(sequence, text);
    if (this.#rounds === 0) {
      // No pass should wait for it any longer.
      this.#parts.plain.dispose?.();
      this.#live = [{ ids, tokens: [], score: 0, rank: 0, text }];
    }

    const nextIn = ({ tokens }: Beam): ChosenToken | undefined => tokens[this.#returned];
    for (;;) {
      const rivals = [...this.#live, ...this.#finished.slice(0, 1)];
      const token = nextIn(rivals[0]!);
      // A search that was stopped has no winner, so the answer is its leading live beam.
      if (token && (control.stopped || rivals.every((beam) => nextIn(beam) === token))) {
        this.#returned++;
        return token;
      }
      if (control.stopped) return null;
      // A task's watcher may see an end in a whole text that it does not see token by token.
      if (this.#live.length === 0) return yield* this.#parts.plain.next(sequence, text);
      await control.nextTurn();
      if (!control.stopped) yield* this.#round();
    }
  }

  dispose(): void {
    this.#parts.plain.dispose?.();
    this.#replaceLive([]);
  }

  #replaceLive(beams: LiveBeam[]): void {
    for (const { reader } of this.#live) reader?.dispose();
    this.#live = beams;
  }

  async *#round(): AsyncGenerator<TraceEvent, void> {
    const { control, settings, newLabels } = this.#context;
    const logits = yield* this.#logits();
    if (!logits) return;
    const index = this.#live[0]!.ids.length;
    this.#rounds++;
    let candidates = await this.#advance(logits, true);
    // The model must write something, so vetoes that leave it nothing are lifted.
    if (candidates.length === 0) candidates = await this.#advance(logits, false);

    const worst = this.#finished[settings.num_beams - 1];
    const leader = this.#live[0];
    if (worst && leader && this.#normalised(leader.score) <= worst.score) this.#replaceLive([]);
    const round = { index, elapsedMs: control.elapsedMs, candidates };
    yield { type: 'round', round, labels: newLabels(candidates.map(({ id }) => id)) };
  }

  /** The row after each live beam, or null if the user stops. */
  async *#logits(): AsyncGenerator<TraceEvent, Float32Array[] | null> {
    const { predictor, control, promptIds } = this.#context;
    const sequences = this.#live.map(({ ids }) => [...promptIds, ...ids]);
    const progress = predictor.rowsAfter(sequences, control);
    for (;;) {
      const { done, value } = await progress.next();
      if (done && !value) return null;
      this.#passes++;
      if (this.#rounds === 0) yield { type: 'prompt', read: Math.min(done ? Infinity : value, promptIds.length) };
      if (done) return value;
    }
  }

  /** Replaces the live beams by their best children, unless the guide leaves none. Returns the candidates, best first. */
  async #advance(logits: Float32Array[], isGuided: boolean): Promise<BeamCandidate[]> {
    const { predictor, settings } = this.#context;
    const { guide, restart } = this.#parts;
    const { num_beams, stop_token_ids } = settings;
    const parents = [];
    for (const [at, beam] of this.#live.entries()) parents.push({ beam, row: await this.#rowOf(beam, logits[at]!) });

    // Enough that `num_beams` go on even if every beam offers every end token.
    const most = Math.max(2, 1 + new Set([...predictor.model.info.eosIds, ...stop_token_ids]).size) * num_beams;
    const candidates: BeamCandidate[] = [];
    const live: LiveBeam[] = [];
    while (candidates.length < (live.length < num_beams ? most : 2 * num_beams)) {
      const best = bestOf(parents);
      if (!best) break;
      const { beam, row, id, logProb, score } = best;
      if (!(await row.take(guide, isGuided ? beam.text : null))) continue;
      const rank = candidates.length;
      const candidate: BeamCandidate = { parent: beam.rank, id, logProb, score, fate: 'pruned' };
      candidates.push(candidate);
      if (live.length === num_beams) continue;

      const token = row.choose(id, this.passes);
      const reader = beam.reader ?? new AnswerReader(this.#context, restart?.budget, beam.ids);
      beam.reader = undefined;
      const stop = (await reader.read(token)).stops.find(hasFired);
      const child = { ids: [...beam.ids, id], tokens: [...beam.tokens, token], score };
      if (!stop) {
        candidate.fate = 'kept';
        live.push({ ...child, rank, text: reader.text, reader });
        continue;
      }
      reader.dispose();
      candidate.stopReason = stop.rule;
      // The other candidates are only there to take the place of those that end.
      if (rank >= num_beams) continue;
      candidate.fate = 'finished';
      candidate.finalScore = this.#normalised(score);
      this.#finished.push({ ...child, score: candidate.finalScore });
    }
    if (candidates.length === 0 && isGuided) return [];
    this.#replaceLive(live);
    this.#finished = this.#finished.sort((a, b) => b.score - a.score).slice(0, num_beams);
    return candidates;
  }

  async #rowOf({ ids, text }: LiveBeam, logits: Float32Array): Promise<BeamRow> {
    const { newChooser, guide } = this.#parts;
    const chooser = newChooser();
    for (const id of ids) chooser.commit(id);
    const raw = logSoftmax(logits);
    return new BeamRow(chooser, raw, guide.barredAt(ids.length), await this.#follower?.constrain(raw, ids, text ?? ''));
  }

  #normalised(score: number): number {
    return score / this.#rounds ** this.#context.settings.length_penalty;
  }
}

interface Parent {
  beam: LiveBeam;
  row: BeamRow;
}

/** The child with the highest score that any beam has left. On a tie, that of the better beam. */
function bestOf(parents: Parent[]): (Parent & Pick<BeamCandidate, 'id' | 'logProb' | 'score'>) | undefined {
  let best: ReturnType<typeof bestOf>;
  for (const parent of parents) {
    const token = parent.row.best;
    if (!token) continue;
    // transformers sums in float32.
    const score = Math.fround(parent.beam.score + token.logProb);
    if (!best || score > best.score) best = { ...parent, ...token, score };
  }
  return best;
}
