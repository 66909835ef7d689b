import { ENGINES } from '../../decoding/engines.ts';
import type { Settings } from '../../decoding/settings.ts';
import { settingsOf } from '../../decoding/stage-settings.ts';
import { STAGES } from '../../decoding/stages/list.ts';
import { PRESETS } from '../../tasks/presets.ts';
import { namesIn, settingCalled } from './names.ts';
import type { Json } from './source.ts';
import { engineOf, type KnownModel, TARGETS, type Target } from './targets.ts';

/** Ollama's own defaults, and those of its OpenAI-style routes. */
const OLLAMA = { top_p: 0.9, min_p: 0, repetition_penalty: 1.1 };
const OLLAMA_OPENAI = { ...OLLAMA, temperature: 1, top_p: 1 };

const READ_BY_VLLM = /^(repetition_penalty|temperature|top_[kp]|min_p|max_new_tokens)$/;
const FOR_SAMPLING = /^(temperature|top_[kp]|min_p|typical_p)$/;
const NOT_A_RULE = /^_|^transformers_version$|^(bos|eos|pad|mask)_token_id$|^use_cache$|^max_length$/;

/** Every setting that a request bears on, as this engine has it when the request is silent. */
export function defaultsOf(target: Target, isOllamasOwn: boolean): Partial<Settings> {
  const engine = engineOf(target);
  const names = [
    ...STAGES.flatMap(settingsOf),
    'samplers',
    'repeat_last_n',
    'stop_strings',
    'stop_token_ids',
    'num_beams',
    'length_penalty',
  ] as const;
  return {
    engine,
    ...Object.fromEntries(names.map((name) => [name, structuredClone(PRESETS.reference[name])])),
    ...ENGINES[engine].defaults,
    ...(target === 'ollama' && (isOllamasOwn ? OLLAMA : OLLAMA_OPENAI)),
  };
}

/** The fields that this engine would take from the checkpoint, since the request leaves them out. */
export function fromCheckpoint(json: Json, target: Target, model: KnownModel | undefined, notes: string[]): Json {
  const label = TARGETS[target];
  if (target === 'llama.cpp' || target === 'ollama') {
    const source = target === 'ollama' ? 'A Modelfile' : "The server's flags and the GGUF file";
    notes.push(`Settings that are left out have ${label}'s defaults. ${source} can change those.`);
    return {};
  }
  if (!model?.generationConfig) {
    notes.push(
      `Settings that are left out have the defaults of ${label}. It would look in the checkpoint's generation_config.json first, which is not known until a model is loaded.`,
    );
    return {};
  }
  const isGiven = (name: string): boolean => {
    const setting = settingCalled(name);
    return [name, ...(setting ? namesIn(target, setting) : [])].some((each) => (json[each] ?? null) !== null);
  };
  const isGreedy = target === 'transformers' && !(json.do_sample ?? model.generationConfig.do_sample);
  const taken = Object.entries(model.generationConfig)
    .filter(([name]) => !isGreedy || !FOR_SAMPLING.test(name))
    .filter(
      ([name, value]) =>
        value !== null && (target === 'vllm' ? READ_BY_VLLM.test(name) : !NOT_A_RULE.test(name)) && !isGiven(name),
    );
  const names = new Intl.ListFormat('en-GB').format(taken.map(([name]) => name));
  notes.push(
    `${names && `The generation_config.json of ${model.name} gives ${names}. `}Settings that are ${names && 'still '}left out have the defaults of ${label}.`,
  );
  const rename = (name: string): string => (target === 'vllm' && name === 'max_new_tokens' ? 'max_tokens' : name);
  return Object.fromEntries(taken.map(([name, value]) => [rename(name), value]));
}
