import { isSameConversation } from '../../../tasks/text/conversation.ts';
import { changesFor, type Draft, requestOf } from '../workspace/draft.ts';
import { endVisit, goTo, startVisit, useWorkspace } from '../workspace/store.ts';
import type { Visit } from '../workspace/workspace.ts';
import { holdSpread, type SpreadEntry } from './store.ts';

/** What makes a draft show all of a spread's columns. */
export const pointerTo = ({ id, spread }: SpreadEntry): Draft['spread'] => ({
  id,
  columns: [...spread.columns.keys()],
});

/** Shows a spread with its prompt and settings. The user's draft stays as it is. */
export function visitSpread(source: Visit['source'], entry: SpreadEntry): void {
  const { seeds, columns } = entry.spread;
  const { request, gold = '' } = columns[0]!;
  const { settings: _, preset: __, ...prompt } = changesFor(request);
  const variants = columns.map((column) => column.request.settings);
  const sql = request.database !== undefined && {
    database: request.database,
    gold: { sql: gold, question: request.prompt },
  };
  holdSpread(entry);
  startVisit(
    source,
    { view: 'compare', task: request.task },
    { ...prompt, ...sql, variants, variant: 0, compared: [], seeds, spread: pointerTo(entry) },
  );
}

/** Shows a spread of the history: in the user's own draft, if that still shows all of it. */
export function showKeptSpread(entry: SpreadEntry): void {
  const { request } = entry.spread.columns[0]!;
  const { own } = useWorkspace.getState();
  const isOwn =
    own.seeds > 1 && own.spread?.id === entry.id && own.spread.columns.length === entry.spread.columns.length;
  if (isOwn && isSameConversation(requestOf(own, request.task), request)) {
    goTo({ view: 'compare', task: request.task });
    endVisit();
  } else visitSpread(entry.source === 'file' ? 'file' : 'history', entry);
}
