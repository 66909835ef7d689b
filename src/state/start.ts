import type { TaskName } from '../decoding/trace.ts';
import { loadHistory, recall } from './history.ts';
import { findTake, loadLessons, openLesson, restoreLesson, useLessons } from './lessons.ts';
import { act } from './notice.ts';
import { readFragment } from './sharing/link.ts';
import { show, useViewer } from './viewer.ts';
import { watchWhatIf } from './what-if.ts';
import { adopt, IS_FIRST_VISIT, useWorkspace } from './workspace.ts';

/** Fills the page: from a link, from the last visit, or with the first lesson. Nothing is downloaded or run. */
export async function start(): Promise<void> {
  watchWhatIf();
  addEventListener('hashchange', () => void act(followLink));
  await act(followLink);
  const untouched = useWorkspace.getState();
  await Promise.all([act(loadHistory), act(loadLessons)]);

  const [first] = useLessons.getState().lessons;
  const isBlank = IS_FIRST_VISIT && Object.keys(untouched.shown).length === 0;
  if (first && isBlank && useWorkspace.getState() === untouched) await act(() => openLesson(first));
  else await Promise.all(Object.entries(untouched.shown).map(([task, id]) => act(() => restore(task as TaskName, id))));
}

async function restore(task: TaskName, id: string): Promise<void> {
  const found = findTake(useLessons.getState().lessons, id);
  if (found) return restoreLesson(found.take);
  const entry = await recall(id);
  if (entry && !useViewer.getState()[task]) show(task, entry);
}

function followLink(): void {
  const fragment = location.hash;
  // Left in the address, the link would undo later edits at each reload.
  history.replaceState(null, '', location.pathname + location.search);
  const shared = readFragment(fragment);
  if (!shared) return;
  show(shared.task, null);
  adopt(shared, 'This prompt and these settings came from a link. Nothing runs until you press Run.');
}
