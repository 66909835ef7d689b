import { ENGINES, orderOf, pipelineFor, usesChance } from '../../decoding/engines.ts';
import type { SettingName, Settings } from '../../decoding/settings.ts';
import { settingsOf, switchedOff, switchOf } from '../../decoding/stage-settings.ts';
import { STAGES } from '../../decoding/stages/list.ts';
import { LLAMA_SAMPLERS, NAMED_SETTINGS, namesIn } from './names.ts';
import type { Json } from './source.ts';
import { engineOf, type KnownModel, type Target } from './targets.ts';

/** vLLM holds a bias to this size, and has no ban by id. */
export const LARGEST_BIAS = 100;
/** Stands for "all" in Ollama's window, where -1 counts nothing. */
const LONG_CONTEXT = 131_072;

/** Our settings for what the target will do: those of a run, less all that has no effect or cannot carry over. */
export function carriedOver(settings: Settings, target: Target): Settings {
  const acting = pipelineFor(settings);
  const dropped = STAGES.filter((stage) => !acting.includes(stage) || namesIn(target, switchOf(stage)).length === 0);
  const engine = engineOf(target);
  const window = settings.repeat_last_n ?? ENGINES[settings.engine].window;
  return {
    ...settings,
    ...switchedOff(dropped),
    // Where there is no beam search, greedy decoding is the nearest thing.
    ...(settings.num_beams > 1 && { temperature: 0 }),
    ...(target !== 'transformers' && { num_beams: 1 }),
    engine,
    samplers: target === 'llama.cpp' ? llamaOrder(settings).flatMap(({ stages }) => stages) : [],
    repeat_last_n: engine !== 'llama.cpp' ? null : Number.isFinite(window) ? window : -1,
  };
}

/** Each entry stands where the first of its stages acts. At temperature 0, llama.cpp applies nothing after that. */
function llamaOrder(settings: Settings): typeof LLAMA_SAMPLERS {
  const order = orderOf(settings).map(({ name }) => name);
  const acting = pipelineFor(settings).map(({ name }) => name);
  const placeOf = ({ name, stages }: (typeof LLAMA_SAMPLERS)[number]): number => {
    if (name === 'temperature' && settings.temperature <= 0) return order.length;
    return order.indexOf(acting.find((stage) => stages.includes(stage)) ?? stages[0]!);
  };
  return LLAMA_SAMPLERS.toSorted((a, b) => placeOf(a) - placeOf(b));
}

/** Stages that are off are written too, since a checkpoint or a server's flags may have turned them on. */
export function writeSettings(settings: Settings, target: Target, model: KnownModel | undefined): Json {
  const skipsSamplers = settings.temperature <= 0 && !ENGINES[settings.engine].filtersWhenGreedy;
  const isNeeded = (setting: SettingName): boolean => {
    const stage = STAGES.find((each) => setting in each.settings);
    if (setting === 'length_penalty') return settings.num_beams > 1;
    if (setting === 'seed') return usesChance(settings);
    if (setting === 'temperature') return target !== 'transformers' || !skipsSamplers;
    if (stage?.kind === 'sampler' && skipsSamplers) return false;
    return !stage || stage.isOn(settings) || settingsOf(stage)[0] === setting;
  };
  const values: Partial<Record<SettingName, unknown>> = { ...settings, ...inTheirTerms(settings, target, model) };
  const entries = NAMED_SETTINGS.filter(isNeeded).flatMap((setting) => {
    const [name] = namesIn(target, setting);
    const value = values[setting];
    const isEmpty = value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
    return name && !isEmpty ? [[name, value]] : [];
  });
  return {
    ...(target === 'transformers' && { do_sample: !skipsSamplers }),
    ...Object.fromEntries(entries),
    ...(target === 'llama.cpp' && { samplers: llamaOrder(settings).map(({ name }) => name) }),
  };
}

function inTheirTerms(settings: Settings, target: Target, model?: KnownModel): Partial<Record<SettingName, unknown>> {
  const { top_k, top_p, logit_bias, banned_token_ids, dry_sequence_breakers, repeat_last_n, stop_token_ids } = settings;
  const biases = Object.entries(logit_bias);
  const withBans = (kept: [string, number][], ban: unknown): object => ({
    logit_bias: Object.fromEntries([...kept, ...banned_token_ids.map((id) => [id, ban])]),
    banned_token_ids: undefined,
  });
  switch (target) {
    case 'transformers':
      return {
        logit_bias: biases.map(([id, bias]) => [[Number(id)], bias]),
        // A list without the model's own end tokens would never stop at them.
        stop_token_ids: model && [...new Set([...model.eosIds, ...stop_token_ids])],
      };
    case 'vllm': {
      const held = (bias: number): number => Math.max(-LARGEST_BIAS, Math.min(bias, LARGEST_BIAS));
      const kept = biases.map(([id, bias]): [string, number] => [id, held(bias)]);
      // It refuses a top_p of 0, which keeps the leader alone.
      return { ...withBans(kept, -LARGEST_BIAS), ...(top_p === 0 ? { top_k: 1, top_p: 1 } : { top_k: top_k || -1 }) };
    }
    case 'llama.cpp':
      // It refuses an empty list, and skips an empty breaker.
      return {
        ...withBans(biases, false),
        dry_sequence_breakers: dry_sequence_breakers.length > 0 ? dry_sequence_breakers : [''],
      };
    case 'ollama':
      return { repeat_last_n: repeat_last_n === -1 ? (model?.contextLength ?? LONG_CONTEXT) : repeat_last_n };
  }
}
