import { settingsOf } from '../../decoding/close-token.ts';
import type { Run } from '../../decoding/trace.ts';
import { answerOf } from '../../decoding/trace.ts';
import type { Shared } from '../../formats/link.ts';
import { isSameConversation } from '../../tasks/text/conversation.ts';
import { recall } from './history.ts';
import { type Cursor, type Entry, hold, useViewer } from './viewer.ts';
import { type Changes, changesFor, NO_QUERY, requestOf } from './workspace/draft.ts';
import { endVisit, goTo, startVisit, useWorkspace } from './workspace/store.ts';
import type { Visit } from './workspace/workspace.ts';

/** The fields that would make this run again. */
function changesOf(run: Run): Changes {
  const { task, prompt, database } = run.request;
  const pred = { sql: (run.outcome && answerOf(run)!.end!.verdict.output) || '', question: prompt };
  return {
    ...changesFor({ ...run.request, settings: settingsOf(run) }),
    ...(task === 'sql' && { pred, ...(database !== undefined && { database }) }),
  };
}

/** Shows a run with its prompt and settings. The user's draft stays as it is. */
export function visitRun(source: Visit['source'], entry: Entry, cursor?: Partial<Cursor>, more: Changes = {}): void {
  const { task } = entry.run.request;
  hold(entry, cursor);
  startVisit(source, { view: 'run', task }, { ...changesOf(entry.run), [`${task}Run`]: entry.id, ...more });
}

/** Shows finished runs of one prompt and seed side by side. */
export function visitComparison(source: Visit['source'], entries: Entry[], more: Changes = {}): void {
  const { run } = entries.at(-1)!;
  const { settings: _, preset: __, ...prompt } = changesOf(run);
  const variants = entries.map((entry) => settingsOf(entry.run));
  const columns = {
    variants,
    variant: variants.length - 1,
    seeds: 1,
    spread: null,
    compared: entries.map(({ id }) => id),
  };
  for (const entry of entries) hold(entry);
  startVisit(source, { view: 'compare', task: run.request.task }, { ...prompt, ...columns, ...more });
}

/** Shows a prompt and settings that have not been run. */
export function visitRequest(source: Visit['source'], request: Shared): void {
  const { task } = request;
  const changes = { ...changesFor(request), [`${task}Run`]: null, ...(task === 'sql' && { pred: NO_QUERY }) };
  startVisit(source, { view: 'run', task }, changes);
}

/** Shows a run of the history: in the user's own draft, if it is the one that they made there last. */
export async function openKeptRun(id: string): Promise<void> {
  const held = useViewer.getState()[id]?.entry;
  const entry = held ?? (await recall(id));
  if (!entry) return;
  const { task } = entry.run.request;
  const { own } = useWorkspace.getState();
  if (own[`${task}Run`] === id && isSameConversation(requestOf(own, task), entry.run.request)) {
    goTo({ view: 'run', task });
    endVisit();
  } else visitRun(entry.source === 'file' ? 'file' : 'history', entry, cursorAtFork(entry));
}

export function cursorAtFork({ fork, run }: Entry): Partial<Cursor> {
  return fork ? { token: fork.at, attempt: run.attempts[0]!.number } : {};
}
