import { counted } from '../../common/wording.ts';
import { countedRange, pipelineFor, usesChance } from '../../decoding/engines.ts';
import type { Settings } from '../../decoding/settings.ts';
import { switchOf } from '../../decoding/stage-settings.ts';
import type { Stage } from '../../decoding/stages/stage.ts';
import type { KnownModel, Target } from './targets.ts';
import { LARGEST_BIAS } from './write-settings.ts';

type Remark = string | false;

/** Stages whose order among themselves makes no difference. */
const ADDING = ['logit_bias', 'frequency', 'presence', 'dry'];
const SWAPPABLE = [ADDING, ['temperature', 'top_k'], ['temperature', 'top_n_sigma'], ['top_k', 'min_p']];

/** Longer than any window. */
const LONG = 2 ** 40;

/** Each way in which the target, given `there`, will not do what a run with `here` does. */
export function settingDifferences(here: Settings, there: Settings, target: Target, model?: KnownModel): Remark[] {
  const [ours, theirs] = [here, there].map((each) => pipelineFor(each).filter(switchOf)) as [Stage[], Stage[]];
  const carried = ours.filter((stage) => stage.isOn(there));
  return [
    ...ours.filter((stage) => !carried.includes(stage)).map((stage) => `${switchOf(stage)} has no equivalent.`),
    ...carried.map((stage) => !theirs.includes(stage) && `${switchOf(stage)} does not act there at temperature 0.`),
    ...carried.map((stage) => countingDifference(stage, here, there)),
    orderDifference(carried, theirs),
    here.mode === 'block' && 'Block diffusion has no equivalent.',
    here.num_beams !== there.num_beams &&
      (target === 'vllm'
        ? "num_beams is left out, as vLLM's beam search has other rules. The request is greedy."
        : 'Beam search has no equivalent. The request is greedy.'),
    ...particularTo(target, there, model),
    usesChance(here) && 'The same seed gives other draws there.',
  ];
}

function countingDifference(stage: Stage, here: Settings, there: Settings): Remark {
  const [ours, theirs] = [here, there].map((settings) => {
    const [early, late] = [0, LONG].map((answer) => countedRange(settings, stage.name, LONG, answer));
    if (!early || !late) return '';
    const length = late.to - late.from;
    const source = early.from < early.to ? 'the prompt and the answer' : 'the answer';
    if (length === 0) return 'nothing';
    return length < LONG ? `the last ${counted(length, 'token')} of ${source}` : source;
  });
  return ours !== theirs && `${switchOf(stage)} counts ${theirs} there, and ${ours} here.`;
}

function orderDifference(ours: Stage[], theirs: Stage[]): Remark {
  const isSampler = ({ kind, name }: Stage): boolean => kind === 'sampler' && name !== 'temperature';
  const maySwap = (a: Stage, b: Stage): boolean =>
    SWAPPABLE.some((names) => names.includes(a.name) && names.includes(b.name)) ||
    ([a, b].some(({ kind }) => kind === 'mask') && ![a, b].some(isSampler));
  const both = ours.filter((stage) => theirs.includes(stage));
  const moved = both.filter((a) =>
    both.some((b) => both.indexOf(a) < both.indexOf(b) !== theirs.indexOf(a) < theirs.indexOf(b) && !maySwap(a, b)),
  );
  const names = (stages: Stage[]): string =>
    stages
      .filter((stage) => moved.includes(stage))
      .map(switchOf)
      .join(', ');
  return moved.length > 0 && `The order there is ${names(theirs)}. Here it is ${names(ours)}.`;
}

function particularTo(target: Target, settings: Settings, model?: KnownModel): Remark[] {
  const { stop_strings, stop_token_ids, banned_token_ids, logit_bias } = settings;
  const noStopIds = stop_token_ids.length > 0 && 'stop_token_ids has no equivalent.';
  switch (target) {
    case 'transformers':
      return [
        !model &&
          `Add eos_token_id, with the model's own end tokens${stop_token_ids.map((id) => ` and ${id}`).join('')}, or load the model and export again.`,
        stop_strings.length > 0 && 'stop_strings needs the tokenizer passed to generate(), and keeps the matched text.',
      ];
    case 'vllm':
      return [
        banned_token_ids.length > 0 && `banned_token_ids becomes a logit_bias of -${LARGEST_BIAS}.`,
        Object.values(logit_bias).some((bias) => Math.abs(bias) > LARGEST_BIAS) &&
          `logit_bias is at most ${LARGEST_BIAS} either way there.`,
        settings.min_new_tokens > 0 && stop_strings.length > 0 && 'min_tokens also holds back stop strings there.',
        ...(['presence_penalty', 'frequency_penalty'] as const).map(
          (name) => Math.abs(settings[name]) > 2 && `${name} must be from -2 to 2 there.`,
        ),
      ];
    case 'llama.cpp':
      return [noStopIds];
    case 'ollama':
      return [
        noStopIds,
        pipelineFor(settings).some(({ kind, name }) => kind === 'penalty' || name === 'typical') &&
          'Ollama applies no penalty and no typical_p to models on its newer runner, such as Qwen3.',
      ];
  }
}
