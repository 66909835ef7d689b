import { create } from 'zustand';
import type { Settings } from '../decoding/settings.ts';
import type { Attempt, Run } from '../decoding/trace.ts';
import { estimateParting, type Parting } from '../decoding/what-if.ts';
import type { Engine } from '../engine/client.ts';
import { differingSettings } from './differences.ts';
import { useGeneration } from './generation.ts';
import { useModel } from './model.ts';
import { notifyOf } from './notice.ts';
import { getFocus, useViewer } from './viewer.ts';
import { useWorkspace } from './workspace.ts';

/** The model is asked only once a control has been still for this long. */
const SETTLE_MS = 300;

/** What the settings in the controls would do to the attempt on show. */
export interface WhatIf {
  attempt: Attempt;
  settings: Settings;
  /** Null if they would change nothing. */
  parting: Parting | null;
  /** Whether the model is being asked about a parting that the stored logits leave undecided. */
  asking: boolean;
}

/** Null while the controls agree with the run on show, and while that run is streaming. */
export const useWhatIf = create<WhatIf | null>(() => null);

let timer: ReturnType<typeof setTimeout> | undefined;
let askedEngine: Engine | null = null;

/** Keeps `useWhatIf` up to date from now on. */
export function watchWhatIf(): void {
  for (const store of [useWorkspace, useViewer, useGeneration, useModel]) store.subscribe(update);
}

function update(): void {
  const { view, settings } = useWorkspace.getState();
  const { status } = useGeneration.getState();
  const focus = view === 'run' ? getFocus() : null;
  const changes = focus ? differingSettings(focus.run.request.settings, settings) : [];
  if (!focus || changes.every((name) => name === 'speculation') || (status === 'running' && !focus.attempt.end)) {
    useWhatIf.setState(null, true);
    return;
  }

  const { run, attempt } = focus;
  const engine = status === 'running' ? null : engineThatMade(run);
  const before = useWhatIf.getState();
  const sameQuestion = before?.attempt === attempt && before.settings === settings;
  if (sameQuestion && (before.parting?.exact !== false || engine === askedEngine)) return;

  const parting = sameQuestion ? before.parting : estimateParting(run, attempt, settings);
  const whatIf = { attempt, settings, parting, asking: engine !== null && parting?.exact === false };
  askedEngine = engine;
  useWhatIf.setState(whatIf, true);
  clearTimeout(timer);
  if (engine && whatIf.asking) timer = setTimeout(() => void ask(engine, run, whatIf), SETTLE_MS);
}

async function ask(engine: Engine, run: Run, whatIf: WhatIf): Promise<void> {
  const isCurrent = (): boolean => useWhatIf.getState() === whatIf;
  if (!isCurrent()) return;
  let { parting } = whatIf;
  try {
    parting = await engine.findParting(run, whatIf.attempt, whatIf.settings);
  } catch (error) {
    notifyOf(error);
  }
  if (isCurrent()) useWhatIf.setState({ ...whatIf, parting, asking: false }, true);
}

/** Another backend or weight format gives other logits, so its answer would not be about this run. */
function engineThatMade({ model }: Run): Engine | null {
  const { engine } = useModel.getState();
  const isSame = (['name', 'backend', 'weights', 'vocabSize'] as const).every(
    (key) => engine?.info[key] === model[key],
  );
  return isSame ? engine : null;
}
