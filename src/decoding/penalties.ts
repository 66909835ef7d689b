import type { Settings } from './settings.ts';
import type { Candidate, PenaltyName } from './trace.ts';

const f32 = Math.fround;
const LARGEST_FLOAT32 = 3.4028234663852886e38;
const SMALLEST_FLOAT32 = 2 ** -149;

/** The bias that a ramp gives the response token at `position`, which counts from 1. */
export function ramp(position: number, start: number, window: number, strength: number): number {
  const share = Math.min(Math.max(f32(f32(position - start) / f32(window)), 0), 1);
  return f32(share * f32(strength));
}

/** Where in a block a row of logits stands. Token-by-token decoding is slot 0 of a block with nothing filled. */
export interface Slot {
  index: number;
  filled: readonly number[];
}

export const NEXT_TOKEN: Slot = { index: 0, filled: [] };

/** The five penalties over one attempt. They count committed response tokens only, and work in float32. */
export class Penalties {
  /** How often each token has been committed, least recently committed first. */
  readonly counts = new Map<number, number>();
  readonly #settings: Settings;
  readonly #stopIds: Set<number>;
  #committed = 0;

  /** `stopIds` are the tokens that the length ramp raises. */
  constructor(settings: Settings, stopIds: Iterable<number>) {
    this.#settings = settings;
    this.#stopIds = new Set(stopIds);
  }

  commit(id: number): void {
    const count = this.counts.get(id) ?? 0;
    this.counts.delete(id);
    this.counts.set(id, count + 1);
    this.#committed++;
  }

  /** The tokens that a ramp raises, once it is switched on and has started. */
  rampedIds(): number[] {
    const close = this.#settings.dllm_think_end_token_id;
    return close === null ? [...this.#stopIds] : [...this.#stopIds, close];
  }

  /** Every token whose logit these settings can change now, each once. */
  targets(): Set<number> {
    const { frequency_penalty, presence_penalty, repetition_penalty } = this.#settings;
    const countsMatter = frequency_penalty !== 0 || presence_penalty !== 0 || repetition_penalty !== 1;
    const targets = new Set(countsMatter ? this.counts.keys() : []);
    for (const id of this.rampedIds()) targets.add(id);
    return targets;
  }

  /** The logit of token `id` after the penalties. What each one added is written to `terms`, if given. */
  apply(id: number, rawLogit: number, terms?: Candidate['terms'], slot: Slot = NEXT_TOKEN): number {
    const settings = this.#settings;
    const count = this.counts.get(id) ?? 0;
    const position = this.#committed + slot.index + 1;
    let logit = rawLogit;
    const become = (name: PenaltyName, value: number): void => {
      // An extreme setting may overflow float32, and a softmax over infinity has no value.
      const next = Math.min(f32(value), LARGEST_FLOAT32);
      if (terms && next !== logit) terms[name] = next - logit;
      logit = next;
    };

    if (count > 0) {
      const repetition = Math.max(f32(settings.repetition_penalty), SMALLEST_FLOAT32);
      become('frequency', logit - f32(f32(settings.frequency_penalty) * count));
      become('presence', logit - f32(settings.presence_penalty));
      become('repetition', logit < 0 ? logit * repetition : logit / repetition);
    }
    if (this.#stopIds.has(id)) {
      const { dllm_length_penalty_start: start, dllm_length_penalty_window: window } = settings;
      become('length', logit + ramp(position, start, window, settings.dllm_length_penalty));
    }
    if (id === settings.dllm_think_end_token_id && count === 0 && !slot.filled.includes(id)) {
      const { dllm_think_end_start: start, dllm_think_end_window: window } = settings;
      become('thinkEnd', logit + ramp(position, start, window, settings.dllm_think_end_bias));
    }
    return logit;
  }
}
