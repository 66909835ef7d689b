import { newId } from '../../common/ids.ts';
import { RUN_FILE_EXTENSION, SPREAD_FILE_EXTENSION } from '../../formats/extensions.ts';
import { keep } from './history.ts';
import { loadModel } from './model.ts';
import { notify } from './notice.ts';
import { announce, importFile, isRequestFile } from './requests/importing.ts';
import { runFiles } from './sharing/run-files.ts';
import type { Entry } from './viewer.ts';
import { visitRun } from './visits.ts';
import { useWorkspace } from './workspace/store.ts';

/** Weights that cannot be loaded count too, so that loading says what is wrong with them. */
const MODEL_FILE = /\.(safetensors|onnx|gguf)$|^(tokenizer\.json|pytorch_model.*\.bin)$/;

const hasExtension = ({ name }: File, extension: string): boolean => name.toLowerCase().endsWith(extension);

/** Shows a saved run or spread and adds it to the history. A file that cannot be read changes nothing. */
export async function openRunFile(file: File): Promise<void> {
  if (hasExtension(file, SPREAD_FILE_EXTENSION)) return (await import('./spread/kept.ts')).openSpreadFile(file);
  const run = await runFiles.read(file, file.name);
  const entry: Entry = { id: newId(), createdAt: Date.now(), source: 'file', run };
  notify(null);
  visitRun('file', entry);
  await keep(entry);
}

/** Opens whatever was dropped: a model, a request, saved runs, evaluations, or databases with a task set or predictions. */
export async function openFiles(files: File[]): Promise<void> {
  if (files.some(({ name }) => MODEL_FILE.test(name))) {
    await loadModel(files);
    return;
  }
  const runs = files.filter(
    (file) => hasExtension(file, RUN_FILE_EXTENSION) || hasExtension(file, SPREAD_FILE_EXTENSION),
  );
  const isForData = ['batch', 'evaluate'].includes(useWorkspace.getState().view);
  if (files.length === 1 && runs.length === 0 && !isForData && (await isRequestFile(files[0]!))) {
    announce(await importFile(files[0]!));
    return;
  }
  const others = files.filter((file) => !runs.includes(file));
  if (others.length > 0) await openDataFiles(others);
  for (const file of runs) await openRunFile(file);
}

async function openDataFiles(files: File[]): Promise<void> {
  const { isEvaluationFile, openEvaluationFile, openForEvaluation } = await import('./evaluation/files.ts');
  const others = files.filter((file) => !isEvaluationFile(file));
  if (others.length > 0 && !(await openForEvaluation(others))) {
    await (await import('./sql/index.ts')).openDroppedFiles(others);
  }
  for (const file of files.filter(isEvaluationFile)) await openEvaluationFile(file);
}
