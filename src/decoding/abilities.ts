import { SettingError, type Settings } from './settings.ts';
import type { RunModel } from './trace.ts';

/** Throws a `SettingError` if the settings ask for something that this model cannot do. */
export function checkAbilities({ mode, thinking }: Settings, { name, diffusion, thinkEndId }: RunModel): void {
  if (mode === 'block' && !diffusion) {
    throw new SettingError(
      'mode',
      `mode is "block", but ${name} is not a block diffusion model. The pocket model is one, and needs no download.`,
    );
  }
  if (mode === 'token' && diffusion?.family === 'bd3lm') {
    throw new SettingError('mode', `mode is "token", but ${name} decodes only by blocks. Set mode to "block".`);
  }
  if (thinking && thinkEndId === undefined) {
    throw new SettingError(
      'thinking',
      `thinking is true, but ${name} has no </think> token. The pocket model and Qwen3-0.6B have one.`,
    );
  }
}
