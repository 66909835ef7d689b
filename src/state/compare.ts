import { create } from 'zustand';
import type { Step } from '../decoding/trace.ts';
import { generate } from './generation.ts';
import type { Entry } from './viewer.ts';
import { adopt, editedSettings, requestOfControls, useWorkspace } from './workspace.ts';

export const FEWEST_VARIANTS = 2;
export const MOST_VARIANTS = 4;

/** The run of each column of the Compare view, where it has one. */
export const useComparison = create<{ entries: (Entry | undefined)[] }>(() => ({ entries: [] }));

/** Runs the prompt once for each column, in turn. Stop ends them all. */
export async function runComparison(): Promise<void> {
  const request = requestOfControls();
  if (request.prompt.trim() === '') throw new Error('The prompt is empty. Type one, or choose an example.');
  for (const [column, settings] of useWorkspace.getState().variants.entries()) {
    const { stopped } = await generate({
      request: { ...request, settings },
      editedMessage: true,
      onStart(): void {
        if (column === 0) useComparison.setState({ entries: [] });
      },
      onUpdate(entry): void {
        useComparison.setState(({ entries }) => ({ entries: entries.toSpliced(column, 1, entry) }));
      },
    });
    if (stopped) return;
  }
}

/** Sets finished runs of one prompt and seed side by side. */
export function compareEntries(entries: Entry[]): void {
  adopt(entries.at(-1)!.run.request);
  const variants = entries.map(({ run }) => run.request.settings);
  useWorkspace.setState({ view: 'compare', variants, variant: variants.length - 1 });
  useComparison.setState({ entries });
}

/** Adds a column that starts as a copy of the chosen one. */
export function addVariant(): void {
  useWorkspace.setState((workspace) => ({
    variants: [...workspace.variants, editedSettings(workspace)],
    variant: workspace.variants.length,
  }));
}

export function removeVariant(column: number): void {
  useComparison.setState(({ entries }) => ({ entries: entries.toSpliced(column, 1) }));
  useWorkspace.setState(({ variants, variant }) => ({
    variants: variants.toSpliced(column, 1),
    variant: variant >= column ? Math.max(variant - 1, 0) : variant,
  }));
}

/** The index of the first token at which two answers differ, or at which just one goes on. Null if they are the same. */
export function firstDifference(a: Step[], b: Step[]): number | null {
  const index = a.findIndex(({ id }, at) => id !== b[at]?.id);
  if (index >= 0) return index;
  return b.length > a.length ? a.length : null;
}
