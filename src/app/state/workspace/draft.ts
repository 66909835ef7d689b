import { differingSettings } from '../../../decoding/differences.ts';
import type { Settings } from '../../../decoding/settings.ts';
import type { TaskName } from '../../../decoding/trace.ts';
import type { Shared } from '../../../formats/link.ts';
import { PRESETS, type PresetName } from '../../../tasks/presets.ts';
import { EXAMPLES } from '../examples.ts';
import { conversationIn, fieldsForConversation, ONE_MESSAGE, type TextFields } from './turns.ts';

/** A comparison makes one attempt, so that no retry, rewind or vote can hide what a setting did. */
export const ONE_ATTEMPT = { max_retries: 1, votes: 1 } satisfies Partial<Settings>;

export const TINTS = ['confidence', 'entropy', 'penalty', 'none'] as const;
export type Tint = (typeof TINTS)[number];

/** A query, and the question that it was written for. That is empty if there was none yet. */
export interface Query {
  sql: string;
  question: string;
}

/** The SQL message as the user rewrote it, and the question that it then held. */
export interface MessageEdit {
  database: string;
  question: string;
  message: string;
}

/** All that the controls and editors hold, and the runs that they gave. Each field can be replaced and restored alone. */
export interface Draft
  extends TextFields,
    Record<`${TaskName}Prompt`, string>,
    Record<`${TaskName}Run`, string | null> {
  /** Empty for Python. */
  language: string;
  /** Asserts and examples for the Python prompt. */
  tests: string;
  /** The name of the database that questions and the editors use, whether or not it is open. */
  database: string | null;
  message: MessageEdit | null;
  pred: Query;
  gold: Query;
  /** The preset that resets go back to. */
  preset: PresetName;
  /** A close token of null stands for the model's own. */
  settings: Settings;
  /** The columns of the Compare view, the one that the controls edit there, and the id of each one's run. */
  variants: Settings[];
  variant: number;
  compared: (string | null)[];
  /** Above 1, Compare runs each column over this many seeds, and shows `spread` in place of `compared`. */
  seeds: number;
  /** The id of a spread, and which of its columns each of Compare's shows. */
  spread: { id: string; columns: number[] } | null;
  tint: Tint;
  /** The fields that hold something which the user typed or tuned. */
  edited: Field[];
}

export type Field = Exclude<keyof Draft, 'edited'>;
export type Changes = Partial<Pick<Draft, Field>>;

export const NO_QUERY: Query = { sql: '', question: '' };

const FIRST_VARIANT: Settings = { ...PRESETS.recommended, ...ONE_ATTEMPT };

export const FIRST_DRAFT: Draft = {
  pythonPrompt: EXAMPLES.python[0]!.prompt,
  sqlPrompt: '',
  textPrompt: EXAMPLES.text[0]!.prompt,
  ...ONE_MESSAGE,
  suffix: '',
  constraint: null,
  language: '',
  tests: '',
  database: null,
  message: null,
  pred: NO_QUERY,
  gold: NO_QUERY,
  preset: 'recommended',
  settings: PRESETS.recommended,
  variants: [FIRST_VARIANT, { ...FIRST_VARIANT, presence_penalty: 0.9, repetition_penalty: 1.05 }],
  variant: 1,
  compared: [],
  seeds: 1,
  spread: null,
  tint: 'confidence',
  pythonRun: null,
  sqlRun: null,
  textRun: null,
  edited: [],
};

export const fieldsOf = (changes: Changes): Field[] => Object.keys(changes) as Field[];

export function pick(draft: Changes, fields: Field[]): Changes {
  return Object.fromEntries(fields.map((field) => [field, draft[field]]));
}

/** The fields to which `changes` give another value than `draft` has. */
export function changedFields(draft: Changes, changes: Changes): Field[] {
  return fieldsOf(changes).filter((field) => JSON.stringify(draft[field]) !== JSON.stringify(changes[field]));
}

/** The text in a field that is typed. Undefined for any other. */
export function textIn(changes: Changes, field: Field): string | undefined {
  if (field === 'pred' || field === 'gold') return changes[field]?.sql;
  if (field === 'message') return changes.message?.message ?? '';
  if (field === 'turns')
    return changes.turns
      ?.flatMap(({ content, calls }) => [content, calls])
      .filter(Boolean)
      .join('\n');
  if (field === 'tools') return changes.tools ?? '';
  if (field === 'constraint') return Object.values(changes.constraint?.texts ?? {}).join('\n');
  return /Prompt|tests|language|suffix/.test(field) ? (changes[field] as string) : undefined;
}

/** The fields that describe a request. */
export function changesFor(request: Shared): Changes {
  const { task, prompt, language = '', tests = '', settings } = request;
  const distance = (preset: PresetName): number => differingSettings(PRESETS[preset], settings).length;
  const [preset] = (Object.keys(PRESETS) as PresetName[]).sort((a, b) => distance(a) - distance(b));
  const asked = task === 'text' ? fieldsForConversation(request) : { [`${task}Prompt`]: prompt };
  return { ...asked, ...(task === 'python' && { language, tests }), preset: preset!, settings };
}

/** The request that a draft describes for a task. Tools and calls that cannot be read are left out. */
export function requestOf(draft: Draft, task: TaskName, settings = draft.settings): Shared {
  if (task === 'text') return { task, ...conversationIn(draft), settings };
  const language = task === 'python' && draft.language.trim();
  const tests = task === 'python' && draft.tests.trim() !== '' && draft.tests;
  return { task, prompt: draft[`${task}Prompt`], settings, ...(language && { language }), ...(tests && { tests }) };
}
