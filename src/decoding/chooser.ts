import { Distribution } from './distribution.ts';
import { coinFrom, drawsFor } from './draws.ts';
import { countedRange, ENGINES, pipelineFor } from './engines.ts';
import type { Ranking } from './ranking.ts';
import { indexOf, type Row } from './row.ts';
import { rungOf, samplingFor } from './rungs.ts';
import type { Settings } from './settings.ts';
import { STAGES } from './stages/list.ts';
import { type Lexicon, NEXT_TOKEN, type Place, type Slot, type Stage, type Vetoes } from './stages/stage.ts';
import { veto } from './stages/veto.ts';
import { storeRow } from './stored-row.ts';
import { Tally } from './tally.ts';
import type { Attempt, Candidate, Choice, RunModel, Sampling, StoredRow } from './trace.ts';

const CANDIDATES = 10;
/** How many of the most recently used tokens keep their logit in each stored row. */
const STORED_HISTORY = 512;
const NO_VETOES: Vetoes = new Map();

/** A row of logits to choose from. */
export interface Offer {
  row: Row;
  /** The ranking of the row's logits. */
  raw: Ranking;
  slot?: Slot;
  /** The row must list these tokens. */
  vetoes?: Vetoes;
  /** What an enforced constraint leaves of `raw`. */
  allowed?: Ranking | undefined;
}

/** Chooses the tokens of one attempt: it takes each row through the stages, and then draws. */
export class Chooser {
  readonly sampling: Sampling;
  /** The stages that act, in order. */
  readonly pipeline: Stage[];
  /** How often each token has been committed, least recently committed first. */
  readonly counts = new Map<number, number>();
  /** With this attempt's sampling laid over them. */
  readonly #settings: Settings;
  readonly #prompt: readonly number[];
  readonly #answer: number[] = [];
  readonly #sequence: number[];
  readonly #tallies = new Map<Stage, Tally>();
  readonly #lexicon: Lexicon;
  readonly #stopIds: number[];
  readonly #endIds: Set<number>;
  readonly #draws: (position: number) => number;

  constructor(
    settings: Settings,
    attempt: Pick<Attempt, 'number' | 'rung'>,
    { eosIds, padId }: Pick<RunModel, 'eosIds' | 'padId'>,
    promptIds: readonly number[] = [],
    lexicon: Lexicon = { label: () => undefined },
  ) {
    this.sampling = samplingFor(settings, rungOf(attempt));
    this.#settings = { ...settings, num_beams: 1, ...this.sampling };
    this.pipeline = pipelineFor(this.#settings);
    this.#prompt = promptIds;
    this.#sequence = [...promptIds];
    this.#lexicon = { ...lexicon };
    this.#stopIds = [...eosIds, ...settings.stop_token_ids];
    this.#endIds = new Set([...this.#stopIds, ...(padId === null ? [] : [padId])]);
    this.#draws = drawsFor(settings.seed, attempt.number);
  }

  commit(id: number): void {
    const count = this.counts.get(id) ?? 0;
    this.counts.delete(id);
    this.counts.set(id, count + 1);
    this.#answer.push(id);
    this.#sequence.push(id);
  }

  /** Whether some stage that acts reads the prompt's tokens. */
  get readsPrompt(): boolean {
    const { countsPrompt } = ENGINES[this.#settings.engine];
    return this.pipeline.some(({ name, whatIf }) => whatIf === 'prompt and answer' || countsPrompt.includes(name));
  }

  /** How often a token occurs among those that the stages count, by the stage that looks furthest back. */
  timesCounted(id: number): number {
    const counts = [...this.#tallies.keys()].map((stage) => this.#counted(stage).get(id) ?? 0);
    return counts.length > 0 ? Math.max(...counts) : (this.counts.get(id) ?? 0);
  }

  /** The number that chooses among the tokens left in this slot. Null when greedy. */
  draw(slot: Slot = NEXT_TOKEN): number | null {
    return this.sampling.temperature > 0 ? this.#draws(this.#answer.length + slot.index) : null;
  }

  /** The row after the pipeline, less the stages that it `skips`. */
  apply(offer: Offer, skips?: (stage: Stage) => boolean): Distribution {
    const distribution = new Distribution(offer.row, offer.raw);
    for (const stage of this.pipeline) {
      if (skips?.(stage)) continue;
      distribution.begin(stage.name);
      stage.apply(distribution, this.#settings, this.#placeOf(stage, offer));
    }
    return distribution;
  }

  /** The row after the pipeline. The model must write something, so masks that leave it nothing are lifted. */
  remainder(offer: Offer): Distribution {
    const masked = this.apply(offer);
    return masked.isEmpty ? this.apply(offer, ({ kind, isBinding }) => kind === 'mask' && !isBinding) : masked;
  }

  /** Picks the next token and accounts for it. `given` overrides the pick, and must be in the row. */
  choose(offer: Offer, given?: number): Choice {
    const { row, raw, vetoes = NO_VETOES } = offer;
    const left = this.remainder(offer);
    const draw = this.draw(offer.slot);
    const picked = left.pick(draw);
    const chosen = given ?? picked;

    const final = left.adjusted();
    const [before, after] = left.softmaxes(final);
    const allowed = offer.allowed ? left.ranking.leaders(CANDIDATES / 2) : [];
    const leaders = [...final.leaders(CANDIDATES), ...raw.leaders(CANDIDATES / 2), ...allowed].map(
      (at) => row.ids?.[at] ?? at,
    );
    const shown = [...new Set([...leaders, picked, chosen, ...vetoes.keys()])];
    const probabilities = left.probabilities(shown);
    const candidates = shown.map((id, at): Candidate => {
      const index = indexOf(row, id)!;
      const rawLogit = row.logits[index]!;
      const { terms, removedBy, repeats, reasons: { [veto.name]: vetoed, ...reasons } = {} } = left.fateOf(id);
      return {
        id,
        rawLogit,
        terms,
        logit: final.logits[index]!,
        rawProbability: Math.exp(rawLogit - raw.peak) / before.mass,
        probability: probabilities[at]!,
        removedBy,
        ...(vetoed !== undefined && { veto: vetoed, vetoKind: vetoes.get(id)!.kind }),
        ...(Object.keys(reasons).length > 0 && { reasons }),
        ...(repeats && { repeats }),
      };
    });

    return {
      id: chosen,
      confidence: Math.exp(final.logits[indexOf(row, chosen)!]! - final.peak) / after.mass,
      entropy: after.entropy,
      draw,
      ...(chosen === picked
        ? { changedBy: this.#causeOfChange(picked, offer, left) }
        : { changedBy: 'user', insteadOf: picked }),
      candidates: candidates.sort((a, b) => b.logit - a.logit || a.id - b.id),
    };
  }

  /** What to keep of a whole row, so that this choice can be made again under other settings. */
  store(raw: Ranking, { candidates }: Choice, allowed?: Ranking): StoredRow {
    const from = Math.min(this.#prompt.length, ...this.pipeline.map((stage) => this.#countedFrom(stage)));
    const history = new Set<number>();
    for (let at = this.#sequence.length - 1; at >= from && history.size < STORED_HISTORY; at--) {
      history.add(this.#sequence[at]!);
    }
    const raised = STAGES.flatMap((stage) => stage.mayRaise?.(this.#settings, this.#placeOf(stage, {})) ?? []);
    return storeRow(raw, [...history, ...raised, ...candidates.map(({ id }) => id)], allowed);
  }

  #placeOf(stage: Stage, { slot = NEXT_TOKEN, vetoes = NO_VETOES, allowed }: Partial<Offer>): Place {
    return {
      prompt: this.#prompt,
      answer: this.#answer,
      counts: this.counts,
      sequence: this.#sequence,
      countedFrom: this.#countedFrom(stage),
      counted: () => this.#counted(stage),
      coin: stage.tossesCoin ? coinFrom(this.#draws(this.#answer.length + slot.index)) : 0,
      lexicon: this.#lexicon,
      edges: ENGINES[this.#settings.engine].edges,
      stopIds: this.#stopIds,
      endIds: this.#endIds,
      slot,
      vetoes,
      allowed,
    };
  }

  #countedFrom({ name, window }: Stage): number {
    const range = window && countedRange(this.#settings, name, this.#prompt.length, this.#answer.length);
    return range?.from ?? this.#sequence.length;
  }

  #counted(stage: Stage): ReadonlyMap<number, number> {
    if (!this.#tallies.has(stage)) this.#tallies.set(stage, new Tally(this.#sequence));
    return this.#tallies.get(stage)!.since(this.#countedFrom(stage));
  }

  /** A mask or a penalty is the cause only if the same draw would have given another token without it. */
  #causeOfChange(picked: number, offer: Offer, left: Distribution): Choice['changedBy'] {
    if (indexOf(offer.row, picked) === offer.raw.at(0)) return null;
    const acted = (kind: Stage['kind']): boolean =>
      this.pipeline.some((stage) => stage.kind === kind && left.wasChangedBy(stage.name));
    const differsWithout = (...kinds: Stage['kind'][]): boolean =>
      this.apply(offer, ({ kind }) => kinds.includes(kind)).pick(this.draw(offer.slot)) !== picked;
    if (acted('mask') && differsWithout('mask')) return 'veto';
    return acted('penalty') && differsWithout('mask', 'penalty') ? 'penalty' : 'sampling';
  }
}
