import * as z from 'zod/mini';
import { list } from '../common/schemas.ts';
import type { RunRequest } from '../decoding/trace.ts';
import * as trace from '../decoding/trace-schema.ts';
import { resolveSettings } from '../tasks/settings.ts';
import { conversationFor } from '../tasks/text/conversation.ts';
import { parseVersioned, readBy, storedSettings, taskSchema } from './schemas.ts';
import { MOST_SEEDS } from './seeds.ts';

const FORMAT = 1;
const KIND = 'decodescope-spread';
const LARGEST_HEADER = 30e6;
const MOST_COLUMNS = 4;
const MOST_TOKENS = 2 ** 16;

const count = z.int().check(z.gte(0));

const sampleSchema = z.object({
  seed: count,
  /** The tokens of the run's answer, and the text of each. */
  ids: list(count, MOST_TOKENS),
  labels: list(z.string(), MOST_TOKENS),
  /** `unfinished` is still running, or was stopped. */
  mark: z.literal(['right', 'fits', 'fails', 'parses', 'invalid', 'unchecked', 'unfinished']),
  output: z.string(),
  loops: z.boolean(),
  /** For a query that ran. Results that a vote counts as the same have the same `id`. `isGold` needs a gold query. */
  result: z.exactOptional(z.object({ id: count, summary: z.string(), isGold: z.exactOptional(z.boolean()) })),
});

/** One seed's answer, in brief. */
export interface Sample extends z.output<typeof sampleSchema> {
  /** The whole run, as a run file. It has none until it has ended. */
  file?: Blob;
}

/** One setting's answers, by rising seed. The request has the first seed. */
export interface SpreadColumn {
  request: RunRequest;
  /** For SQL: the query that results were held against, if there was one. */
  gold?: string;
  samples: Sample[];
}

/** One prompt, run over many seeds under each of a few settings. */
export interface Spread {
  model: string;
  /** How many seeds each column was to run. After a stop it has fewer samples. */
  seeds: number;
  columns: SpreadColumn[];
}

const columnSchema = z.object({
  request: readBy(
    z.object({ task: taskSchema, ...trace.request.shape, settings: storedSettings(resolveSettings) }),
    (request) => ({ ...request, ...conversationFor(request.task, request) }),
  ),
  gold: z.exactOptional(z.string()),
  samples: list(z.extend(sampleSchema, { bytes: count }), MOST_SEEDS),
});

const headerSchema = z.object({
  kind: z.literal(KIND),
  model: z.string(),
  seeds: z.int().check(z.gte(2), z.lte(MOST_SEEDS)),
  columns: list(columnSchema, MOST_COLUMNS, 1),
});

/** A line of JSON, and then the run files end to end, as docs/run-files.md describes. Samples with no file are left out. */
export function writeSpreadFile({ model, seeds, columns }: Spread): Blob {
  const files: Blob[] = [];
  const described = columns.map(({ samples, ...column }) => ({
    ...column,
    samples: samples.flatMap(({ file, ...sample }) => {
      if (!file) return [];
      files.push(file);
      return { ...sample, bytes: file.size };
    }),
  }));
  return new Blob([JSON.stringify({ kind: KIND, format: FORMAT, model, seeds, columns: described }), '\n', ...files]);
}

/** Reads and checks the first line. Each run is checked when it is opened. Errors begin with `name`. */
export async function readSpreadFile(file: Blob, name: string): Promise<Spread> {
  const length = await firstLineLength(file, name);
  const { model, seeds, columns } = parseVersioned(name, await file.slice(0, length).text(), FORMAT, headerSchema);
  let end = length + 1;
  const withFiles = columns.map(({ samples, ...column }) => ({
    ...column,
    samples: samples.map(({ bytes, ...sample }) => {
      end += bytes;
      return { ...sample, file: file.slice(end - bytes, end) };
    }),
  }));
  const spread = { model, seeds, columns: withFiles };
  const fault = end === file.size ? contradictionIn(spread) : 'it is cut short, or longer than its runs';
  if (fault) throw new Error(`${name} is damaged: ${fault}.`);
  return spread;
}

async function firstLineLength(file: Blob, name: string): Promise<number> {
  const slice = 2 ** 20;
  for (let from = 0; from < Math.min(file.size, LARGEST_HEADER); from += slice) {
    const at = new Uint8Array(await file.slice(from, from + slice).arrayBuffer()).indexOf(0x0a);
    if (at >= 0) return from + at;
  }
  throw new Error(
    file.size > LARGEST_HEADER
      ? `${name} is too large: the first line of a spread file may be at most ${LARGEST_HEADER / 1e6} MB.`
      : `${name} is damaged: it is cut short, or is not a spread file.`,
  );
}

function contradictionIn({ seeds, columns }: Spread): string | undefined {
  for (const { request, samples } of columns) {
    if (request.task !== columns[0]!.request.task) return 'its columns are for different tasks';
    const first = request.settings.seed;
    for (const [at, { seed, ids, labels }] of samples.entries()) {
      if (seed <= (samples[at - 1]?.seed ?? first - 1) || seed >= first + seeds) return `seed ${seed} is out of place`;
      if (ids.length !== labels.length) return `the tokens of seed ${seed} do not match their labels`;
    }
  }
  return undefined;
}
