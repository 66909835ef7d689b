import { SettingError, type SettingName, type Settings } from '../../decoding/settings.ts';
import { switchedOff, switchOf } from '../../decoding/stage-settings.ts';
import { stageNamed } from '../../decoding/stages/list.ts';
import { PRESETS } from '../../tasks/presets.ts';
import { resolveSettings } from '../../tasks/settings.ts';
import { defaultsOf } from './defaults.ts';
import type { Fields } from './fields.ts';
import { LLAMA_SAMPLERS, NAMED_SETTINGS, namesIn } from './names.ts';
import { readTokenRules } from './read-tokens.ts';
import type { KnownModel, Target } from './targets.ts';

export interface Reading {
  target: Target;
  /** The request is for Ollama's own routes, and not its OpenAI-style ones. */
  isOllamasOwn: boolean;
  isChat: boolean;
  model: KnownModel | undefined;
  notes: string[];
}

type Given = Partial<Record<SettingName, unknown>>;

/** All that Ollama's OpenAI-style routes read. */
const OLLAMA_OPENAI: Partial<Record<SettingName, string[]>> = {
  max_new_tokens: ['max_tokens'],
  temperature: ['temperature'],
  top_p: ['top_p'],
  seed: ['seed'],
  presence_penalty: ['presence_penalty'],
  frequency_penalty: ['frequency_penalty'],
  stop_strings: ['stop'],
};

const RANDOM_SEED = 2 ** 32 - 1;

/** The settings under which this engine would answer. Throws an error that names the field at fault. */
export function readSettings(fields: Fields, reading: Reading): Partial<Settings> {
  const { target, isOllamasOwn, model } = reading;
  const defaults = defaultsOf(target, isOllamasOwn);
  const given: Given = {};
  const origins: Partial<Record<SettingName, string>> = {};
  for (const setting of NAMED_SETTINGS) {
    const names = target === 'ollama' && !isOllamasOwn ? (OLLAMA_OPENAI[setting] ?? []) : namesIn(target, setting);
    const [name, ...others] = names.filter((each) => fields.has(each));
    if (!name) continue;
    origins[setting] = name;
    if (setting === 'logit_bias' || setting === 'banned_token_ids') continue;
    for (const other of others) fields.ignore(other, `The request has ${name} too.`);
    const value = inOurTerms(setting, fields.take(name), (reason) => void fields.ignore(name, reason), reading);
    if (value !== undefined) given[setting] = value;
  }
  if (fields.has('bad_words_ids')) origins.banned_token_ids ??= 'bad_words_ids';
  Object.assign(given, readTokenRules(fields, target, model?.eosIds));

  const settings = { ...defaults, ...given } as Partial<Settings>;
  try {
    resolveSettings(PRESETS.reference, settings, model?.vocabSize);
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    const field = fields.path(origins[error.setting as SettingName] ?? error.setting);
    throw new SettingError(error.setting, error.message.replace(error.setting, field));
  }
  if (settings.temperature! < 0 && (target === 'vllm' || target === 'transformers')) {
    throw new SettingError('temperature', `temperature is ${settings.temperature}, but must be a number from 0 up.`);
  }
  if (fields.peek('early_stopping') === false) fields.take('early_stopping');
  if (target === 'transformers') return { ...settings, temperature: temperatureOf(fields, given) };
  return target === 'llama.cpp' ? { ...settings, ...readSamplers(fields, settings, origins) } : settings;
}

/** Undefined where the engine would go by its default. A value of the wrong type is left for the check. */
function inOurTerms(
  setting: SettingName,
  value: unknown,
  ignore: (reason: string) => undefined,
  { target, isChat, model, notes }: Reading,
): unknown {
  const isLlama = target === 'llama.cpp' || target === 'ollama';
  switch (setting) {
    case 'max_new_tokens':
      return isLlama && (value === -1 || value === -2) ? undefined : value;
    case 'top_k':
    case 'top_n_sigma':
      return typeof value === 'number' ? Math.max(value, 0) : value;
    case 'seed':
      if (!Number.isInteger(value) || (Number(value) >= 0 && Number(value) < RANDOM_SEED)) return value;
      return ignore(`Every run here has a fixed seed, from 0 to ${RANDOM_SEED - 1}.`);
    case 'repeat_last_n':
      if (target !== 'ollama' || value !== -1) return value;
      notes.push('With a repeat_last_n of -1, Ollama 0.24 counts no tokens, though its manual says all.');
      return 0;
    case 'stop_strings':
      if (typeof value !== 'string') return withoutEmpty(value);
      return target === 'llama.cpp' && !isChat
        ? ignore('Beside a prompt, llama-server takes only a list.')
        : withoutEmpty([value]);
    case 'dry_sequence_breakers':
      return withoutEmpty(value);
    case 'stop_token_ids': {
      const ids = target === 'transformers' ? [value].flat() : value;
      if (!model || !Array.isArray(ids)) return ids;
      const isForeign = target === 'transformers' && ids.some((id) => Number(id) >= model.vocabSize);
      if (isForeign) return ignore(`It is of another model's vocabulary, and ${model.name} has its own.`);
      return ids.filter((id) => !model.eosIds.includes(id));
    }
    default:
      return value;
  }
}

const withoutEmpty = (texts: unknown): unknown => (Array.isArray(texts) ? texts.filter((text) => text !== '') : texts);

function temperatureOf(fields: Fields, { temperature, num_beams = 1 }: Given): number {
  if (num_beams !== 1 && fields.flag('do_sample')) {
    fields.ignore('do_sample', 'Beam search does not sample here, so the answer may differ.');
    return 0;
  }
  if (fields.flag('do_sample')) return (temperature as number | undefined) ?? 1;
  if (temperature) fields.ignore('temperature', 'Without do_sample, transformers always takes the leader.');
  return 0;
}

/** llama-server applies only the samplers in its list. */
function readSamplers(
  fields: Fields,
  settings: Partial<Settings>,
  origins: Partial<Record<SettingName, string>>,
): Partial<Settings> {
  if (!fields.has('samplers')) return {};
  const given = fields.take('samplers');
  if (typeof given !== 'string' && !Array.isArray(given)) fields.refuse('samplers', 'a list of names');
  const listed = [...given].flatMap((entry, at) => {
    const found = LLAMA_SAMPLERS.find(({ name, letter }) => entry === (typeof given === 'string' ? letter : name));
    if (!found) fields.ignore(`samplers[${at}]`, `It is none of ${LLAMA_SAMPLERS.map(({ name }) => name).join(', ')}.`);
    return found ?? [];
  });
  const missing = LLAMA_SAMPLERS.filter((sampler) => !listed.includes(sampler));
  for (const { name, stages } of missing) {
    for (const stage of stages.map((each) => stageNamed(each)!)) {
      const field = origins[switchOf(stage)];
      const matters = name === 'temperature' || stage.isOn(settings);
      if (field && matters) fields.ignore(field, `samplers leaves out ${name}, so llama-server does not apply it.`);
    }
  }
  const order = [...new Set(listed)];
  const isUsual = LLAMA_SAMPLERS.filter((sampler) => order.includes(sampler)).every((each, at) => each === order[at]);
  return {
    ...switchedOff(missing.flatMap(({ stages }) => stages.map((name) => stageNamed(name)!))),
    // The draw is still made, at odds that no temperature has changed.
    ...(missing.some(({ name }) => name === 'temperature') && { temperature: 1 }),
    samplers: isUsual ? [] : order.flatMap(({ stages }) => stages),
  };
}
