import type { Model } from '../decoding/model.ts';
import { median, PASS_SIZES } from '../decoding/pass-times.ts';
import { MOST_SEQUENCES } from '../decoding/scheduler.ts';

export interface Speeds {
  promptTokens: number;
  promptMs: number;
  /** The time of a pass after that prompt, by the rows of logits that it gives. */
  passes: { rows: number; ms: number }[];
  /** A pass that sequences share, each with one token after that prompt. */
  shared?: { sequences: number; ms: number };
}

const PROMPT_TOKENS = 256;
/** Each figure is the median of as many rounds as fit in `ENOUGH_MS`, but at least two, since the first may compile shaders. */
const MOST_ROUNDS = 15;
const ENOUGH_MS = 800;

/** Times a model on made-up tokens, which take the place of what its cache held. Yields the share done after each pass. */
export async function* measureSpeeds(model: Model): AsyncGenerator<number, Speeds> {
  const { info, sharing } = model;
  const { contextLength, vocabSize } = info;
  const promptTokens = Math.min(PROMPT_TOKENS, contextLength >> 1);
  const sizes = PASS_SIZES.filter((rows) => rows <= Math.min(model.passLength, contextLength - promptTokens));
  const tokens = (length: number): number[] => Array.from({ length }, (_, at) => at % vocabSize);
  const medians: number[] = [];

  async function* time(pass: () => Promise<unknown>): AsyncGenerator<number> {
    const times: number[] = [];
    for (let spent = 0; times.length < 2 || (spent < ENOUGH_MS && times.length < MOST_ROUNDS); spent += times.at(-1)!) {
      const start = performance.now();
      await pass();
      times.push(performance.now() - start);
      yield medians.length / (2 + sizes.length);
    }
    medians.push(median(times));
  }

  yield* time(() => {
    model.forget();
    return model.forward(tokens(promptTokens), 1);
  });
  // One row gives the headline figure, so it goes last, when the code has warmed up.
  for (const rows of sizes.toReversed()) yield* time(() => model.forward(tokens(promptTokens + rows), rows));
  const passes = sizes.map((rows, at) => ({ rows, ms: medians.at(-1 - at)! }));
  const speeds = { promptTokens, promptMs: medians[0]!, passes };

  const sequences = sharing?.room(Array(MOST_SEQUENCES).fill(promptTokens + 1)) ?? 1;
  if (sequences === 1) return speeds;
  const parts = tokens(sequences).map((id) => ({ tokenIds: [...tokens(promptTokens), id], rows: 1 }));
  yield* time(() => sharing!.forward(parts));
  model.forget();
  return { ...speeds, shared: { sequences, ms: medians.at(-1)! } };
}
