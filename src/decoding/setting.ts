import * as z from 'zod/mini';

/** What a setting accepts: as a schema, in words, and as a kind of input. */
export interface Range<Value> {
  schema: z.ZodMiniType<Value>;
  /** "a number from -2 to 2". */
  words: string;
  input: 'number' | 'switch' | 'choice' | 'ids' | 'tokens' | 'strings' | 'biases' | 'order';
  choices?: string[];
}

/** All that is known of one setting. `Own` is the group of settings that it is declared with. */
export interface Setting<Value = unknown, Own = unknown> {
  label: string;
  help: string;
  /** The title of the part of the settings panel that holds its control. Those of the pipeline have none. */
  section?: string;
  /** The range of token ids depends on the size of the vocabulary, if that is known. */
  range: Range<Value> | ((vocabSize?: number) => Range<Value>);
  /** What it accepts under any engine but `clover`, if that is more. */
  otherEnginesRange?: Range<Value>;
  /** Its value in the `reference` preset, and so in any file or link that leaves it out. It must never change. */
  default: Value;
  /** Its value in the other presets, where that differs. */
  presets?: { recommended?: Value; greedy?: Value };
  /** The span of its slider. The field beside it takes any value in range. */
  slider?: [min: number, max: number, step: number];
  /** Values worth a sweep, for a number that has no slider. */
  sweep?: number[];
  /** The value that means "off", from which the slider fills. */
  neutral?: number;
  /** Whether the task or the other settings leave it with nothing to do. */
  isIdle?(settings: Own, usage: Usage): boolean;
  /** A fault between this setting and those that are checked before it. */
  conflict?(settings: Own): { setting: string; message: string } | undefined;
}

/** A description for each of a group of settings. */
export type SettingGroup<Own> = { [Name in keyof Own]: Setting<Own[Name], Own> };

/** The values of all the groups that a union holds. */
export type AllOf<Groups> = (Groups extends unknown ? (group: Groups) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** What a run with the present task and settings can do. */
export interface Usage {
  task: string;
  byBlock: boolean;
  /** The first attempt is a beam search. */
  byBeams: boolean;
  /** The seed bears on some attempt. */
  mayDraw: boolean;
  /** Some attempt samples, or the engine applies the samplers when greedy too. */
  mayFilter: boolean;
  /** The same of an attempt that is not a retry, which has a top-p of its own. */
  mayFilterBeforeRetry: boolean;
  /** An attempt may start inside a failed one. */
  mayBacktrack: boolean;
  canFail: boolean;
  runsTests: boolean;
  canVote: boolean;
}

export const numberIn = <Value>(schema: z.ZodMiniType<Value>, words: string): Range<Value> => ({
  schema,
  words,
  input: 'number',
});

export const between = (min: number, max: number): Range<number> =>
  numberIn(z.number().check(z.gte(min), z.lte(max)), `a number from ${min} to ${max}`);

export const wholeFrom = (min: number): Range<number> =>
  numberIn(z.int().check(z.gte(min)), `a whole number from ${min} up`);

export const wholeBetween = (min: number, max: number): Range<number> =>
  numberIn(z.int().check(z.gte(min), z.lte(max)), `a whole number from ${min} to ${max}`);

export const tokenId = (vocabSize?: number): Range<number> =>
  vocabSize === undefined ? wholeFrom(0) : wholeBetween(0, vocabSize - 1);

export const oneOf = <const Value extends string>(...choices: Value[]): Range<Value> => ({
  schema: z.literal(choices),
  words: choices.map((choice) => `"${choice}"`).join(' or '),
  input: 'choice',
  choices,
});

export const ANY_FLOAT32: Range<number> = numberIn(z.float32(), 'a finite number');

export const FLAG: Range<boolean> = { schema: z.boolean(), words: 'true or false', input: 'switch' };

/** The range and the slider of any temperature. */
export const TEMPERATURE: Pick<Setting<number>, 'range' | 'slider'> = {
  range: numberIn(z.number(), 'a finite number (0 or less is greedy)'),
  slider: [0, 2, 0.05],
};

/** The range and the slider of a share or a probability. */
export const SHARE: Pick<Setting<number>, 'range' | 'slider'> = { range: between(0, 1), slider: [0, 1, 0.01] };
