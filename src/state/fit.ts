import type { Settings } from '../decoding/settings.ts';
import type { RunModel } from '../decoding/trace.ts';

/** Settings that were used with the model `before`, changed only where `model` could not run them as they were meant. */
export function fitToModel(settings: Settings, model: RunModel, before: RunModel | undefined): Settings {
  const fitted = { ...settings };
  if (!model.diffusion) fitted.mode = 'token';
  if (model.diffusion?.family === 'bd3lm') fitted.mode = 'block';
  if (model.thinkEndId === undefined) fitted.thinking = false;
  // One model's close token is some other word to the next.
  if (settings.dllm_think_end_token_id === before?.thinkEndId) {
    fitted.dllm_think_end_token_id = model.thinkEndId ?? null;
    if (model.thinkEndId === undefined) fitted.dllm_think_end_bias = 0;
  }
  return fitted;
}
