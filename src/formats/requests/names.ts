import type { SettingName } from '../../decoding/settings.ts';
import type { Target } from './targets.ts';

const same = (name: string, ...targets: Target[]): Partial<Record<Target, string>> =>
  Object.fromEntries(targets.map((target) => [target, name]));

const SERVERS: Target[] = ['llama.cpp', 'vllm', 'ollama'];

/**
 * Each setting's name in the engines that have it. Of several, an import takes the first that is given, and an export
 * writes the first. A stage whose settings are missing here has no equivalent.
 */
export const NAMES: Partial<Record<SettingName, Partial<Record<Target, string>>>> = {
  max_new_tokens: {
    transformers: 'max_new_tokens max_completion_tokens max_tokens',
    'llama.cpp': 'n_predict max_completion_tokens max_tokens',
    vllm: 'max_completion_tokens max_tokens',
    ollama: 'num_predict',
  },
  temperature: same('temperature', 'transformers', ...SERVERS),
  top_k: same('top_k', 'transformers', ...SERVERS),
  top_p: same('top_p', 'transformers', ...SERVERS),
  min_p: same('min_p', 'transformers', ...SERVERS),
  typical_p: same('typical_p', 'transformers', 'llama.cpp', 'ollama'),
  top_n_sigma: same('top_n_sigma', 'llama.cpp'),
  xtc_probability: same('xtc_probability', 'llama.cpp'),
  xtc_threshold: same('xtc_threshold', 'llama.cpp'),
  num_beams: same('num_beams', 'transformers'),
  length_penalty: same('length_penalty', 'transformers'),
  seed: same('seed', ...SERVERS),
  repetition_penalty: {
    ...same('repetition_penalty', 'transformers', 'vllm'),
    ...same('repeat_penalty', 'llama.cpp', 'ollama'),
  },
  repeat_last_n: same('repeat_last_n', 'llama.cpp', 'ollama'),
  presence_penalty: same('presence_penalty', ...SERVERS),
  frequency_penalty: same('frequency_penalty', ...SERVERS),
  dry_multiplier: same('dry_multiplier', 'llama.cpp'),
  dry_base: same('dry_base', 'llama.cpp'),
  dry_allowed_length: same('dry_allowed_length', 'llama.cpp'),
  dry_penalty_last_n: same('dry_penalty_last_n', 'llama.cpp'),
  dry_sequence_breakers: same('dry_sequence_breakers', 'llama.cpp'),
  no_repeat_ngram_size: same('no_repeat_ngram_size', 'transformers'),
  min_new_tokens: { transformers: 'min_new_tokens', vllm: 'min_tokens' },
  logit_bias: { transformers: 'sequence_bias logit_bias', ...same('logit_bias', 'llama.cpp', 'vllm') },
  banned_token_ids: { transformers: 'suppress_tokens', ...same('logit_bias', 'llama.cpp', 'vllm') },
  stop_strings: { transformers: 'stop_strings stop', ...same('stop', ...SERVERS) },
  stop_token_ids: { transformers: 'eos_token_id', vllm: 'stop_token_ids' },
};

export const NAMED_SETTINGS = Object.keys(NAMES) as SettingName[];

export function namesIn(target: Target, setting: SettingName): string[] {
  return NAMES[setting]?.[target]?.split(' ') ?? [];
}

/** The setting that some engine calls this. */
export function settingCalled(name: string): SettingName | undefined {
  return NAMED_SETTINGS.find((setting) => Object.values(NAMES[setting]!).join(' ').split(' ').includes(name));
}

/** The fields in which some engine takes a constraint. */
export const CONSTRAINT_FIELD =
  /^(response_format|format|grammar|json_schema|guided_(json|regex|choice|grammar)|structured_outputs|tool_choice)$/;

/** The entries of llama-server's `samplers` in its usual order, each with its letter and our stages. */
export const LLAMA_SAMPLERS = [
  { name: 'penalties', letter: 'e', stages: ['repetition', 'frequency', 'presence'] },
  { name: 'dry', letter: 'd', stages: ['dry'] },
  { name: 'top_n_sigma', letter: 's', stages: ['top_n_sigma'] },
  { name: 'top_k', letter: 'k', stages: ['top_k'] },
  { name: 'typ_p', letter: 'y', stages: ['typical'] },
  { name: 'top_p', letter: 'p', stages: ['top_p'] },
  { name: 'min_p', letter: 'm', stages: ['min_p'] },
  { name: 'xtc', letter: 'x', stages: ['xtc'] },
  { name: 'temperature', letter: 't', stages: ['temperature'] },
];
