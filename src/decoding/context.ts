import type { Control } from './control.ts';
import type { Tokenizer } from './model.ts';
import type { Predictor } from './predictor.ts';
import type { Settings } from './settings.ts';
import type { Task } from './task.ts';

/** What all attempts of a run share. */
export interface RunContext {
  predictor: Predictor;
  tokenizer: Tokenizer;
  task: Task;
  control: Control;
  settings: Settings;
  promptText: string;
  promptIds: number[];
  /** That of the run's branch. */
  beamChosen?: readonly number[] | undefined;
  /** The labels of those of these tokens that the trace does not hold yet. */
  newLabels(ids: Iterable<number>): Record<number, string>;
}

export function labeller(tokenizer: Tokenizer): RunContext['newLabels'] {
  const labelled = new Set<number>();
  return (ids) => {
    const labels: Record<number, string> = {};
    for (const id of ids) {
      if (!labelled.has(id)) labels[id] = tokenizer.label(id);
      labelled.add(id);
    }
    return labels;
  };
}
