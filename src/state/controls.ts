import { PRESETS, type PresetName } from '../decoding/presets.ts';
import { resolveSettings, type SettingName, type Settings } from '../decoding/settings.ts';
import { useModel } from './model.ts';
import { editedSettings, useWorkspace, type Workspace } from './workspace.ts';

/** Changes the settings on show. Throws a `SettingError`, and changes nothing, if one is out of range. */
export function changeSettings(changes: Partial<Record<SettingName, unknown>>): void {
  const workspace = useWorkspace.getState();
  const vocabSize = useModel.getState().engine?.info.vocabSize;
  const settings = resolveSettings(PRESETS.reference, { ...editedSettings(workspace), ...changes }, vocabSize);
  if (workspace.view !== 'compare') {
    useWorkspace.setState({ settings });
    return;
  }
  const variants = workspace.variants.with(workspace.variant, settings);
  useWorkspace.setState({ variants: variants.map((variant) => ({ ...variant, seed: settings.seed })) });
}

/** What a reset gives a setting: its value in the chosen preset, but one attempt in a comparison. */
export function defaultOf<Name extends SettingName>({ preset, view }: Workspace, name: Name): Settings[Name] {
  return (view === 'compare' && name === 'max_retries' ? 1 : PRESETS[preset][name]) as Settings[Name];
}

/** Resets every setting to a preset. The seed stays until the user asks for another. */
export function applyPreset(preset: PresetName): void {
  useWorkspace.setState({ preset });
  const workspace = useWorkspace.getState();
  const { seed } = editedSettings(workspace);
  changeSettings({ ...PRESETS[preset], max_retries: defaultOf(workspace, 'max_retries'), seed });
}

export function drawNewSeed(): void {
  changeSettings({ seed: Math.floor(Math.random() * 100_000) });
}
