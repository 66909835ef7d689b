import * as z from 'zod/mini';
import type { SearchSettings } from './search/settings.ts';
import { numberIn, oneOf, type SettingGroup } from './setting.ts';
import { STAGES, type StageSettings, stageNamed } from './stages/list.ts';
import type { Edges, Stage } from './stages/stage.ts';

export const ENGINE_NAMES = ['clover', 'transformers', 'llama.cpp', 'vllm'] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

export interface EngineSettings {
  engine: EngineName;
  samplers: string[];
  repeat_last_n: number | null;
}

type PipelineSettings = EngineSettings & StageSettings & Pick<SearchSettings, 'num_beams'>;

interface Rules {
  label: string;
  /** The stages that count the prompt as well as the answer. */
  countsPrompt: string[];
  /** How many tokens repetition, frequency and presence look back while `repeat_last_n` is null. */
  window: number;
  /** At temperature 0 its samplers still act, and the temperature stage takes the leader of what they leave. */
  filtersWhenGreedy: boolean;
  edges: Edges;
  /** What it gives to settings that a request leaves out, where that is not "off". A checkpoint's own values come first. */
  defaults: Partial<PipelineSettings>;
}

/** How one engine takes a row of logits to a token. */
export interface Engine extends Rules {
  /** The name of every stage, in the order in which they act. */
  readonly order: string[];
  /** The stages that the real engine does not have. They still act here when they are on. */
  readonly lacks: string[];
}

/** `own` is the stages that it has, in its order. Each other one follows all those that come before it in `STAGES`. */
function engine(rules: Rules, own?: string): Engine {
  const has = (): string[] => own?.split(/\s+/) ?? STAGES.map(({ name }) => name);
  return {
    ...rules,
    get order() {
      const order = has();
      let place = 0;
      for (const { name } of STAGES) {
        if (!order.includes(name)) order.splice(place, 0, name);
        place = Math.max(place, order.indexOf(name) + 1);
      }
      return order;
    },
    get lacks() {
      return this.order.filter((name) => !has().includes(name));
    },
  };
}

const ALL = Number.POSITIVE_INFINITY;
const REPEATS = ['repetition', 'dry', 'no_repeat_ngram'];

export const ENGINES: Record<EngineName, Engine> = {
  clover: engine({
    label: 'Clover',
    countsPrompt: [],
    window: ALL,
    filtersWhenGreedy: false,
    edges: { keepsTiesAtK: true, stopsAtExactlyP: false },
    defaults: {},
  }),
  transformers: engine(
    {
      label: 'transformers',
      countsPrompt: REPEATS,
      window: ALL,
      filtersWhenGreedy: false,
      edges: { keepsTiesAtK: true, stopsAtExactlyP: true },
      defaults: { temperature: 0, top_k: 50 },
    },
    'logit_bias repetition no_repeat_ngram min_length banned temperature top_k top_p min_p typical',
  ),
  'llama.cpp': engine(
    {
      label: 'llama.cpp',
      countsPrompt: [...REPEATS, 'frequency', 'presence'],
      window: 64,
      filtersWhenGreedy: true,
      edges: { keepsTiesAtK: false, stopsAtExactlyP: true },
      defaults: { temperature: 0.8, top_k: 40, top_p: 0.95, min_p: 0.05 },
    },
    'logit_bias banned repetition frequency presence dry top_n_sigma top_k typical top_p min_p xtc temperature',
  ),
  vllm: engine(
    {
      label: 'vLLM',
      countsPrompt: REPEATS,
      window: ALL,
      filtersWhenGreedy: false,
      edges: { keepsTiesAtK: true, stopsAtExactlyP: true },
      defaults: { temperature: 1 },
    },
    'logit_bias min_length repetition frequency presence banned temperature min_p top_k top_p',
  ),
};

export const ENGINE_SETTINGS: SettingGroup<EngineSettings> = {
  engine: {
    label: 'Engine',
    help: 'Whose rules to follow: the order of the stages, and which tokens the penalties count. It changes no number.',
    range: oneOf(...ENGINE_NAMES),
    default: 'clover',
  },
  samplers: {
    label: 'Order',
    help: 'Stages in the order in which they should act. Those left out keep their place in the engine’s order.',
    range: () => ({
      schema: z
        .array(z.string())
        .check(z.refine((names) => names.every(stageNamed) && new Set(names).size === names.length)),
      words: `a list of different stages from ${STAGES.map(({ name }) => name).join(', ')}`,
      input: 'order',
    }),
    default: [],
  },
  repeat_last_n: {
    label: 'Penalty window',
    help: 'How many of the last tokens repetition, frequency and presence count: -1 is all and 0 none. Left empty, it is 64 under llama.cpp and all elsewhere.',
    range: numberIn(z.nullable(z.int().check(z.gte(-1))), 'a whole number from -1 up'),
    default: null,
    sweep: [-1, 16, 64, 256],
  },
};

/** Every stage, on or off, in the order that applies. Those in `samplers` trade places among themselves. */
export function orderOf({ engine, samplers }: Pick<EngineSettings, 'engine' | 'samplers'>): Stage[] {
  const listed = samplers.filter((name) => !stageNamed(name)!.isBinding);
  const moved = [...listed];
  return ENGINES[engine].order.map((name) => stageNamed(listed.includes(name) ? moved.shift()! : name)!);
}

/** Whether a draw picks the token. Beam search leaves the temperature idle. */
export function isSampled({ temperature, num_beams }: Pick<PipelineSettings, 'temperature' | 'num_beams'>): boolean {
  return temperature > 0 && num_beams === 1;
}

/** The stages that act under these settings, in order. */
export function pipelineFor(settings: PipelineSettings): Stage[] {
  const order = orderOf(settings);
  const on = order.filter((stage) => stage.isOn(settings));
  if (isSampled(settings)) return on;
  if (settings.num_beams > 1 || !ENGINES[settings.engine].filtersWhenGreedy)
    return on.filter(({ kind }) => kind !== 'sampler');

  // The leader is taken where temperature stands. A sampler counts only if it or a later stage can unseat the leader.
  const pickAt = order.findIndex(({ name }) => name === 'temperature');
  const acting = on.filter((stage) => order.indexOf(stage) < pickAt);
  const last = acting.findLastIndex(({ kind, mayDropLeader }) => kind !== 'sampler' || mayDropLeader);
  const lateMasks = on.filter((stage) => stage.kind === 'mask' && !acting.includes(stage));
  return [...acting.slice(0, last + 1), ...lateMasks];
}

/** Whether the seed bears on the tokens. */
export function usesChance(settings: PipelineSettings): boolean {
  return isSampled(settings) || pipelineFor(settings).some(({ tossesCoin }) => tossesCoin);
}

/**
 * The positions in prompt and answer, end to end, that a stage counts when it chooses the token after them. `to` is
 * not included. Null for a stage that counts no tokens.
 */
export function countedRange(
  settings: PipelineSettings,
  stageName: string,
  promptLength: number,
  answerLength: number,
): { from: number; to: number } | null {
  const { countsPrompt, window } = ENGINES[settings.engine];
  const last = stageNamed(stageName)?.window?.(settings, settings.repeat_last_n ?? window);
  if (last === undefined) return null;
  const to = promptLength + answerLength;
  return { from: Math.max(countsPrompt.includes(stageName) ? 0 : promptLength, last < 0 ? 0 : to - last), to };
}
