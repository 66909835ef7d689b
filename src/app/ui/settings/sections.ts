import type { SettingName, Settings } from '../../../decoding/settings.ts';
import { SETTINGS } from '../../../tasks/settings.ts';
import { plural } from '../format.ts';

/** A part of the settings panel that folds away. Each setting names its own. */
export interface Section {
  title: string;
  /** The one that has none holds the pipeline. */
  names: SettingName[];
  hint(settings: Settings): string;
  defaultOpen?: boolean;
  /** It opens by itself when this comes to hold. */
  isWanted?(settings: Settings): boolean;
}

/** The switch for a constraint is in its editor. */
const NAMES = (Object.keys(SETTINGS) as SettingName[]).filter((name) => name !== 'enforce_constraint');

function section(title: string, rest: Partial<Section> = {}): Section {
  return { title, names: NAMES.filter((name) => SETTINGS[name].section === title), hint: () => '', ...rest };
}

function techniquesInUse(now: Settings): string {
  const techniques = NAMES.filter(
    (name) => SETTINGS[name].section === 'Guidance and votes' && name !== 'vote_temperature',
  );
  const count = techniques.filter((name) => now[name] !== SETTINGS[name].default).length;
  return count > 0 ? `${count} on` : 'off';
}

const BEFORE_THE_PICK = [
  section('Decoding', {
    isWanted: ({ mode, thinking, num_beams }) => mode === 'block' || thinking || num_beams > 1,
    hint: ({ mode, num_beams }) => (num_beams > 1 ? plural(num_beams, 'beam') : `by ${mode}`),
  }),
  section('Penalties and sampling', {
    defaultOpen: true,
    hint: ({ temperature, num_beams }) => (num_beams > 1 ? 'beams' : temperature > 0 ? 'sampled' : 'greedy'),
  }),
];

const AFTER_THE_PICK = [
  section('Stop rules', { hint: (now) => `${now.function_stop} · ${plural(now.max_new_tokens, 'token')}` }),
  section('Guidance and votes', { hint: techniquesInUse }),
  section('Retries', { hint: (now) => plural(Math.min(now.max_retries, 3), 'attempt') }),
];

const others = [...new Set(NAMES.flatMap((name) => SETTINGS[name].section ?? []))]
  .filter((title) => ![...BEFORE_THE_PICK, ...AFTER_THE_PICK].some((known) => known.title === title))
  .map((title) => section(title));

/** In the order in which a step applies them. */
export const SECTIONS = [...BEFORE_THE_PICK, ...others, ...AFTER_THE_PICK];
