import { ModelError } from '../info.ts';
import { type Architecture, readArchitecture } from './config.ts';
import { type CheckpointFiles, missingFile, readJson } from './files.ts';

/** All of a checkpoint but its weights. */
export interface Description {
  architecture: Architecture;
  tokenizer: Record<string, unknown>;
  tokenizerConfig: Record<string, unknown>;
  chatTemplate: string;
  /** From the generation config and the config. The tokenizer may name one more. */
  eosIds: number[];
  padId: number | null;
  maskId: number | null;
}

/** Reads the small files. The config comes first, so that an unsupported model is refused before any large download. */
export async function readDescription(files: CheckpointFiles): Promise<Description> {
  const required = async (file: string): Promise<Record<string, unknown>> =>
    (await readJson(files, file)) ?? missingFile(files, file);

  const config = await required('config.json');
  const architecture = readArchitecture(config, files.name);
  const [tokenizer, tokenizerConfig, generation] = await Promise.all([
    required('tokenizer.json'),
    required('tokenizer_config.json'),
    readJson(files, 'generation_config.json'),
  ]);
  const ids = (key: string): number[] =>
    [generation?.[key] ?? config[key]]
      .flat()
      .filter((id): id is number => Number.isInteger(id) && Number(id) >= 0 && Number(id) < architecture.vocabSize);

  return {
    architecture,
    tokenizer,
    tokenizerConfig,
    chatTemplate: await readChatTemplate(files, tokenizerConfig.chat_template),
    eosIds: ids('eos_token_id'),
    padId: ids('pad_token_id')[0] ?? null,
    maskId: ids('mask_token_id')[0] ?? null,
  };
}

async function readChatTemplate(files: CheckpointFiles, inConfig: unknown): Promise<string> {
  const named = Array.isArray(inConfig) ? inConfig.find(({ name }) => name === 'default')?.template : inConfig;
  const template = typeof named === 'string' ? named : await (await files.open('chat_template.jinja'))?.text();
  if (template) return template;
  throw new ModelError('unsupported', `${files.name} has no chat template. Choose an instruction-tuned model.`);
}
