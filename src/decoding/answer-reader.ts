import type { RunContext } from './context.ts';
import { checkStops, hasFired, isStopToken } from './stops/rules.ts';
import type { Reading, Watcher } from './task.ts';
import { type Parted, ThinkingFold } from './thinking.ts';
import type { Choice, Step, StopReason } from './trace.ts';

/** Turns the tokens of one answer into text, and checks the stop rules after each. It must be disposed of. */
export class AnswerReader {
  readonly #context: RunContext;
  readonly #rewindBudget: number | undefined;
  readonly #fold: ThinkingFold | null;
  readonly #nextText: (id: number) => string;
  readonly #watcher: Watcher;
  #length = 0;
  /** How many tokens are not thinking. */
  #answerTokens = 0;
  #text = '';
  #keep = 0;
  #reading: Reading = { stops: [] };

  /** It starts after the tokens `before`, at none of which a rule has fired. */
  constructor(context: RunContext, rewindBudget?: number, before: readonly number[] = []) {
    const { predictor, tokenizer, task, settings, promptText } = context;
    const { thinkEndId } = predictor.model.info;
    this.#context = context;
    this.#rewindBudget = rewindBudget;
    this.#fold = settings.thinking ? new ThinkingFold(promptText, thinkEndId!, task.opening !== '') : null;
    this.#nextText = tokenizer.textStream();
    this.#watcher = task.watch();
    for (const id of before) this.#append(id);
  }

  /** The answer so far, or null while the model is thinking. */
  get text(): string | null {
    return this.#fold?.folding ? null : this.#text;
  }

  /** Takes the next token, and returns what its step says of the text and the stop rules. */
  async read(token: Choice): Promise<Pick<Step, 'text' | 'thought' | 'stops' | 'outline' | 'faults'>> {
    const { predictor, settings, promptIds } = this.#context;
    const isThinking = this.text === null;
    const { parted, inAnswer } = this.#append(token.id);
    const text = this.#text;
    this.#reading = inAnswer ? await this.#watcher.read(text, this.#answerTokens) : { stops: this.#reading.stops };
    const { outline, faults, keep = text.length } = this.#reading;
    const checked = checkStops(
      { token, isThinking, text, added: parted.text, length: this.#length },
      { settings, model: predictor.model.info, promptTokens: promptIds.length, rewindBudget: this.#rewindBudget },
      this.#reading.stops,
    );
    this.#keep = Math.min(checked.keep, keep);
    return { ...parted, stops: checked.stops, ...(outline && { outline }), ...(faults && { faults }) };
  }

  /** The `text` that belongs to the answer, and what is to be `judged`, which differs if no fence followed the thinking. */
  finish(stopReason: StopReason): { text: string; judged: string } {
    const kept = this.#text.slice(0, this.#keep);
    const keep = this.#reading.stops.some(hasFired) ? undefined : this.#watcher.finish?.(kept, stopReason);
    const text = this.#text.slice(0, keep ?? this.#keep);
    return { text, judged: this.#fold?.unfenced.trim() || text };
  }

  dispose(): void {
    this.#watcher.dispose?.();
  }

  #append(id: number): { parted: Parted; inAnswer: boolean } {
    const { predictor, settings } = this.#context;
    const endsAnswer = isStopToken(id, this.text === null, settings, predictor.model.info);
    const piece = endsAnswer ? '' : this.#nextText(id);
    const parted: Parted = (!endsAnswer && this.#fold?.part(id, piece)) || { text: piece };
    const inAnswer = !endsAnswer && (parted.thought === undefined || parted.text !== '');
    this.#text += parted.text;
    this.#length++;
    if (inAnswer) this.#answerTokens++;
    return { parted, inAnswer };
  }
}
