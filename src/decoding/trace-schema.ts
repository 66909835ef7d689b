// The shape of a trace, stated once. `trace.ts` takes its types from here, and only the reader of run files loads this.
import * as z from 'zod/mini';
import { list, numberOrInfinite, packed } from '../common/schemas.ts';
import { stageNamed } from './stages/list.ts';
import { VETO_KINDS } from './stages/stage.ts';

/** More than any model's context or vocabulary that a browser can hold. */
const MOST_STEPS = 2 ** 16;
/** More than any settings allow. */
export const MOST_ATTEMPTS = 1024;
const MOST_TESTS = 2 ** 16;
const LARGEST_VOCABULARY = 2 ** 21;

const optional = z.exactOptional;
const count = z.int().check(z.gte(0));
const attemptNumber = z.int().check(z.gte(1), z.lte(MOST_ATTEMPTS));
const tokenId = z.int().check(z.gte(0), z.lt(LARGEST_VOCABULARY));
const tokenText = z.string().check(z.maxLength(4096));
/** Far more than any context holds. The page shows these texts in its fields. */
const typedText = z.string().check(z.maxLength(2 ** 21));
const stageName = z.string().check(z.refine((name) => stageNamed(name), 'expected the name of a stage'));
const logit = numberOrInfinite;

export const rung = z.literal([1, 2, 3, 'vote']);

export const span = z.object({ from: count, to: count });

export const branch = z.object({
  /** From 1. Earlier attempts are not run again. */
  attempt: attemptNumber,
  /** That attempt's `rung`. */
  rung: optional(rung),
  tokenIds: list(tokenId, MOST_STEPS),
  /** Typed text to follow `tokenIds`. */
  text: optional(z.string()),
  /** The user chose the last of `tokenIds`. Like typed text, it is then in every attempt of the run. */
  forced: optional(z.boolean()),
  /** The indexes of those of `tokenIds` that a beam search chose over the leader, so that they are not put down to the user. */
  beamChosen: optional(list(count, MOST_STEPS)),
});

const json = z.record(z.string(), z.unknown());

/** A tool's description, which the chat template prints as it is. */
export const chatTool = json;

export const toolCall = z.object({
  id: optional(z.string()),
  type: z.literal('function'),
  /** `arguments` is an object, as templates want it. OpenAI's API wants it as a JSON string. */
  function: z.object({ name: z.string(), arguments: json }),
});

export const chatMessage = z.object({
  role: z.literal(['system', 'user', 'assistant', 'tool']),
  content: typedText,
  tool_calls: optional(z.array(toolCall)),
  tool_call_id: optional(z.string()),
  name: optional(z.string()),
});

/** What a text must be. It has exactly one of these. */
export const constraint = z.object({
  json_schema: optional(z.union([json, z.boolean()])),
  /** Matches the whole answer. */
  regex: optional(z.string()),
  /** In GBNF, from the rule `root`. */
  grammar: optional(z.string()),
  choices: optional(z.array(z.string())),
});

/** A request without its task and its settings, which only the list of tasks can check. Decoding reads just `branch`. */
export const request = z.object({
  /** What the user typed. With `messages` it is the last user message, and serves only as a title. */
  prompt: typedText,
  /** For text: a conversation. A last message from the assistant is continued. */
  messages: optional(z.array(chatMessage)),
  /** Only with `messages`. */
  tools: optional(z.array(chatTool)),
  /** For text: `prompt` goes through no template, and control tokens in it are real. */
  raw: optional(z.boolean()),
  /** For text: the model writes what lies between `prompt` and this. */
  suffix: optional(typedText),
  /** For text. The setting `enforce_constraint` says whether it masks tokens, or is only checked. */
  constraint: optional(constraint),
  /** For code: asks for another language than the task's own, without its checks. */
  language: optional(typedText),
  /** For code: asserts or `>>>` examples that the answer should pass. The model does not see them. */
  tests: optional(typedText),
  /** For a query: the name of an open database. */
  database: optional(z.string()),
  /** Tells that database from other files of its name. */
  databaseDigest: optional(z.string()),
  /** For a query: the exact message for the model, with the schema and the question. */
  message: optional(z.string()),
  branch: optional(branch),
});

export const diffusion = z.object({
  /** `clover` reads committed text causally, and can also decode token by token. `bd3lm` reads everything in blocks. */
  family: z.literal(['clover', 'bd3lm']),
  maskId: tokenId,
});

export const model = z.object({
  name: z.string(),
  backend: z.string(),
  weights: z.string(),
  vocabSize: z.int().check(z.gte(1), z.lte(LARGEST_VOCABULARY)),
  contextLength: count,
  /** Ids that end an answer. */
  eosIds: list(tokenId, 256),
  padId: z.nullable(tokenId),
  /** The token that closes its thinking, if it has one. */
  thinkEndId: optional(tokenId),
  /** Present if it can decode by blocks. */
  diffusion: optional(diffusion),
});

export const storedRow = z.object({
  /** The leaders, and every token that a penalty could reach, in rising order of id. */
  ids: packed<Uint32Array>(Uint32Array),
  logits: packed<Float32Array>(Float32Array),
  /** No token outside `ids` has a higher logit. */
  floor: logit,
  /** The other tokens, binned by distance below `floor`: each bin's count, then its mean logit. */
  tail: packed<Float32Array>(Float32Array),
  /** Those of `ids` that an enforced constraint ruled out. `floor` and `tail` then tell only of tokens that it allowed. */
  masked: optional(packed<Uint32Array>(Uint32Array)),
});

export const candidate = z.object({
  id: tokenId,
  rawLogit: logit,
  /** What each stage that moved it added, by name and in order. With `rawLogit` they sum to `logit`. */
  terms: z.record(stageName, logit),
  logit,
  /** The model's own probability. */
  rawProbability: z.number(),
  /** Its chance in the draw. When greedy, its probability after the penalties. */
  probability: z.number(),
  /** The first stage that removed it. */
  removedBy: z.nullable(stageName),
  /** Why guidance or a rewind ruled it out, if one did. A veto acts when greedy too, and leaves it no chance. */
  veto: optional(z.string()),
  /** Present with `veto`. */
  vetoKind: optional(z.literal(VETO_KINDS)),
  /** Why other stages moved or removed it, by name, for those that say. */
  reasons: optional(z.record(stageName, z.string())),
  /** The earlier tokens that a reason says it would repeat, by stage, as positions in prompt and answer end to end. */
  repeats: optional(z.record(stageName, span)),
});

export const choice = z.object({
  id: tokenId,
  /** The token's probability after the penalties, at temperature 1 and before any filter. */
  confidence: z.number(),
  /** Of that same distribution, in bits. */
  entropy: z.number(),
  /** The number in [0, 1) that chose among the survivors, laid out most likely first. Null when greedy. */
  draw: z.nullable(z.number()),
  /** Why this is not the model's own first choice. Null if it is. `veto` stands for any mask. */
  changedBy: z.nullable(z.literal(['penalty', 'sampling', 'veto', 'user', 'beam'])),
  /** When the user changed it: the token that the settings would have picked. When a beam search did: the leader. */
  insteadOf: optional(tokenId),
  /** The leaders before and after the penalties, and the chosen token. Highest final logit first. */
  candidates: list(candidate, 256),
});

export const cell = z.extend(choice, { filled: z.boolean() });

export const preview = z.object({
  /** The index of the step that the block's first slot becomes. Slots past the attempt's last step were dropped. */
  start: count,
  /** Counted as a step's `pass` is. */
  pass: count,
  elapsedMs: z.number(),
  /** For each slot, its best guess in this pass. Null if it was filled before. */
  cells: list(z.nullable(cell), 64),
  /** No slot was above the threshold, so the single most confident one was filled. */
  fallback: z.boolean(),
});

/** A live beam with one more token. */
export const beamCandidate = z.object({
  /** That beam's place among the candidates of the round before. It is 0 in the first round. */
  parent: count,
  id: tokenId,
  /** The token's log-probability, after the penalties. */
  logProb: logit,
  /** The sum of those since the search began. */
  score: logit,
  fate: z.literal(['kept', 'pruned', 'finished']),
  /** The stop rule that ends it here. It is still pruned unless it is among the first `num_beams`. */
  stopReason: optional(z.string()),
  /** If finished: `score` over its length to the power of `length_penalty`. The highest wins. */
  finalScore: optional(logit),
});

export const beamRound = z.object({
  /** The index of the step that its tokens are for. */
  index: count,
  elapsedMs: z.number(),
  /** Highest `score` first. */
  candidates: list(beamCandidate, MOST_STEPS, 1),
});

export const stopState = z.object({
  /** One of the loop's rules, or of the task's. */
  rule: z.string(),
  /** `near` means about to fire, such as a stop string that is partly matched. */
  status: z.literal(['waiting', 'near', 'fired']),
  /** A few words for people: "8 tokens to the next check". */
  detail: z.string(),
  /** From 0 to 1, for rules that count towards something. */
  progress: optional(z.number()),
});

export const outlineNode = z.object({
  /** The construct, in a word: "def", "if", "return", "docstring". */
  kind: z.string(),
  /** A name or the start of its first line. */
  label: z.string(),
  /** Its offset in the attempt's text. */
  from: count,
  /** 0 at the top level. The outline is a flat list in reading order. */
  depth: count,
});

/** What a constraint made of one row of logits. If it is only checked, no token was masked, and more spellings fit. */
export const pressure = z.object({
  /** The share of the model's own probability that lay on tokens outside the constraint. */
  removed: z.number(),
  /** How many tokens it allowed. */
  allowed: count,
  /** The likeliest of them. */
  likeliest: list(tokenId, 16),
  /** The model's own first choice, if that was not among them. */
  wanted: optional(tokenId),
  /** The text that it left no choice about, if any. */
  forced: optional(tokenText),
  /** For a JSON schema: the value that was being written, as in `$.people[0].age`. */
  place: optional(z.string()),
  /** This step's token was not allowed. Later steps have no pressure. */
  left: optional(z.literal(true)),
});

export const step = z.extend(choice, {
  /** The whole characters that this token completes. Empty for a stop token, and for the first part of a character. */
  text: tokenText,
  /** With thinking on: its characters that come before the answer, up to and with the opening fence. Not in `text`. */
  thought: optional(tokenText),
  /** The attempt's model pass that gave this token, from 1. It is 0 if the row was remembered from before. */
  pass: count,
  /** Since the run began, without pauses. */
  elapsedMs: z.number(),
  stops: list(stopState, 16),
  row: storedRow,
  /** With a constraint, outside the thinking and block mode. */
  pressure: optional(pressure),
  /** Present only when the outline changed at this token. */
  outline: optional(list(outlineNode, MOST_STEPS)),
  /** Where the live parser sees errors. Present only when they changed at this token. */
  faults: optional(list(span, MOST_STEPS)),
});

export const testResult = z.object({
  /** The assert or example, as code. */
  source: z.string(),
  /**
   * `failed` gave a wrong value, `error` raised or hit the memory or output limit, `skipped` followed a timeout. Two say
   * nothing about the answer: `unchecked` ran to its end with no check, and `unsupported` cannot run in the sandbox.
   */
  status: z.literal(['passed', 'failed', 'error', 'timeout', 'skipped', 'unchecked', 'unsupported']),
  /** What it printed. */
  output: z.string(),
  /** The value that came instead, or the traceback. Empty if it passed. */
  detail: z.string(),
});

export const verdict = z.object({
  /** The code, the query or the text. */
  output: z.string(),
  valid: z.boolean(),
  completionScore: z.number(),
  /** Why the attempt failed. Line and column count from 1, in the steps' joined text. */
  problem: optional(z.object({ message: z.string(), line: optional(z.int()), column: optional(z.int()) })),
  /** Present if valid code was run against at least one test. Failing them leaves it `valid`, but starts a retry. */
  tests: optional(list(testResult, MOST_TESTS)),
});

export const attemptEnd = z.object({
  stopReason: z.string(),
  /** How many characters of the steps' joined text were kept. The rest is what triggered the stop. */
  keep: count,
  verdict,
  /** Prompt passes included. */
  modelPasses: count,
});

export const sampling = z.object({
  temperature: z.number(),
  top_k: z.int(),
  top_p: z.number(),
  min_p: z.number(),
  /** Present in a beam search, whose temperature is 0. */
  num_beams: optional(count),
});

export const rewind = z.object({
  /** The earlier attempt's `number`. */
  attempt: attemptNumber,
  index: count,
  /** For people: "no such column: Nmae". */
  reason: z.string(),
});

export const attempt = z.object({
  /** From 1. */
  number: attemptNumber,
  sampling,
  /** Which settings gave its `sampling`. If left out, its `number` says. */
  rung: optional(rung),
  /** With several votes: the one, from 1, that this attempt works towards. */
  ballot: optional(attemptNumber),
  rewind: optional(rewind),
  steps: list(step, MOST_STEPS),
  /** In block mode: every preview pass. A block's steps follow once all its slots are filled. */
  previews: optional(list(preview, MOST_STEPS, 1)),
  /** In a beam search: every round. The steps are those of the beam that won. */
  rounds: optional(list(beamRound, MOST_STEPS, 1)),
  end: optional(attemptEnd),
});

export const voteGroup = z.object({
  /** The `number` of each vote's last attempt. */
  attempts: list(attemptNumber, MOST_ATTEMPTS, 1),
  /** Their result in a few words: "3 rows: Ann, Bo, Cy". */
  summary: z.string(),
});

export const outcome = z.object({
  /** The `number` of the attempt that is the answer. */
  finalAttempt: attemptNumber,
  /** False only if the first attempt is valid, or the user stopped it. */
  usedRetry: z.boolean(),
  elapsedMs: z.number(),
  /** With several votes: those that gave a valid answer, grouped by result. The group that won is first. */
  vote: optional(list(voteGroup, MOST_ATTEMPTS)),
});

export const promptMarks = z.object({
  /** The stretches that the user did not type, as indices into `promptIds`. */
  added: list(span, LARGEST_VOCABULARY),
  /** The control tokens among them. */
  controlIds: list(tokenId, LARGEST_VOCABULARY),
});

/** A run without its request. A field that is added anywhere in it must be optional, so that old files still open. */
export const run = z.object({
  model,
  /** The prompt as the model read it, chat template and opening included. */
  promptText: z.string(),
  promptTokens: count,
  /** The prompt's tokens. Older runs lack them. */
  promptIds: optional(list(tokenId, LARGEST_VOCABULARY)),
  /** Older runs lack it. With it, the run has `promptIds`, and their `labels`. */
  promptMarks: optional(promptMarks),
  /** How the prompt differs from what was asked, such as by tools that the template left out. */
  promptWarnings: optional(list(z.string().check(z.maxLength(4096)), 16)),
  /** A JSON pointer to each keyword of an enforced schema that the mask does not follow, and only the verdict checks. */
  unenforced: optional(list(z.string(), MOST_STEPS)),
  /** How many of its tokens the model has read so far. */
  promptRead: count,
  /** The text of each token id that the trace names. A byte of a split character is written as `<0xE2>`. */
  labels: z.record(z.string().check(z.regex(/^\d+$/)), z.string()),
  attempts: list(attempt, MOST_ATTEMPTS),
  outcome: optional(outcome),
});
