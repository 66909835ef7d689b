import { ENGINE_SETTINGS, ENGINES, type EngineName, isSampled, usesChance } from '../decoding/engines.ts';
import { SEARCH_SETTINGS } from '../decoding/search/settings.ts';
import type { Range, Setting, Usage } from '../decoding/setting.ts';
import { LOOP_SETTINGS, SettingError, type SettingName, type Settings } from '../decoding/settings.ts';
import { switchOf } from '../decoding/stage-settings.ts';
import { STAGES } from '../decoding/stages/list.ts';
import { STOP_SETTINGS } from '../decoding/stops/settings.ts';
import type { TaskName } from '../decoding/trace.ts';
import { TASKS } from './list.ts';

const { seed, ...modeSettings } = LOOP_SETTINGS;
const { max_new_tokens, ...textStops } = STOP_SETTINGS;

/** Every setting of the loop, the stages and the tasks. Within a section of the panel, controls come in this order. */
export const SETTINGS: Record<SettingName, Setting> = Object.assign(
  modeSettings,
  ENGINE_SETTINGS,
  ...STAGES.map(({ settings }) => settings),
  { seed, max_new_tokens },
  ...Object.values(TASKS).map(({ settings }) => settings),
  textStops,
  SEARCH_SETTINGS,
);

/** Files, links and the reference implementation have these in this order. Any other setting follows them. */
const FIRST_NAMES = `temperature top_k top_p min_p seed presence_penalty frequency_penalty repetition_penalty
  dllm_length_penalty dllm_length_penalty_start dllm_length_penalty_window dllm_think_end_bias dllm_think_end_start
  dllm_think_end_window dllm_think_end_token_id stop_token_ids stop_strings function_stop min_tokens_before_stop_check
  min_function_body_statements max_new_tokens checks max_retries retry2_temperature retry2_top_p retry3_temperature
  retry3_top_p run_tests repair sql_guidance max_rewinds test_rewinds votes vote_temperature speculation mode block_size
  threshold thinking`.split(/\s+/);

/** In the order in which settings are listed, and their faults reported. */
export const SETTING_NAMES = [...new Set([...FIRST_NAMES, ...Object.keys(SETTINGS)])] as SettingName[];

/** Values that are not checked yet. */
type Changes = Partial<Record<SettingName, unknown>>;

/** Building a schema costs far more than checking a value against it. */
const BUILT_RANGES = new Map<string, Range<unknown>>();

/** What a setting accepts. Token ids are checked against the vocabulary only when its size is given. */
export function rangeOf(name: SettingName, vocabSize?: number, engine: EngineName = 'clover'): Range<unknown> {
  const { range, otherEnginesRange } = SETTINGS[name];
  if (otherEnginesRange && engine !== 'clover') return otherEnginesRange;
  if (typeof range !== 'function') return range;
  const key = `${name} ${vocabSize}`;
  if (!BUILT_RANGES.has(key)) BUILT_RANGES.set(key, range(vocabSize));
  return BUILT_RANGES.get(key)!;
}

/** Whether the task or the other settings leave this one with nothing to do. */
export function isIdle(name: SettingName, settings: Settings, task: TaskName): boolean {
  return SETTINGS[name].isIdle?.(settings, usageOf(settings, task)) ?? false;
}

function usageOf(settings: Settings, task: TaskName): Usage {
  const { vote_temperature, retry2_temperature, retry3_temperature, max_retries, mode } = settings;
  const { canVote = false, checks, runsTests } = TASKS[task];
  const mayDrawBeforeRetry = isSampled(settings) || (canVote && settings.votes > 1 && vote_temperature > 0);
  const retries = [retry2_temperature, retry3_temperature].slice(0, max_retries - 1);
  const mayDrawInRetry = retries.some((each) => each > 0);
  const byBeams = settings.num_beams > 1;
  const mayFilterBeforeRetry = mayDrawBeforeRetry || (!byBeams && ENGINES[settings.engine].filtersWhenGreedy);
  return {
    task,
    byBlock: mode === 'block',
    byBeams,
    mayDraw: mayDrawBeforeRetry || mayDrawInRetry || usesChance(settings),
    mayFilter: mayFilterBeforeRetry || mayDrawInRetry,
    mayFilterBeforeRetry,
    mayBacktrack: max_retries > 1 && mode === 'token',
    canFail: checks !== undefined,
    runsTests: runsTests?.(settings) ?? false,
    canVote,
  };
}

/**
 * Checks `changes` and lays them over `base`. A missing or null value keeps the base's. Token ids are checked against
 * the vocabulary only when its size is given. `thinkEndId`, the model's own close token, stands in when none is set.
 * Throws a `SettingError` for the first fault.
 */
export function resolveSettings(base: Settings, changes: Changes, vocabSize?: number, thinkEndId?: number): Settings {
  const unknown = Object.keys(changes).find((name) => !Object.hasOwn(SETTINGS, name));
  if (unknown !== undefined) throw new SettingError(unknown, `There is no setting named ${quote(unknown)}.`);

  const ofModel: Record<string, unknown> = { dllm_think_end_token_id: thinkEndId };
  const settings: Partial<Record<SettingName, unknown>> = {};
  const engine = (changes.engine ?? base.engine) as EngineName;
  for (const name of SETTING_NAMES) {
    const value = changes[name] ?? base[name] ?? ofModel[name] ?? SETTINGS[name].default;
    const { schema, words } = rangeOf(name, vocabSize, engine);
    if (!schema.safeParse(value).success)
      throw new SettingError(name, `${name} is ${quote(value)}, but must be ${words}.`);
    settings[name] = value;
    const conflict = SETTINGS[name].conflict?.(settings);
    if (conflict) throw new SettingError(conflict.setting, conflict.message);
  }
  checkBlockMode(settings as Settings);
  return settings as Settings;
}

function checkBlockMode(settings: Settings): void {
  if (settings.mode !== 'block') return;
  const stage = STAGES.find((each) => each.notByBlock && each.isOn(settings));
  if (!stage && settings.num_beams === 1) return;
  const name = stage ? switchOf(stage) : 'num_beams';
  const fault = `${name} is ${quote(settings[name])}, but must be ${quote(SETTINGS[name].default)} in block mode`;
  throw new SettingError(name, `${fault}, because ${stage?.notByBlock ?? 'beams grow from left to right'}.`);
}

function quote(value: unknown): string {
  const text = typeof value === 'string' || typeof value === 'object' ? JSON.stringify(value) : String(value);
  return text.length > 80 ? `${text.slice(0, 79)}…` : text;
}

/** Checks `changes` over `base` as `resolveSettings` does, but lets a ramp stand without a close token. */
export function portableSettings(base: Settings, changes: Changes): Settings {
  const isOwn = (changes.dllm_think_end_token_id ?? base.dllm_think_end_token_id) === null;
  return { ...resolveSettings(base, changes, undefined, 0), ...(isOwn && { dllm_think_end_token_id: null }) };
}
