import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The folder of public data sets. Tests that need it are skipped when it is unset. */
export const SHARED = process.env.DECODESCOPE_SHARED;

export const readJsonLines = (path) =>
  readFileSync(path, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** The cases of one file of reference vectors. */
export const vectors = (name) => readJsonLines(join(import.meta.dirname, 'vectors', `${name}.jsonl`));

/** The lines of a file in the shared folder, or none when that is unset. */
export const sharedLines = (path) => (SHARED ? readJsonLines(join(SHARED, path)) : []);
