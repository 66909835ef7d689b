import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { hubEndpoint, IS_CHECKOUT, MODELS_DIR } from '../platform/node/folders.ts';
import type { MirrorOptions } from '../platform/node/model-folder.ts';

const [text, texts, flag] = [{ type: 'string' }, { type: 'string', multiple: true }, { type: 'boolean' }] as const;

const WITH_MODEL = {
  models: text,
  model: text,
  weights: text,
  threads: text,
  template: text,
  preset: texts,
  set: texts,
};
const SCORING = { 'min-accuracy': text, 'timeout-ms': text, 'sample-k': text, seed: text, workers: text };

/** The options of each command. `serve` is the one that has no name. */
const COMMANDS = {
  serve: { models: text, port: text },
  fetch: { models: text },
  score: { ...SCORING, databases: text, json: flag },
  run: {
    ...WITH_MODEL,
    task: text,
    request: text,
    engine: text,
    database: text,
    tests: text,
    language: text,
    system: text,
    raw: flag,
    schema: text,
    regex: text,
    grammar: text,
    choice: texts,
    'check-only': flag,
    count: text,
    json: flag,
    out: text,
  },
  evaluate: {
    ...WITH_MODEL,
    databases: text,
    sweep: texts,
    every: text,
    limit: text,
    share: flag,
    json: flag,
    out: text,
  },
};

const OPTIONS = {
  ...COMMANDS.serve,
  ...COMMANDS.score,
  ...COMMANDS.run,
  ...COMMANDS.evaluate,
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

export type Options = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

export interface Command {
  action: keyof typeof COMMANDS | 'help' | 'version';
  /** What follows the command's name. */
  operands: string[];
  options: Options;
}

/** A fault in the arguments. Its message is followed by a pointer to the help. */
export class UsageError extends Error {}

/** Throws a `UsageError` that quotes whatever is wrong. */
export function readCommand(args: string[]): Command {
  const { values: options, positionals } = parse(args);
  const [name, ...operands] = positionals;
  if (options.help || options.version) return { action: options.help ? 'help' : 'version', operands, options };
  if (name !== undefined && (name === 'serve' || !Object.hasOwn(COMMANDS, name))) {
    throw new UsageError(`"${name}" is not a command. They are fetch, score, run and evaluate.`);
  }
  const action = (name ?? 'serve') as keyof typeof COMMANDS;
  const stray = Object.keys(options).find((option) => !Object.hasOwn(COMMANDS[action], option));
  if (stray) throw new UsageError(`${name ? `"${name}"` : 'Serving the page'} takes no --${stray}.`);
  const [empty] = Object.entries(options).find(([, value]) => [value].flat().includes('')) ?? [];
  if (empty) throw new UsageError(`--${empty} is empty, but needs a value.`);
  return { action, operands, options };
}

function parse(args: string[]): { values: Options; positionals: string[] } {
  try {
    return parseArgs({ args, allowPositionals: true, options: OPTIONS });
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

/** Undefined if the option was not given. */
export function wholeNumber(
  options: Options,
  name: keyof Options,
  [least, most]: readonly [number, number] = [1, Number.MAX_SAFE_INTEGER],
): number | undefined {
  const value = options[name];
  if (value === undefined) return undefined;
  if (/^\d+$/.test(String(value)) && Number(value) >= least && Number(value) <= most) return Number(value);
  const range = most === Number.MAX_SAFE_INTEGER ? `from ${least} up` : `from ${least} to ${most}`;
  throw new UsageError(`--${name} is "${value}", but must be a whole number ${range}.`);
}

/** Where models come from, and where they are kept. */
export function mirrorOf({ models = MODELS_DIR }: Options): MirrorOptions {
  const modelsDir = resolve(models);
  if (statSync(modelsDir, { throwIfNoEntry: false })?.isFile()) {
    throw new UsageError(`${modelsDir} is a file, but models need a folder.`);
  }
  const endpoint = hubEndpoint();
  if (/^https?:\/\//.test(endpoint) && URL.canParse(endpoint)) return { modelsDir, endpoint };
  throw new UsageError(`HF_ENDPOINT is "${endpoint}", but must be an http or https address.`);
}

/** npm runs a checkout's scripts in its root. This goes back to where the command was typed. */
export function enterTypedFolder(): void {
  const { INIT_CWD, npm_lifecycle_event } = process.env;
  if (IS_CHECKOUT && INIT_CWD && npm_lifecycle_event === 'start') process.chdir(INIT_CWD);
}
