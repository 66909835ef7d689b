import { hasDatabaseMagic } from './header.ts';
import { hasWalMagic } from './wal.ts';

/** A database, with its -wal file if that came too. */
export interface DatabaseFiles {
  file: File;
  wal?: File;
}

export interface SortedFiles {
  /** Includes files that are nothing else, so that opening them says what is wrong. */
  databases: DatabaseFiles[];
  /** -wal files that came without their database. */
  wals: File[];
  /** Rollback journals that hold an unfinished transaction. */
  journals: File[];
  batches: File[];
}

const BATCH_NAME = /\.(?:jsonl?|ndjson|[ct]sv|txt|sql)$/i;
/** In a folder, a .sql file is far more often a dump than a list of queries. */
const BATCH_NAME_IN_FOLDER = /\.(?:jsonl?|ndjson|[ct]sv)$|(?:gold|pred)[^/]*\.(?:txt|sql)$/i;
const DATABASE_NAME = /\.(?:db3?|sqlite3?)$/i;

/** Sorts files by their first bytes, and failing that their names. The other contents of a folder are passed over. */
export async function sortFiles(files: File[], pathOf: (file: File) => string): Promise<SortedFiles> {
  const kinds = await Promise.all(
    files.map((file) => kindOf(file, pathOf(file).includes('/')).catch(() => 'database')),
  );
  const ofKind = (kind: string): File[] => files.filter((_, index) => kinds[index] === kind);
  const wals = new Map(ofKind('wal').map((wal) => [pathOf(wal), wal]));
  const databases = ofKind('database').map((file) => {
    const wal = wals.get(`${pathOf(file)}-wal`);
    wals.delete(`${pathOf(file)}-wal`);
    return wal ? { file, wal } : { file };
  });
  return { databases, wals: [...wals.values()], journals: ofKind('journal'), batches: ofKind('batch') };
}

async function kindOf(file: File, inFolder: boolean): Promise<'database' | 'wal' | 'journal' | 'batch' | 'other'> {
  if (await hasDatabaseMagic(file)) return 'database';
  if (file.name.endsWith('-wal') || (await hasWalMagic(file))) return 'wal';
  if (file.name.endsWith('-shm')) return 'other';
  // A journal whose transaction has ended is empty, or has its header zeroed.
  if (file.name.endsWith('-journal')) return /^\0?$/.test(await file.slice(0, 1).text()) ? 'other' : 'journal';
  if ((inFolder ? BATCH_NAME_IN_FOLDER : BATCH_NAME).test(file.name)) return 'batch';
  return inFolder && (file.name.startsWith('.') || !DATABASE_NAME.test(file.name)) ? 'other' : 'database';
}
