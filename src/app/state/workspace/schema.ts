import * as z from 'zod/mini';
import type { Settings } from '../../../decoding/settings.ts';
import { taskSchema } from '../../../formats/schemas.ts';
import { MOST_SEEDS } from '../../../formats/seeds.ts';
import { PRESETS, type PresetName } from '../../../tasks/presets.ts';
import { portableSettings } from '../../../tasks/settings.ts';
import { CONSTRAINT_KINDS } from '../../../tasks/text/constraint/constraint.ts';
import { ROLES } from '../../../tasks/text/conversation.ts';
import { type Changes, type Draft, FIRST_DRAFT, type Field, ONE_ATTEMPT, TINTS } from './draft.ts';
import { TEXT_FORMS } from './turns.ts';
import { FIRST_WORKSPACE, SIDES, SOURCE_NAMES, VIEWS, type Visit, type Workspace } from './workspace.ts';

/** Told of each stored setting that this release cannot use, in a sentence. */
type OnFault = (fault: string) => void;

const record = z.record(z.string(), z.unknown());
const id = z.nullable(z.string());
const query = z.object({ sql: z.string(), question: z.string() });
const text = z.exactOptional(z.string());
const turn = z.object({ role: z.literal(ROLES), content: z.string(), tool_call_id: text, name: text, calls: text });
const constraintKind = z.literal(CONSTRAINT_KINDS);

const FIELDS = {
  pythonPrompt: z.string(),
  sqlPrompt: z.string(),
  textPrompt: z.string(),
  textForm: z.literal(TEXT_FORMS),
  turns: z.array(turn).check(z.minLength(1)),
  tools: z.nullable(z.string()),
  suffix: z.string(),
  constraint: z.nullable(z.object({ kind: constraintKind, texts: z.record(z.string(), z.string()) })),
  language: z.string(),
  tests: z.string(),
  database: id,
  message: z.nullable(z.object({ database: z.string(), question: z.string(), message: z.string() })),
  pred: query,
  gold: query,
  preset: z.literal(Object.keys(PRESETS) as PresetName[]),
  settings: record,
  variants: z.array(record).check(z.minLength(1)),
  variant: z.int().check(z.gte(0)),
  compared: z.array(id),
  seeds: z.int().check(z.gte(1), z.lte(MOST_SEEDS)),
  spread: z.nullable(z.object({ id: z.string(), columns: z.array(z.int()) })),
  tint: z.literal(TINTS),
  pythonRun: id,
  sqlRun: id,
  textRun: id,
} satisfies Record<Field, z.ZodMiniType>;

const fields = z.catch(z.array(z.literal(Object.keys(FIELDS) as Field[])), []);

export const placeSchema = z.object({ view: z.catch(z.literal(VIEWS), 'run'), task: z.catch(taskSchema, 'python') });

export const asRecord = (stored: unknown): Record<string, unknown> => z.catch(record, {}).parse(stored);

/** The stored fields that are sound. A setting that is missing or unusable takes the preset's value. */
export function readChanges(stored: unknown, onFault: OnFault = () => {}): Changes {
  const sound = Object.entries(FIELDS).flatMap(([field, schema]) => {
    const { success, data } = schema.safeParse(asRecord(stored)[field]);
    return success ? [[field, data]] : [];
  });
  const changes: Changes = Object.fromEntries(sound);
  const base = PRESETS[changes.preset ?? 'recommended'];
  // The engine comes first, since the ranges of others depend on it.
  const read = (start: Settings, { engine, ...others }: Settings): Settings =>
    Object.entries({ engine, ...others }).reduce((kept, [name, value]) => {
      try {
        return portableSettings(kept, { [name]: value });
      } catch (error) {
        onFault((error as Error).message);
        return kept;
      }
    }, start);
  if (changes.settings) changes.settings = read(base, changes.settings);
  if (changes.variants) changes.variants = changes.variants.map((each) => read({ ...base, ...ONE_ATTEMPT }, each));
  return changes;
}

function readDraft(stored: unknown, onFault?: OnFault): Draft {
  const draft = { ...FIRST_DRAFT, ...readChanges(stored, onFault), edited: fields.parse(asRecord(stored).edited) };
  return { ...draft, variant: Math.min(draft.variant, draft.variants.length - 1) };
}

export function readVisit(stored: unknown): Visit | null {
  const { data } = z
    .extend(placeSchema, { id: z.string(), source: z.literal(Object.keys(SOURCE_NAMES) as Visit['source'][]), fields })
    .safeParse(stored);
  if (!data) return null;
  const parent = readVisit(asRecord(stored).parent);
  return { ...data, draft: readDraft(asRecord(stored).draft), ...(parent && { parent }) };
}

/** Each part falls back on its own, so that one bad value loses nothing else. */
export function readWorkspace(stored: unknown, onFault?: OnFault): Workspace {
  const { side, own, visit, ...place } = asRecord(stored);
  return {
    ...placeSchema.parse(place),
    side: z.catch(z.literal(SIDES), FIRST_WORKSPACE.side).parse(side),
    own: readDraft(own, onFault),
    visit: readVisit(visit),
  };
}
