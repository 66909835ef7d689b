import type { SettingName, Settings } from '../decoding/settings.ts';

/** The settings on which these do not all agree, in the schema's order. */
export function differingSettings(first: Settings, ...others: Settings[]): SettingName[] {
  return (Object.keys(first) as SettingName[]).filter((name) =>
    others.some((other) => JSON.stringify(other[name]) !== JSON.stringify(first[name])),
  );
}

/** What must be laid over `base` to give `settings`. */
export function changesFrom(base: Settings, settings: Settings): Partial<Settings> {
  return Object.fromEntries(differingSettings(base, settings).map((name) => [name, settings[name]]));
}
