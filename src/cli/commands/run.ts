import { writeFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { type Core, createDecodescope } from '../../core/decodescope.ts';
import { runRequestOf } from '../../core/scripting/generate-request.ts';
import { generateResult } from '../../core/scripting/results.ts';
import { databaseAmong } from '../../core/scripting/sql-requests.ts';
import type { GenerateRequest, Message, PresetChoice } from '../../core/scripting/types.ts';
import type { Database } from '../../core/sqlite/database.ts';
import { failsTests } from '../../decoding/trace.ts';
import { RUN_FILE_EXTENSION } from '../../formats/extensions.ts';
import type { Imported } from '../../formats/requests/import.ts';
import { writeRunFile } from '../../formats/run-file.ts';
import { withLogs } from '../../platform/node/files.ts';
import { nodePlatform } from '../../platform/node/platform.ts';
import { freeName } from '../../tasks/sql/files/paths.ts';
import { DOUBTS } from '../../tasks/sql/scoring/doubts.ts';
import { AnswerPrinter } from '../answer-printer.ts';
import { type Command, mirrorOf, type Options, UsageError } from '../arguments.ts';
import { checkConstraint, constraintOf } from '../constraint-options.ts';
import { importedRequest, readRequestFile } from '../request-file.ts';
import { outcomeOf } from '../run-outcome.ts';
import { countOf, runSeeds } from '../run-seeds.ts';
import { clearProgress, interruption, output, STATUS, tell } from '../terminal.ts';
import { textAt } from '../text-file.ts';
import { changesOf, loadModel, outputPath } from '../with-model.ts';

/** The options that only one task has. */
const TASK_OF_OPTION = {
  database: 'sql',
  tests: 'python',
  language: 'python',
  system: 'text',
  raw: 'text',
  schema: 'text',
  regex: 'text',
  grammar: 'text',
  choice: 'text',
} as const;

export async function run({ operands, options }: Command): Promise<number> {
  const body = await readRequestFile(operands, options);
  const early = body && importedRequest(body, options);
  const asked = await requestOf(operands, options, early);
  const constraint = (await constraintOf(options)) ?? early?.constraint;
  if (options['check-only'] && !constraint) {
    throw new UsageError('--check-only needs --schema, --regex, --grammar, --choice or a request with a constraint.');
  }
  if (constraint && asked.task !== 'text') {
    throw new UsageError(`The request's constraint is for the text task, but the task is "${asked.task}".`);
  }
  const count = countOf(options);
  const path = options.out && outputPath(options.out, RUN_FILE_EXTENSION);
  const core = createDecodescope(nodePlatform(mirrorOf(options)));
  const signal = interruption();
  try {
    const database = asked.task === 'sql' ? await databaseOf(core, options.database) : undefined;
    const unenforced = constraint ? await checkConstraint(core, constraint, options) : [];
    const { task, preset, settings } = asked;
    const engine = await loadModel(core, options, { signal, warmsUpPython: task === 'python' }, [{ preset, settings }]);
    // The checkpoint may have defaults of its own.
    const imported = body && importedRequest(body, options, engine.info);
    const request = runRequestOf(
      {
        ...(imported ? withImported(asked, imported, options) : asked),
        ...(constraint && { constraint: { ...constraint, ...(options['check-only'] && { enforce: false }) } }),
      },
      engine.info,
    );
    const { stop_strings, thinking, enforce_constraint } = request.settings;
    if (enforce_constraint && unenforced.length > 0) {
      tell(`Not enforced by the mask, and only checked at the end: ${unenforced.join(', ')}`);
    }
    if (count) return await runSeeds(core, engine, request, count, { database, signal, json: options.json });
    const isPlain = task === 'text' && !constraint && !stop_strings.length && !thinking;
    const printer = new AnswerPrinter(isPlain && !options.json);
    clearProgress();
    const run = await core.generate(engine, request, { database, signal, onUpdate: (run) => printer.update(run) });
    if (!run) return STATUS.interrupted;

    const result = generateResult(run);
    if (path) await writeFile(path, (await writeRunFile(run)).stream() as never);
    await (options.json ? output(`${JSON.stringify(result)}\n`) : printer.finish(result.output));
    for (const warning of run.promptWarnings ?? []) tell(warning);
    tell(outcomeOf(run) + (path ? `\nSaved as ${path}` : ''));
    if (signal.aborted) return STATUS.interrupted;
    return result.valid && !failsTests(result) ? STATUS.done : STATUS.belowBar;
  } catch (error) {
    if (error === signal.reason) return STATUS.interrupted;
    throw error;
  } finally {
    await core.close();
  }
}

type Asked = GenerateRequest & Required<PresetChoice>;

/** `--set` has the last word. */
function withImported(asked: Asked, imported: Imported['request'], options: Options): Asked {
  return { ...asked, ...imported, task: asked.task, settings: { ...imported.settings, ...changesOf(options) } };
}

async function requestOf(operands: string[], options: Options, imported?: Imported['request']): Promise<Asked> {
  const hasPrompt = imported?.prompt !== undefined;
  if (!hasPrompt && operands.length !== 1) throw new UsageError('Give one prompt, in quotes, or - for standard input.');
  const [preset = 'recommended', ...others] = options.preset ?? [];
  if (others.length > 0) throw new UsageError('"run" takes one --preset.');
  const given = Object.entries(TASK_OF_OPTION).filter(([option]) => option in options);
  const task = (options.task ?? given[0]?.[1] ?? 'text') as GenerateRequest['task'];
  const [stray, owner] = given.find(([, owner]) => owner !== task) ?? [];
  if (stray) throw new UsageError(`--${stray} is for the ${owner} task, but the task is "${task}".`);
  const { language, system, raw } = options;
  if (system && raw) throw new UsageError('--system needs the chat template, which --raw leaves out.');
  if (hasPrompt) {
    if (operands.length === 0 && task === 'text' && !system && !raw)
      return withImported({ task, preset, settings: {} }, imported, options);
    throw new UsageError('The request has its own prompt, so it takes no other, and no other task, --system or --raw.');
  }

  // A raw prompt's last line break is a token like any other.
  const prompt = operands[0] === '-' ? (await text(process.stdin)).replace(/\r?\n$/, raw ? '$&' : '') : operands[0]!;
  if (prompt.trim() === '') throw new UsageError('The prompt is empty.');
  const tests = options.tests && (await textAt(options.tests, 'a file of tests'));
  const messages: Message[] = [
    { role: 'system', content: system ?? '' },
    { role: 'user', content: prompt },
  ];
  return {
    task,
    ...(system ? { messages } : { prompt }),
    ...(raw && { raw }),
    settings: changesOf(options),
    preset,
    ...(tests && { tests }),
    ...(language && { language }),
  };
}

async function databaseOf({ sqlite }: Core, path: string | undefined): Promise<Database> {
  const database = await (path ? sqlite.open(await databaseAmong(await withLogs(path))) : sqlite.openSample());
  if (!path) tell('No --database is named, so the question is about the sample, a bakery.');
  if (database.source.isWalMissing) tell(DOUBTS.missing_wal);
  return { ...database, name: freeName(database.path, []) };
}
