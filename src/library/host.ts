import type { Core } from '../core/decodescope.ts';
import type { Engine } from '../core/engine/client.ts';
import { sample as sampleSeeds } from '../core/sampling.ts';
import type { ScriptHost } from '../core/scripting/api.ts';
import { type Database, onlyOne, type Resolved } from '../core/sqlite/database.ts';
import { type Job, otherModelText, type TaskRecord } from '../evaluation/job.ts';
import { chosenTasks, labelsOf, variantsFor } from '../evaluation/plan.ts';
import { reportOf } from '../evaluation/report.ts';
import { freeName, resolveLabels, sameFileAs } from '../tasks/sql/files/paths.ts';

interface KeptJob {
  job: Job;
  records: Map<number, TaskRecord>;
  databases: Resolved;
}

/** Keeps a script's model, databases and jobs in memory. */
export function memoryHost(core: Core): ScriptHost {
  let engine: Engine | null = null;
  /** In the order of their opening. */
  let databases: Database[] = [];
  let sample: Promise<Database> | undefined;
  const jobs = new Map<string, KeptJob>();
  let latest: KeptJob | undefined;

  function requireEngine(): Engine {
    if (!engine) throw new Error('No model is loaded. Call loadModel first.');
    return engine;
  }

  function openSample(): Promise<Database> {
    sample ??= core.sqlite.openSample().then((opened) => ({ ...opened, name: freeName(opened.path, []) }));
    return sample;
  }

  /** A name that `openDatabase` has given is never ambiguous. */
  function resolve(labels: string[]): Resolved {
    const resolved = resolveLabels(labels, databases);
    for (const database of databases) if (resolved.has(database.name)) resolved.set(database.name, database);
    if (resolved.has('')) resolved.set('', onlyOne(databases));
    return resolved;
  }

  async function databaseFor(label: string | undefined): Promise<Database> {
    const found = label === undefined ? (databases.at(-1) ?? openSample()) : resolve([label]).get(label)!;
    if (typeof found === 'string') throw new Error(found);
    return found;
  }

  async function run(kept: KeptJob, signal: AbortSignal): Promise<void> {
    const { job, records, databases } = kept;
    latest = kept;
    const running = (await core.evaluator()).run(requireEngine(), job, records, {
      signal,
      databaseFor: async (label) => (job.set.onSample ? openSample() : (databases.get(label) as Database)),
      onRun() {},
      async onTurn(changed) {
        for (const [task, record] of changed) records.set(task, record);
      },
    });
    await running.catch((error) => signal.aborted || Promise.reject(error));
  }

  return {
    engine: () => engine,
    requireEngine,
    async loadModel(source, { promptTemplate, ...options }) {
      const onFailure = (): void => {
        if (engine === loaded) engine = null;
      };
      const template = promptTemplate !== undefined && promptTemplate !== '' && { promptTemplate };
      const loaded = await core.loadModel(source, { ...options, ...template }, { onFailure });
      engine = loaded;
      return loaded.info;
    },
    async generate(request, signal) {
      const model = requireEngine();
      const database = request.task === 'sql' ? await databaseFor(request.database) : undefined;
      return core.takeTurn(() => core.generate(model, request, { database, signal }));
    },
    async sample(request, count, signal, onEnd) {
      const model = requireEngine();
      const database = request.task === 'sql' ? await databaseFor(request.database) : undefined;
      await core.takeTurn(() => sampleSeeds(core, model, [request], count, { database, signal, onEnd }));
    },
    async evaluate(plan, signal) {
      const variants = variantsFor(plan, requireEngine().info);
      const databases = resolve(labelsOf(plan));
      const chosen = { set: chosenTasks(plan, databases), variants, share: plan.share };
      const job = await (await core.evaluator()).createJob(requireEngine(), chosen, databases);
      signal.throwIfAborted();
      jobs.set(job.id, { job, records: new Map(), databases });
      await run(jobs.get(job.id)!, signal);
    },
    async resume(id, signal) {
      const kept = id === undefined ? latest : jobs.get(id);
      if (!kept) throw new Error(`There is no evaluation ${id === undefined ? 'yet' : `with the id "${id}"`}.`);
      if (!engine || !(await (await core.evaluator()).canResume(engine, kept.job))) {
        throw new Error(otherModelText(kept.job.model, engine !== null));
      }
      signal.throwIfAborted();
      await run(kept, signal);
    },
    report: async () => (latest ? reportOf(latest.job, latest.records) : null),
    databaseFor: ({ database }) => databaseFor(database),
    async addDatabase(files) {
      const opened = await core.sqlite.open(files);
      const old = sameFileAs(opened.path, databases);
      if (old) core.sqlite.release(old);
      const added = { ...opened, name: old?.name ?? freeName(opened.path, databases) };
      databases = [...databases.filter((other) => other !== old), added];
      return added;
    },
    score: (lines, options) => core.sqlite.score(lines, resolve(lines.map(({ database }) => database)), options),
  };
}
