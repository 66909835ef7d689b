import { checkAbilities } from './abilities.ts';
import { labeller, type RunContext } from './context.ts';
import { encodePrompt } from './prompt.ts';
import { markPrompt } from './prompt-marks.ts';
import { warningsAbout } from './prompt-warnings.ts';
import { rungOf } from './rungs.ts';
import { Search } from './search/search.ts';
import { holdVote } from './search/vote.ts';
import { SettingError } from './settings.ts';
import type { RunRequest, TraceEvent } from './trace.ts';

/** Room is made for this many tokens at first. An answer that outgrows the cache is read once more. */
const LIKELY_ANSWER = 1024;

/** What a run is given: a model behind its predictor, a task, and the user's hand on the controls. */
export type Setup = Pick<RunContext, 'predictor' | 'tokenizer' | 'task' | 'control'>;

/**
 * Decodes a request, with further attempts while the answer fails. Throws, before any event, if the prompt
 * leaves no room for an answer, or the model cannot do what the settings ask.
 */
export async function* runRequest(request: RunRequest, setup: Setup): AsyncGenerator<TraceEvent, void> {
  const { predictor, tokenizer, task, control } = setup;
  const { settings, branch } = request;
  const { info } = predictor.model;
  checkAbilities(settings, info);
  const { isEnforced, unenforced = [] } = task.grammar ?? {};
  if (isEnforced && settings.mode === 'block') {
    throw new SettingError(
      'mode',
      'mode is "block", but a constraint is enforced from left to right. Decode by token, or only check the constraint.',
    );
  }
  const prompt = encodePrompt(task, settings.thinking, tokenizer, info);
  const { promptText, promptIds } = prompt;
  const given = [...(branch?.tokenIds ?? []), ...(branch?.text ? tokenizer.encodeContinuation(branch.text) : [])];
  predictor.model.reserve(promptIds.length + Math.min(settings.max_new_tokens, LIKELY_ANSWER));
  const newLabels = labeller(tokenizer);
  const promptWarnings = warningsAbout(task, settings.thinking, tokenizer, prompt);
  yield {
    type: 'start',
    request,
    model: info,
    ...prompt,
    promptTokens: promptIds.length,
    promptMarks: markPrompt(task, request.prompt, settings.thinking, tokenizer, prompt),
    ...(promptWarnings.length > 0 && { promptWarnings }),
    ...(unenforced.length > 0 && { unenforced }),
    labels: newLabels(promptIds),
  };

  const context: RunContext = { ...setup, settings, promptText, promptIds, newLabels, beamChosen: branch?.beamChosen };
  const search = new Search(context, branch);
  // A branch is the user's own answer, which others should not outvote.
  const isVote = task.resultOf && settings.votes > 1 && !branch;
  const rung = rungOf({ number: branch?.attempt ?? 1, ...(branch?.rung && { rung: branch.rung }) });
  try {
    const { answer, ...counted } = isVote
      ? yield* holdVote(context, search)
      : { answer: yield* search.answer({ rung, given }) };
    const usedRetry = search.retried || !(answer.end.verdict.valid || control.stopped);
    const outcome = { finalAttempt: answer.number, usedRetry, elapsedMs: control.elapsedMs, ...counted };
    yield { type: 'finish', outcome };
  } finally {
    predictor.endRun(control);
  }
}
