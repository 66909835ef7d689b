import { readFragment } from '../../formats/link.ts';
import { fitSettingsOnLoad } from './controls.ts';
import { useGeneration } from './generation.ts';
import { addMarks, loadHistory, useHistory } from './history.ts';
import { cursorOf, entryOf, findTake, loadLessons, openLesson, useLessons } from './lessons.ts';
import { act } from './notice.ts';
import { recallRun } from './recall.ts';
import { keepOnlySpreads } from './spread/store.ts';
import { loadSteps } from './undo/list.ts';
import { announceSteps } from './undo/undo.ts';
import { hold, keepOnly, useViewer } from './viewer.ts';
import { visitRequest } from './visits.ts';
import { watchWhatIf } from './what-if.ts';
import { IS_FIRST_VISIT } from './workspace/storage.ts';
import { leavePage, useWorkspace } from './workspace/store.ts';
import type { Workspace } from './workspace/workspace.ts';

/** Fills the page: from a link, from the last visit, or with the first lesson. Nothing is downloaded or run. */
export async function start(): Promise<void> {
  watchWhatIf();
  announceSteps();
  fitSettingsOnLoad();
  loadSteps();
  addEventListener('storage', ({ key }) => key?.includes('undo') && loadSteps());
  addEventListener('pagehide', leavePage);
  addEventListener('hashchange', () => void act(followLink));
  await act(followLink);
  const atStart = useWorkspace.getState();
  await Promise.all([act(loadHistory), act(loadLessons)]);

  useWorkspace.subscribe((now, before) => String(runIdsIn(now)) !== String(runIdsIn(before)) && void loadRuns());
  useWorkspace.subscribe(
    (now, before) => String(spreadIdsIn(now)) !== String(spreadIdsIn(before)) && void loadSpreads(),
  );
  // Undo, in any tab, can bring back a run that a draft still points at.
  useHistory.subscribe(() => void Promise.all([loadRuns(), loadSpreads()]));
  if (IS_FIRST_VISIT && !atStart.visit) await act(() => openFirstLesson(atStart));
  await Promise.all([loadRuns(), loadSpreads()]);
  void act(addMarks);
}

/** The lesson gives way to anything that the user or a script has done while it was fetched. */
async function openFirstLesson(atStart: Workspace): Promise<void> {
  const [lesson] = useLessons.getState().lessons;
  if (lesson) await openLesson(lesson, undefined, () => useWorkspace.getState() === atStart);
}

function runIdsIn({ own, visit }: Workspace): string[] {
  const drafts = visit ? [own, visit.draft] : [own];
  return drafts
    .flatMap((draft) => [draft.pythonRun, draft.sqlRun, draft.textRun, ...draft.compared])
    .flatMap((id) => id || []);
}

/** Unpacks the runs that the drafts point at, and lets go of all others. */
async function loadRuns(): Promise<void> {
  const ids = runIdsIn(useWorkspace.getState());
  keepOnly(ids);
  await Promise.all([...new Set(ids)].filter((id) => !useViewer.getState()[id]).map((id) => act(() => loadRun(id))));
}

async function loadRun(id: string): Promise<void> {
  const take = findTake(useLessons.getState().lessons, id)?.take;
  const { live } = useGeneration.getState();
  const entry = live?.id === id ? live : await (take ? entryOf(take) : recallRun(id));
  if (entry && !useViewer.getState()[id]) hold(entry, take && cursorOf(take));
}

function spreadIdsIn({ own, visit }: Workspace): string[] {
  return [own, visit?.draft, visit?.parent?.draft].flatMap((draft) => draft?.spread?.id ?? []);
}

async function loadSpreads(): Promise<void> {
  const ids = spreadIdsIn(useWorkspace.getState());
  keepOnlySpreads(ids);
  for (const id of ids) {
    await act(async () => (await import('./spread/kept.ts')).loadSpread(id));
  }
}

function followLink(): void {
  const fragment = location.hash;
  // Left in the address, the link would open afresh at each reload.
  history.replaceState(null, '', location.pathname + location.search);
  const shared = readFragment(fragment);
  if (shared) visitRequest('link', shared);
}
