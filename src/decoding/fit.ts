import type { Settings } from './settings.ts';
import { switchedOff } from './stage-settings.ts';
import { STAGES } from './stages/list.ts';
import type { RunModel } from './trace.ts';

/** The settings, changed only where this model could not run them. */
export function fitToModel(settings: Settings, model: RunModel): Settings {
  const fitted = { ...settings };
  if (!model.diffusion) fitted.mode = 'token';
  if (model.diffusion?.family === 'bd3lm') fitted.mode = 'block';
  if (fitted.mode === 'block')
    Object.assign(fitted, switchedOff(STAGES.filter(({ notByBlock }) => notByBlock)), { num_beams: 1 });
  if (model.thinkEndId === undefined) fitted.thinking = false;
  if ((settings.dllm_think_end_token_id ?? model.thinkEndId) === undefined) fitted.dllm_think_end_bias = 0;
  return fitted;
}

/** Drops the lists of token ids if they were chosen in a vocabulary of another size, or name a token that this one lacks. */
export function fitToVocabulary(settings: Settings, size: number, sizeBefore = size): Settings {
  const { logit_bias, banned_token_ids, stop_token_ids } = settings;
  const ids = [...Object.keys(logit_bias).map(Number), ...banned_token_ids, ...stop_token_ids];
  if (size === sizeBefore && ids.every((id) => id < size)) return settings;
  return { ...settings, logit_bias: {}, banned_token_ids: [], stop_token_ids: [] };
}
