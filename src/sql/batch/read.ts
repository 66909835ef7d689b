import { MAX_BATCH_BYTES } from '../limits.ts';
import { sizeText } from '../wording.ts';
import { readJson } from './json.ts';
import type { Batch } from './line.ts';
import { type Half, readHalf } from './spider.ts';
import { readTable } from './table.ts';

/** Reads a file of predictions, or one of Spider's pair. Throws an error worded to follow the file's name. */
export async function readBatch(file: File): Promise<Batch | Half> {
  if (file.size > MAX_BATCH_BYTES) {
    throw new Error(`is too large: it has ${sizeText(file.size)}, and a batch may have ${sizeText(MAX_BATCH_BYTES)}.`);
  }
  const text = unfenced(decoded(await file.arrayBuffer()).replace(/\r\n?/g, '\n'));
  if (!text.trim()) throw new Error('is empty.');

  const isJson = /^\s*(?:\[\s*)?\{\s*"/.test(text) || /\.(?:jsonl?|ndjson)$/i.test(file.name);
  const batch = isJson ? readJson(text) : readTable(text);
  if (batch?.lines.length === 0) throw new Error('has a header but no lines.');
  if (batch) return { name: file.name, ...batch };

  const half = /\.csv$/i.test(file.name) ? undefined : readHalf(file.name, text);
  if (half) return half;
  throw new Error(
    'has no header that names its columns, such as "pred,db_id,gold", and is not one of Spider’s text files.',
  );
}

/** Text that was copied from a chat may be inside a code fence. Blanking that keeps the lines' numbers. */
function unfenced(text: string): string {
  return /^```\w*\n/.test(text) ? text.trimEnd().replace(/^```\w*|\n```$/g, '') : text;
}

function decoded(bytes: ArrayBuffer): string {
  try {
    // Replacing bad bytes would change the strings in a query, and so its score.
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, "CSV UTF-8").');
  }
}
