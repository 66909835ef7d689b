import type { Database } from '../../../core/sqlite/database.ts';
import { refereeOn } from '../../../core/sqlite/referee.ts';
import type { SqlWorker } from '../../../core/sqlite/sql-worker.ts';
import type { Sample } from '../../../formats/spread-file.ts';
import { core } from '../core.ts';

let worker: SqlWorker | undefined;

export interface Results {
  /** Left out if it fails, or gives no rows, which too many wrong queries would match. */
  gold?: string;
  /** Runs each different query once, and numbers the different results. A query that fails has none. */
  of(sql: string): Promise<Sample['result']>;
}

/** The results of one spread's queries. `typedGold` is the user's own query for the question. */
export async function resultsOn(database: Database, typedGold: string | undefined): Promise<Results> {
  worker ??= core.sqlite.addWorker();
  const referee = refereeOn(worker, database.source);
  const gold = typedGold && (await referee.result(typedGold))?.empty === false ? typedGold : undefined;
  const byQuery = new Map<string, Promise<Sample['result']>>();
  const ids = new Map<string, number>();

  async function run(pred: string): Promise<Sample['result']> {
    const result = await referee.result(pred);
    if (!result) return undefined;
    if (!ids.has(result.key)) ids.set(result.key, ids.size);
    const [score] = gold
      ? await core.sqlite.score([{ line: 1, pred, gold, database: '' }], new Map([['', database]]))
      : [];
    return { id: ids.get(result.key)!, summary: result.summary, ...(score && { isGold: score.match }) };
  }

  return {
    ...(gold && { gold }),
    of(sql) {
      if (!byQuery.has(sql)) byQuery.set(sql, run(sql));
      return byQuery.get(sql)!;
    },
  };
}
