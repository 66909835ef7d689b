// The public contract, described in docs/api.md. It is shipped as the library's declarations, so it imports nothing.

/** The calls of the page's `window.decodescope`. Those that use the model run in the order in which they were made. */
export interface ScriptingApi {
  /** `source` is a hub id, `'pocket'`, or the files of a model. */
  loadModel(source: string | File[], options?: LoadModelOptions): Promise<{ backend: string; weights: string }>;
  generate(request: GenerateRequest): Promise<GenerateResult>;
  /**
   * The results of `generate` for `count` seeds, 1 to 64, from the request's upwards. After `stop`, those of the runs that
   * had begun.
   */
  sample(request: GenerateRequest, options: { count: number }): Promise<{ runs: GenerateResult[] }>;
  /** Reads another engine's request or a generation_config.json: an object, JSON, or a curl command. */
  importRequest(body: string | object, options?: { engine?: RequestEngine | 'clover' }): Promise<ImportResult>;
  /** Writes a request so that `engine` does what `generate` does. */
  exportRequest(request: GenerateRequest, engine: RequestEngine): Promise<ExportResult>;
  /** Resolves when the job is finished, or paused by `stop`. */
  evaluate(request: EvaluateRequest): Promise<EvaluationReport>;
  resumeEvaluation(id?: string): Promise<EvaluationReport>;
  evaluationReport(): Promise<EvaluationReport | null>;
  /** Ends the runs in progress. Runs and jobs that have not begun reject with an `AbortError`. */
  stop(): void;
  /** Clears what the model remembers of earlier runs. Call it before timing one. */
  forget(): Promise<void>;
  /** The raw logits after each token. */
  logits(tokenIds: number[], blockStarts?: number[]): Promise<Float32Array[]>;
  /** Parses code, and never runs it. */
  checkPython(code: string): Promise<{ syntaxOk: boolean; completionScore: number }>;
  /** Runs code in the sandbox. Each text of tests gets one result, or with `byTest` each test in them. */
  runPython(
    code: string,
    tests: string[],
    limits?: { seconds?: number; characters?: number; megabytes?: number },
    options?: { byTest?: boolean },
  ): Promise<TestReport[]>;
  /** Opens one SQLite file, with its `-wal` or `-journal` file if it has one. */
  openDatabase(files: File[]): Promise<DatabaseInfo>;
  /** Results come in input order, and one bad rollout never fails the rest. */
  score(
    rollouts: { pred: string; database: string; gold: string }[],
    options?: { sample_k?: number; seed?: number; max_workers?: number; timeout_ms?: number },
  ): Promise<ScoreResult[]>;
}

/** The same calls in Node, where a path can stand for a file. */
export interface Decodescope extends ScriptingApi {
  /** A path brings the `-wal` or `-journal` file that lies beside it. */
  openDatabase(files: string | File[]): Promise<DatabaseInfo>;
  evaluate(
    request: Omit<EvaluateRequest, 'tasks'> & { tasks: EvaluateRequest['tasks'] | string },
  ): Promise<EvaluationReport>;
  /** Frees the model and the workers. A process also ends without it, once no call is under way. */
  close(): Promise<void>;
}

export type CreateDecodescope = (options?: {
  /** The folder for downloaded models. By default, that of the command. */
  modelsDir?: string;
}) => Decodescope;

export interface LoadModelOptions {
  backend?: 'auto' | 'webgpu' | 'wasm';
  weights?: 'auto' | 'float32' | 'int8' | 'int4';
  threads?: number;
  /** Text with `{prompt}` in it, in place of a chat template. */
  promptTemplate?: string;
  onnxFile?: string;
}

/** A preset, and changes to it by the settings' names. */
export interface PresetChoice {
  /** `recommended` (the default), `reference` or `greedy`. */
  preset?: string;
  settings?: Record<string, unknown>;
}

/** A message in OpenAI's shape. `developer` counts as `system`. */
export interface Message {
  role: 'system' | 'developer' | 'user' | 'assistant' | 'tool';
  content?: string | null | { type: 'text'; text: string }[];
  tool_calls?: {
    id?: string;
    type?: 'function';
    function: { name: string; arguments?: string | Record<string, unknown> };
  }[];
  tool_call_id?: string;
  name?: string;
}

/** Exactly one of the first four. */
export interface Constraint {
  json_schema?: Record<string, unknown> | boolean;
  /** Matches the whole answer. */
  regex?: string;
  /** In GBNF. */
  grammar?: string;
  choices?: string[];
  /** If false, the answer is only checked. It sets `enforce_constraint`. */
  enforce?: boolean;
}

export interface GenerateRequest extends PresetChoice {
  task: 'python' | 'sql' | 'text';
  /** Needed unless there are `messages`. */
  prompt?: string;
  /** For text: a conversation. A last message from the assistant is continued. */
  messages?: Message[];
  /** For text: tools in OpenAI's shape, for the chat template. */
  tools?: Record<string, unknown>[];
  /** For text: `prompt` goes through no template, and control tokens in it are real. */
  raw?: boolean;
  /** For text: the model writes what lies between `prompt` and this. It needs fill-in-the-middle tokens. */
  suffix?: string;
  /** For text: what the answer must be. */
  constraint?: Constraint;
  language?: string;
  tests?: string;
  /** A name from `openDatabase`. */
  database?: string;
}

export type RequestEngine = 'transformers' | 'llama.cpp' | 'vllm' | 'ollama';

export interface ImportResult {
  /** It has no prompt if the body held only settings or a constraint. */
  request: GenerateRequest & { settings: Record<string, unknown> };
  ignored: { field: string; reason: string }[];
  /** As whose request it was read. */
  engine: RequestEngine;
  /** What was assumed, a sentence each. */
  notes: string[];
}

export interface ExportResult {
  body: Record<string, unknown>;
  /** The body as text. Give transformers this, since it refuses `2` for `2.0`. */
  json: string;
  /** Where a server takes the body. Empty for transformers. */
  path: string;
  /** Each way in which the engine will not do what `generate` does. */
  differences: string[];
}

export interface TestReport {
  source: string;
  status: 'passed' | 'failed' | 'error' | 'timeout' | 'skipped' | 'unchecked' | 'unsupported';
  output: string;
  detail: string;
}

export interface AttemptResult {
  output: string;
  valid: boolean;
  completionScore: number;
  temperature: number;
  topP: number;
  /** The response only, with its stop token. */
  tokenIds: number[];
  /** When each token was chosen, counted from the start of the run. */
  tokenTimesMs: number[];
  stopReason: string;
  /** Prompt passes included. */
  modelPasses: number;
  /** Why it is not valid. */
  problem?: string;
  /** With a constraint: for each token, the share of the model's probability that lay outside it. Null where it had no say. */
  pressure?: (number | null)[];
  /** The index of the first token that left the constraint. */
  leftAt?: number;
  tests?: TestReport[];
}

export interface GenerateResult {
  output: string;
  valid: boolean;
  /** From 1. */
  finalAttempt: number;
  usedRetry: boolean;
  tests?: TestReport[];
  promptText: string;
  promptTokens: number;
  /** How the prompt differs from what was asked, such as by tools that the chat template left out. */
  promptWarnings?: string[];
  /** A JSON pointer to each keyword of the schema that the mask does not follow, and only the verdict checks. */
  unenforced?: string[];
  attempts: AttemptResult[];
}

/** Why a figure may not mean what it seems to, by kind and in words. Both are absent if there is no doubt. */
export interface Doubts {
  doubts?: ('missing_wal' | 'empty_gold')[];
  warning?: string;
}

export interface DatabaseInfo extends Doubts {
  name: string;
  /** `rows` is null for views, and for the tables of a large file. */
  tables: { name: string; rows: number | null; error?: string }[];
}

export interface ScoreResult extends Doubts {
  reward: number;
  match: boolean;
  error?: string;
  timedOut?: true;
}

export interface EvaluateRequest {
  /** A built-in set's name, a file, or tasks in any format that a file may have. */
  tasks: 'python' | 'sql' | 'json' | File | object[];
  /** By default `greedy` and `recommended`, or for JSON tasks the schema checked only and enforced. */
  variants?: (string | (PresetChoice & { name?: string }))[];
  /** A variant for each value, after any in `variants`. */
  sweep?: PresetChoice & { setting: string; values: unknown[] };
  /** Only the tasks on these databases, then every nth, then at most `limit`. */
  databases?: string[];
  every?: number;
  limit?: number;
  share?: boolean;
}

/** With its 95% confidence interval, where the data give one. */
export interface ReportedValue {
  value: number;
  interval: [low: number, high: number] | null;
}

/** A job and its results so far, as docs/evaluate.md describes them. */
export interface EvaluationReport {
  format: 1;
  id: string;
  createdAt: string;
  set: string;
  model: { name: string; backend: string; weights: string; promptTemplate?: string };
  share: boolean;
  finished: boolean;
  tasks: number;
  counted: number;
  doubts: { kind: string; tasks: number; warning: string }[];
  variants: {
    name: string;
    settings: object;
    /** Each is over the counted `tasks` that have its measure, and absent if none has. */
    figures: Partial<
      Record<
        'right' | 'fields' | 'reward' | 'valid' | 'retries' | 'tokens' | 'seconds',
        ReportedValue & { tasks: number; difference?: ReportedValue; ratio?: ReportedValue }
      >
    >;
    flips?: { gained: number; lost: number; p: number };
    validFlips?: { gained: number; lost: number; p: number };
  }[];
  problems: { line: number; cause: string }[];
  answers: {
    task: string;
    line: number;
    database: string | null;
    variant: string;
    /** Null for a JSON task with no expected value. */
    right: boolean | null;
    valid: boolean;
    reward: number | null;
    retries: number;
    tokens: number;
    seconds: number | null;
    reason: string;
    prompt: string;
    output: string;
    warning: string | null;
    /** For a JSON task with an expected value: the share of its fields that the answer has. */
    fields: number | null;
    /** The path of each field that is wrong, missing or extra. Null without an expected value, or if the answer is not JSON. */
    differences: string[] | null;
  }[];
}
