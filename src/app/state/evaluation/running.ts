import { messageOf } from '../../../common/wording.ts';
import type { Engine } from '../../../core/engine/client.ts';
import type { Job } from '../../../evaluation/job.ts';
import { chosenTasks, type Plan, variantsFor } from '../../../evaluation/plan.ts';
import { core } from '../core.ts';
import { stop, useGeneration } from '../generation.ts';
import { requireEngine, requireRunnable, useModel } from '../model.ts';
import { notify } from '../notice.ts';
import { databasesRestored } from '../sql/databases.ts';
import { useWhatIf } from '../what-if.ts';
import { copiesFor, databaseFor } from './databases.ts';
import { requireModelOf } from './job-model.ts';
import { refreshKept } from './kept.ts';
import { ownSetRestored } from './own-set.ts';
import { pacer } from './pacer.ts';
import { databasesOfSet, planOfSetup } from './plan.ts';
import { saveJob, saveRows } from './storage.ts';
import { type Progress, pauseEvaluation, requireShown, takeOver, useEvaluation } from './store.ts';

/** Each frame stalls the model's threads, and works out the figures anew, so a larger job is drawn less often. */
const drawIntervalMs = ({ set, variants }: Job): number => 1000 + (set.tasks.length * variants.length) / 10;

/** Begins a job, and resolves when it is finished or paused. A plan that cannot be run throws, and changes nothing. */
export async function startEvaluation(plan: Plan): Promise<void> {
  await databasesRestored;
  const engine = requireEngine();
  const variants = variantsFor(plan, engine.info, requireRunnable);
  const resolved = databasesOfSet(plan.set);
  const set = chosenTasks(plan, resolved);
  stop();
  await takeOver(async (signal) => {
    const job = await (await core.evaluator()).createJob(engine, { set, variants, share: plan.share }, resolved);
    signal.throwIfAborted();
    const databases = copiesFor(job, resolved);
    useEvaluation.setState({ shown: { job, databases }, rows: new Map() });
    await saveJob({ job, databases }).catch(warnUnsaved).then(refreshKept);
    await work(engine, signal);
  });
}

/** Starts what the controls describe, unless a job is running. */
export async function startFromControls(): Promise<void> {
  await ownSetRestored;
  if (useEvaluation.getState().running) return;
  notify(null);
  await startEvaluation(planOfSetup());
}

/** Goes on with the job on show, and resolves when it is finished or paused. */
export function resumeEvaluation(): Promise<void> {
  stop();
  return takeOver(async (signal) => work(await requireModelOf(requireShown()), signal));
}

async function work(engine: Engine, signal: AbortSignal): Promise<void> {
  const evaluator = await core.evaluator();
  const shown = requireShown();
  const rows = new Map(useEvaluation.getState().rows);
  const pace = pacer();
  let progress: Progress | null = null;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let changed = false;
  const draw = (): void => {
    timer = undefined;
    useEvaluation.setState({ progress, ...(changed && { rows: new Map(rows) }) });
    changed = false;
  };
  const unsubscribe = [
    useModel.subscribe((model) => (model.engine !== engine || model.loading) && pauseEvaluation()),
    useGeneration.subscribe(({ status }) => status !== 'idle' && !signal.aborted && giveWay()),
    useWhatIf.subscribe((whatIf) => whatIf?.status === 'asking' && !signal.aborted && giveWay()),
  ];
  useEvaluation.setState({ running: true });
  try {
    if (useModel.getState().engine !== engine) return;
    await evaluator.run(engine, shown.job, rows, {
      signal,
      databaseFor: (label) => databaseFor(shown, label),
      onRun(_, variant, runsLeft): void {
        progress = { variant, runsLeft, secondsLeft: pace.secondsFor(runsLeft) };
        timer ??= setTimeout(draw, useEvaluation.getState().progress ? drawIntervalMs(shown.job) : 0);
      },
      async onTurn(finished): Promise<void> {
        for (const [task, row] of finished) rows.set(task, row);
        changed = true;
        pace.endTurn();
        await saveRows(shown.job.id, finished).catch(warnUnsaved);
      },
    });
  } catch (error) {
    if (!signal.aborted) throw new Error(`The evaluation has paused. ${messageOf(error)}`, { cause: error });
  } finally {
    for (const end of unsubscribe) end();
    clearTimeout(timer);
    useEvaluation.setState({ rows, running: false, progress: null });
  }
}

/** Pauses for other work on the model, which would spoil the times, and offers to resume. */
export function giveWay(): void {
  pauseEvaluation();
  const action = { label: 'Resume', perform: resumeEvaluation };
  notify({ tone: 'accent', message: 'The evaluation has paused, so that you can have the model.', action });
}

function warnUnsaved(error: unknown): void {
  const message = `The browser could not keep all of this evaluation, so export it before you reload. ${messageOf(error)}`;
  notify({ tone: 'bad', message });
}
