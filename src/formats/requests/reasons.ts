import { CONSTRAINT_FIELD, namesIn, settingCalled } from './names.ts';
import { TARGETS, type Target } from './targets.ts';

export const SECRET = 'Keys and headers are never kept.';
const OUR_MODEL = 'The loaded model answers.';
const VLLM_BEAMS =
  "vLLM's beam search has other rules than the one here, which follows transformers. Set num_beams to try that.";
const NO_BEARING = 'It does not change which tokens are chosen.';

/** Whether a field that is left out for this reason is only to be expected. */
export const isRoutine = (reason: string): boolean => [SECRET, OUR_MODEL, NO_BEARING].includes(reason);

const REASONS: [RegExp, string][] = [
  [/api.?key|authorization|headers|secret|password|^(access_|hf_)?token$/i, SECRET],
  [/^model$/, OUR_MODEL],
  [/^grammar_(lazy|triggers)$/, 'A grammar applies from the first token here.'],
  [
    /^(mirostat|dynatemp|adaptive|epsilon_cutoff|eta_cutoff|top_h|min_keep|penalty_alpha|guidance_scale|exponential_decay|encoder_|forced_|begin_suppress|thinking_token_budget|reasoning_effort|ignore_eos|allowed_token_ids|guided_|structural_tag)/,
    'There is no such rule here, so the answer may differ.',
  ],
  [/^(num_beam_groups|diversity_penalty)$/, 'Beams are not split into groups here.'],
  [/^early_stopping$/, 'Beam search here always ends as it does with early_stopping false.'],
  [/^use_beam_search$/, VLLM_BEAMS],
  [/^(n|n_cmpl|best_of|num_return_sequences)$/, 'A run gives one answer.'],
  [/^(max|min)_length$/, 'It counts the prompt too. Give max_new_tokens or min_new_tokens.'],
  [/^bad_words$/, 'Tokens are banned by id here. Choose them under Banned tokens.'],
  [/^(template|chat_template|context|documents)$/, "The prompt is made by the model's own template."],
  [
    /^(stream|stream_options|(top_|prompt_)?logprobs|n_probs|echo|user|store|metadata|keep_alive|cache_\w+|use_cache|id_slot|return_\w+|output_\w+|timings_per_token|num_(thread|gpu|batch)|(bos|pad)_token_id|transformers_version|_\w+)$/,
    NO_BEARING,
  ],
  [/^(num_ctx|num_keep|n_keep|truncate\w*)$/, 'The whole prompt is read here, up to the context of the model.'],
];

/** Why a field that was not read is left out. `isOutside` tells that Ollama would look for it in `options`. */
export function reasonFor(name: string, target: Target, isOutside = false): string {
  if (CONSTRAINT_FIELD.test(name)) return `${TARGETS[target]} does not read it in such a request.`;
  if (name === 'length_penalty' && target === 'vllm') return VLLM_BEAMS;
  const setting = settingCalled(name);
  if (!setting) return REASONS.find(([pattern]) => pattern.test(name))?.[1] ?? 'It is not known here.';
  const [own] = namesIn(target, setting);
  if (!own) return `${TARGETS[target]} has no such setting.`;
  if (isOutside) return `Ollama reads only options.${own}.`;
  return `${TARGETS[target]} calls it ${own}, and does not read this name.`;
}
