import { newId } from '../common/ids.ts';
import type { Queue } from '../common/queue.ts';
import type { Run, RunRequest } from '../decoding/trace.ts';
import { createGrader, type Judges } from '../evaluation/grader.ts';
import { isSameJobModel, type Job, type JobDatabase, type JobModel, type TaskRecords } from '../evaluation/job.ts';
import { type JobContext, runJob } from '../evaluation/runner.ts';
import { databasesOf, type TaskSet } from '../evaluation/task-set.ts';
import type { Score } from '../tasks/sql/scoring/score.ts';
import type { Engine } from './engine/client.ts';
import type { Generation } from './generation.ts';
import type { Database, Resolved } from './sqlite/database.ts';
import type { Sqlite } from './sqlite/sqlite.ts';

const FINGERPRINT_TOKENS = [1, 2, 3, 4];
const FINGERPRINT_LENGTH = 16;
const WARM_UP = { max_new_tokens: 16, max_retries: 1, votes: 1 };

export interface JobHooks extends Pick<JobContext, 'onRun' | 'onTurn' | 'signal'> {
  /** A task's database, as it was when the job began. */
  databaseFor(label: string): Promise<Database>;
}

export interface Evaluator {
  /** A job for this model, on the chosen tasks and the databases that they name. */
  createJob(engine: Engine, plan: Pick<Job, 'set' | 'variants' | 'share'>, databases: Resolved): Promise<Job>;
  /** Whether this is the model that the job was begun with. */
  canResume(engine: Engine, job: Job): Promise<boolean>;
  /** Runs what `known` lacks. An abort, or an error that is not one task's fault, rejects and keeps the finished answers. */
  run(engine: Engine, job: Job, known: TaskRecords, hooks: JobHooks): Promise<void>;
}

export function createEvaluator({
  generate,
  takeTurn,
  sqlite,
  constraints,
}: Generation & Pick<Judges, 'constraints'> & { takeTurn: Queue; sqlite: Sqlite }): Evaluator {
  async function describe(engine: Engine): Promise<JobModel> {
    const { name, backend, weights } = engine.info;
    const { promptTemplate } = engine.options;
    const rows = await takeTurn(() => engine.logits(FINGERPRINT_TOKENS));
    const fingerprint = [...rows.at(-1)!.subarray(0, FINGERPRINT_LENGTH)];
    return { name, backend, weights, ...(promptTemplate && { promptTemplate }), fingerprint };
  }

  function run(engine: Engine, job: Job, known: TaskRecords, { databaseFor, ...hooks }: JobHooks): Promise<void> {
    const { signal } = hooks;

    async function decode(request: RunRequest): Promise<Run | null> {
      const database = request.task === 'sql' ? await databaseFor(request.database ?? '') : undefined;
      return generate(engine, request, { database, signal });
    }

    async function scoreQuery(database = '', pred: string, gold: string): Promise<Score> {
      const databases = new Map([[database, await databaseFor(database)]]);
      const [score] = await sqlite.score([{ line: 1, database, pred, gold }], databases, {});
      return score!;
    }

    return runJob(job, known, {
      ...hooks,
      grader: createGrader({ ...engine.python, scoreQuery, constraints }),
      async warmUp(request) {
        // If this fails, so will the measured run, which reports it.
        await takeTurn(() => decode({ ...request, settings: { ...request.settings, ...WARM_UP } })).catch(() => {});
      },
      withModel: (work) => takeTurn(() => work({ forget: () => engine.forget(), decode })),
    });
  }

  return {
    async createJob(engine, { set, variants, share }, databases) {
      const model = await describe(engine);
      return { id: newId(), createdAt: Date.now(), model, set, databases: identities(set, databases), variants, share };
    },
    canResume: async (engine, job) => isSameJobModel(job.model, await describe(engine)),
    run,
  };
}

function identities({ tasks }: TaskSet, databases: Resolved): Map<string, JobDatabase> {
  const known = new Map<string, JobDatabase>();
  for (const label of databasesOf(tasks).keys()) {
    const found = databases.get(label);
    if (typeof found !== 'object') continue;
    known.set(label, { path: found.path, digest: found.digest, isWalMissing: found.source.isWalMissing });
  }
  return known;
}
