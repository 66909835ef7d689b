import { messageOf } from '../wording.ts';
import { describeColumns, findColumns, lineFrom, missingColumn } from './columns.ts';
import { type Batch, type BatchLine, unreadable } from './line.ts';

type Fields = Record<string, unknown>;

interface Item {
  line: number;
  value: unknown;
}

/** Reads JSON Lines, a JSON list of objects, or an object that holds one such list. */
export function readJson(text: string): Omit<Batch, 'name'> {
  const whole = parsed(text);
  const inLines = whole instanceof SyntaxError;
  const items = inLines ? itemsByLine(text) : listIn(whole).map((value, index) => ({ line: index + 1, value }));

  const records = items.map(({ value }) => value).filter(isRecord);
  const usable = records.find((record) => !missingColumn(findColumns(Object.keys(record))));
  if (usable) {
    const columns = describeColumns(findColumns(Object.keys(usable)));
    return { layout: `${inLines ? 'JSON Lines' : 'JSON'}: ${columns}`, lines: items.map(lineOf) };
  }
  if (!records[0]) throw new Error(inLines ? `is not valid JSON: ${messageOf(whole)}.` : 'holds no list of objects.');
  const keys = Object.keys(records[0]);
  throw new Error(`has no key for the ${missingColumn(findColumns(keys))}. It has: ${keys.slice(0, 12).join(', ')}.`);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    return error;
  }
}

function itemsByLine(text: string): Item[] {
  const lines = text.split('\n');
  // The lines of a list that is cut short or broken would give a batch with most of its items missing.
  if (/^\s*\[\s*\{/.test(text)) return [];
  const belowTitle = lines.findIndex((line) => /[{}]/.test(line));
  return lines.flatMap((line, index) =>
    index >= belowTitle && line.trim() ? [{ line: index + 1, value: parsed(line.trim().replace(/,$/, '')) }] : [],
  );
}

function listIn(whole: unknown): unknown[] {
  if (Array.isArray(whole)) return whole;
  if (!isRecord(whole) || !missingColumn(findColumns(Object.keys(whole)))) return [whole];
  const lists = Object.values(whole).filter((value) => Array.isArray(value) && value.some(isRecord));
  return lists.length === 1 ? (lists[0] as unknown[]) : [whole];
}

function isRecord(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Error);
}

function lineOf({ line, value }: Item): BatchLine {
  if (!isRecord(value))
    return unreadable(line, value instanceof Error ? 'it is not valid JSON' : 'it is not an object');
  return lineFrom(line, findColumns(Object.keys(value)), (name) => value[name]);
}
