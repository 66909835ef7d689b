import { wrap } from 'comlink';
import type { RunFileCodec } from './run-file.worker.ts';

export const RUN_FILE_EXTENSION = '.decodescope';

/** Reads and writes run files, in a worker. */
export const runFiles = wrap<RunFileCodec>(
  new Worker(new URL('./run-file.worker.ts', import.meta.url), { type: 'module' }),
);
