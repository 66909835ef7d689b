import { PRESETS } from '../decoding/presets.ts';
import { POCKET } from './catalogue.ts';
import { POCKET_EXAMPLES } from './examples.ts';
import { loadModel } from './model.ts';
import { runPrompt } from './steering.ts';
import { getFocus } from './viewer.ts';
import { adopt, requestOfControls, useWorkspace } from './workspace.ts';

/** Loads the pocket model. If the prompt is still a lesson's, it also runs one that this model knows. */
export async function tryPocket(): Promise<void> {
  await loadModel(POCKET);
  const focus = useWorkspace.getState().view === 'run' ? getFocus() : null;
  if (focus?.entry.source !== 'lesson' || focus.run.request.prompt !== requestOfControls().prompt) return;
  adopt({ task: 'python', prompt: POCKET_EXAMPLES[0]!.prompt, settings: { ...PRESETS.recommended, mode: 'block' } });
  await runPrompt();
}
