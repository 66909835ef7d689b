import type { Settings } from './settings.ts';
import type { Run, RunModel } from './trace.ts';

// One model's close token is some other word to the next. So drafts and links hold null for "the model's own".

/** A run's settings, as a draft holds them. */
export function settingsOf({ request: { settings }, model }: Pick<Run, 'request' | 'model'>): Settings {
  return settings.dllm_think_end_token_id === model.thinkEndId
    ? { ...settings, dllm_think_end_token_id: null }
    : settings;
}

/** A draft's settings, as this model would run them. */
export function settingsFor({ thinkEndId }: RunModel, settings: Settings): Settings {
  return { ...settings, dllm_think_end_token_id: settings.dllm_think_end_token_id ?? thinkEndId ?? null };
}
