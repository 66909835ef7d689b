import type { RunRequest } from '../../decoding/trace.ts';
import { TASKS } from '../../tasks/list.ts';
import { settingDifferences } from './differences.ts';
import type { Json } from './source.ts';
import type { KnownModel, Target } from './targets.ts';
import { writeConstraint } from './write-constraint.ts';
import { asText, writePrompt } from './write-prompt.ts';
import { carriedOver, writeSettings } from './write-settings.ts';

export interface Exported {
  body: Json;
  /** Where a server takes the body. Empty for transformers. */
  path: string;
  /** Each way in which the engine will not do what a run here does. */
  differences: string[];
}

/** The fields of a body that are not settings. */
const ASKING = /^(messages|tools|prompt|suffix|add_generation_prompt|continue_final_message|enable_thinking)$/;
/** transformers refuses a whole number in these. */
const FLOATS = /^( {2}"(?:temperature|repetition_penalty|top_p|min_p|typical_p|length_penalty)": -?\d+)(,?)$/gm;

/** A checked request in an engine's words. An SQL request must have its `message`. */
export async function exportRequest(asked: RunRequest, target: Target, model?: KnownModel): Promise<Exported> {
  const request = await asText(asked);
  const { settings } = request;
  const there = carriedOver(settings, target);
  const { fields, path, differences } = writePrompt(request, target);
  const constraint = await writeConstraint(request, target, fields);
  const written = writeSettings(there, target, model);
  if (path === '/v1/completions') {
    written.max_tokens = written.max_completion_tokens;
    delete written.max_completion_tokens;
  }
  const mayThink = 'messages' in fields && (settings.thinking || !model || model.thinkEndId !== undefined);
  const { thinking } = settings;
  const variables = { enable_thinking: thinking };
  const body =
    target === 'ollama'
      ? {
          model: 'MODEL',
          ...fields,
          ...constraint.fields,
          ...(mayThink && { think: thinking }),
          stream: false,
          options: written,
        }
      : {
          ...(target === 'vllm' && { model: model?.name ?? 'MODEL' }),
          ...fields,
          ...constraint.fields,
          ...(mayThink && (target === 'transformers' ? variables : { chat_template_kwargs: variables })),
          ...written,
        };
  const remarks = [
    ...settingDifferences(settings, there, target, model),
    ...differences,
    ...constraint.differences,
    ...(TASKS[request.task].caveats?.(settings) ?? []),
  ];
  return { body, path, differences: remarks.filter((remark) => typeof remark === 'string') };
}

/** A body as JSON. For transformers, floats are written as floats. */
export function writeJson(body: Json, target: Target): string {
  const json = JSON.stringify(body, null, 2);
  if (target !== 'transformers') return json;
  return json
    .replace(FLOATS, '$1.0$2')
    .replace(/^ {2}"sequence_bias": \[$.*?^ {2}\]/ms, (biases) => biases.replace(/^ {6}-?\d+$/gm, '$&.0'));
}

/** For transformers: what goes in generation_config.json, and what goes to the tokenizer. */
export function partsOf(body: Json): { config: Json; asking: Json } {
  const part = (isAsking: boolean): Json =>
    Object.fromEntries(Object.entries(body).filter(([name]) => ASKING.test(name) === isAsking));
  return { config: part(false), asking: part(true) };
}
