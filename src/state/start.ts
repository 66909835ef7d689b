import type { TaskName } from '../decoding/trace.ts';
import { loadHistory, recall } from './history.ts';
import { cursorOf, entryOf, findTake, loadLessons, openLesson, useLessons } from './lessons.ts';
import { act } from './notice.ts';
import { readFragment } from './sharing/link.ts';
import { show } from './viewer.ts';
import { watchWhatIf } from './what-if.ts';
import { adopt, IS_FIRST_VISIT, useWorkspace, type Workspace } from './workspace.ts';

/** Fills the page: from a link, from the last visit, or with the first lesson. Nothing is downloaded or run. */
export async function start(): Promise<void> {
  watchWhatIf();
  addEventListener('hashchange', () => void act(followLink));
  await act(followLink);
  const atStart = useWorkspace.getState();
  await Promise.all([act(loadHistory), act(loadLessons)]);

  const shown = Object.entries(atStart.shown) as [TaskName, string][];
  if (IS_FIRST_VISIT && shown.length === 0) await act(() => openFirstLesson(atStart));
  else await Promise.all(shown.map(([task, id]) => act(() => restore(task, id))));
}

/** The lesson gives way to anything that the user or a script has done while it was fetched. */
async function openFirstLesson(atStart: Workspace): Promise<void> {
  const [lesson] = useLessons.getState().lessons;
  if (lesson) await openLesson(lesson, undefined, () => useWorkspace.getState() === atStart);
}

async function restore(task: TaskName, id: string): Promise<void> {
  const take = findTake(useLessons.getState().lessons, id)?.take;
  const entry = await (take ? entryOf(take) : recall(id));
  if (entry && useWorkspace.getState().shown[task] === id) show(task, entry, take && cursorOf(take));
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
