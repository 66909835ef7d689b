import { applyEvents, type Run, type RunRequest } from '../decoding/trace.ts';
import type { PromptBudget } from '../tasks/sql/prompt/prompt.ts';
import type { Engine } from './engine/client.ts';
import type { Database } from './sqlite/database.ts';
import type { Sqlite } from './sqlite/sqlite.ts';

/** Room for the chat template, its system message and the opening of the answer. */
const TEMPLATE_TOKENS = 96;

const NO_LIMIT: PromptBudget = { tokens: Number.POSITIVE_INFINITY, countTokens: async () => 0 };

export interface RunOptions {
  /** What an SQL question is asked of. Unless the request has a `message`, that is made from its schema. */
  database?: Database | undefined;
  /** Ends the run within one model pass, with the stop reason `user`. */
  signal?: AbortSignal;
  /** From this call on, the engine can be steered. `paused` holds it before the first token that the model chooses. */
  onBegin?(): { paused: boolean };
  /** Called after each event of the trace. */
  onUpdate?(run: Run): void;
}

export interface Generation {
  /** A question with the message that the model is given. With no model to fit, that holds the whole schema. */
  withDatabase(request: RunRequest, database: Database, engine: Engine | null): Promise<RunRequest>;
  /**
   * Runs a request whose settings are checked, in the caller's turn. Calls that overlap share passes. Null if it was
   * stopped before it began.
   */
  generate(engine: Engine, request: RunRequest, options?: RunOptions): Promise<Run | null>;
}

export function generationOn(sqlite: Sqlite): Generation {
  async function withDatabase(request: RunRequest, database: Database, engine: Engine | null): Promise<RunRequest> {
    const budget = engine ? promptBudget(engine, request.settings.max_new_tokens) : NO_LIMIT;
    const message = request.message ?? (await sqlite.promptFor(database, request.prompt, budget)).message;
    return { ...request, database: database.name, databaseDigest: database.digest, message };
  }

  return {
    withDatabase,
    async generate(engine, asked, { database, signal, onBegin, onUpdate } = {}) {
      const request = database ? await withDatabase(asked, database, engine) : asked;
      if (signal?.aborted) return null;
      let run: Run | null = null;
      await engine.generate(request, {
        database: database?.source,
        paused: onBegin?.().paused,
        signal,
        onEvent(event) {
          run = applyEvents(run, [event]);
          onUpdate?.(run);
        },
      });
      return run;
    },
  };
}

/** The room for an SQL message. The answer's budget takes at most a quarter of the context from it. */
export function promptBudget(engine: Engine, answerTokens: number): PromptBudget {
  const { contextLength } = engine.info;
  return {
    tokens: contextLength - Math.min(answerTokens, Math.floor(contextLength / 4)) - TEMPLATE_TOKENS,
    countTokens: (text) => engine.countTokens(text),
  };
}
