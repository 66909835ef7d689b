import { create } from 'zustand';
import { newId } from '../../../common/ids.ts';
import type { Shared } from '../../../formats/link.ts';
import { messagesOf } from '../../../tasks/text/conversation.ts';
import { notify } from '../notice.ts';
import { type DraftLoss, recordLoss } from '../undo/list.ts';
import { type Changes, changedFields, type Draft, type Field, fieldsOf, pick, requestOf, textIn } from './draft.ts';
import { loadWorkspace, saveWorkspace } from './storage.ts';
import { faultIn } from './turns.ts';
import {
  draftOnShow,
  type Place,
  SOURCE_NAMES,
  settingsOnShow,
  type Visit,
  visitOnShow,
  type Workspace,
} from './workspace.ts';

/** Far more than a context of 8,192 tokens holds, and little enough for the page to stay quick. */
export const LONGEST_TEXT = 100_000;

const faults = new Set<string>();

/** This tab's workspace. Only the actions in this file write it, and none of them loses what the user made. */
export const useWorkspace = create<Workspace>(() => loadWorkspace((fault) => faults.add(fault)));

if (faults.size > 0) {
  const message = `Some kept settings could not be used, and now have their preset's value. ${[...faults].join(' ')}`;
  notify({ tone: 'bad', message });
}

/** A draft: the user's own, or the visit with this id. */
export type DraftId = 'own' | (string & {});

export const getDraft = (): Draft => draftOnShow(useWorkspace.getState());

/** Follows a part of the draft on show. */
export function useDraft<Part>(part: (draft: Draft) => Part): Part {
  return useWorkspace((workspace) => part(draftOnShow(workspace)));
}

/** Work that ends later notes this first, since the user may have moved on by then. */
export function draftIdOnShow(): DraftId {
  return visitOnShow(useWorkspace.getState())?.id ?? 'own';
}

/** The request that the controls describe. */
export function requestOfControls(): Shared {
  const workspace = useWorkspace.getState();
  return requestOf(draftOnShow(workspace), workspace.task, settingsOnShow(workspace));
}

/** As `requestOfControls`, but throws if the prompt is empty or a part of it cannot be read. */
export function checkedRequest(): Shared {
  const request = requestOfControls();
  const fault = faultInControls();
  if (fault) throw new Error(fault);
  const texts = [...messagesOf(request).map(({ content }) => content), request.suffix ?? ''];
  if (texts.every((text) => text.trim() === ''))
    throw new Error('The prompt is empty. Type one, or choose an example.');
  return request;
}

/** Why `requestOfControls` lacks something that was typed, if it does. */
export function faultInControls(): string | undefined {
  return useWorkspace.getState().task === 'text' ? faultIn(getDraft()) : undefined;
}

let isSaved = true;

function set(changes: Partial<Workspace>, isEdit = false): void {
  const wasSaved = isSaved;
  isSaved = saveWorkspace({ ...useWorkspace.getState(), ...changes }, isEdit);
  useWorkspace.setState(changes);
  if (wasSaved && !isSaved) {
    notify({ tone: 'bad', message: "The browser's storage is full or switched off, so a reload may lose your draft." });
  }
}

/** Saves once more, in case another tab has since typed over the copy that the two shared. */
export function leavePage(): void {
  const workspace = useWorkspace.getState();
  if (workspace.own.edited.length > 0 || workspace.visit?.draft.edited.length) saveWorkspace(workspace, false);
}

function draftWith(id: DraftId): Draft | undefined {
  const { own, visit } = useWorkspace.getState();
  return id === 'own' ? own : visit?.id === id ? visit.draft : undefined;
}

function write(id: DraftId, changes: Changes, edited?: Field[]): void {
  const before = draftWith(id);
  if (!before) return;
  const draft = { ...before, ...changes, ...(edited && { edited: [...new Set(edited)] }) };
  const visit = useWorkspace.getState().visit!;
  const isEdit = edited !== undefined;
  if (id === 'own') set({ own: draft }, isEdit);
  else set({ visit: { ...visit, draft, fields: [...new Set([...visit.fields, ...fieldsOf(changes)])] } }, isEdit);
}

/** Shows another view, task or side panel. */
export function goTo(place: Partial<Pick<Workspace, 'view' | 'task' | 'side'>>): void {
  set(place);
}

/** Changes what a draft points at, which is not work that could be lost. */
export function point(
  changes: Pick<
    Changes,
    'database' | 'variant' | 'compared' | 'seeds' | 'spread' | 'tint' | 'textForm' | 'pythonRun' | 'sqlRun' | 'textRun'
  >,
  id = draftIdOnShow(),
): void {
  write(id, changes);
}

/** Throws if a text is over the limit. */
export function checkLength(length: number): void {
  if (length <= LONGEST_TEXT) return;
  const [has, limit] = [length, LONGEST_TEXT].map((count) => count.toLocaleString('en'));
  throw new RangeError(`That text has ${has} characters, and the limit is ${limit}. Nothing was changed.`);
}

/** Typing and tuning. Throws, and changes nothing, if a text would grow past the limit. */
export function edit(changes: Changes): void {
  const draft = getDraft();
  for (const field of fieldsOf(changes)) {
    const length = textIn(changes, field)?.length ?? 0;
    if (length > (textIn(draft, field)?.length ?? 0)) checkLength(length);
  }
  write(draftIdOnShow(), changes, [...draft.edited, ...fieldsOf(changes)]);
}

/** The fields of a draft that hold work of the user's. */
export function workIn(draft: Draft): Field[] {
  return draft.edited.filter((field) => textIn(draft, field)?.trim() !== '');
}

interface ReplaceOptions {
  id?: DraftId;
  /** The new values are the user's work too. */
  isWork?: boolean;
  /** The step is listed, but no notice offers it. */
  isQuiet?: boolean;
}

/**
 * Overwrites fields in one step. If any held the user's work, the step can be undone. `cause` ends the sentence "It was
 * replaced by …".
 */
export function replace(changes: Changes, cause: string, options: ReplaceOptions = {}): void {
  const { id = draftIdOnShow(), isWork = false, isQuiet = false } = options;
  const draft = draftWith(id);
  if (!draft) return;
  const changed = changedFields(draft, changes);
  const work = workIn(draft).filter((field) => changed.includes(field));
  const others = draft.edited.filter((field) => !changed.includes(field));
  if (work.length > 0) {
    const { view, task, visit } = useWorkspace.getState();
    const place = id === 'own' ? { view, task } : { view: visit!.view, task: visit!.task };
    const fields = withCompanions(draft, changed);
    recordLoss({ kind: 'draft', place, work, fields, visit: id === 'own' ? null : visit }, `replaced by ${cause}`, {
      isQuiet,
    });
  }
  if (changed.length > 0) write(id, changes, isWork ? [...others, ...changed.filter(isWorkField)] : others);
}

const isWorkField = (field: Field): boolean =>
  !/Run$|^(database|variant|compared|seeds|spread|tint|textForm)$/.test(field);

const columns: Field[] = ['variant', 'compared', 'seeds', 'spread'];
const form: Field[] = ['textForm'];
/** Compare's columns make no sense without their runs and the chosen one, and a text is seen only in its form. */
const COMPANIONS: Partial<Record<Field, Field[]>> = {
  variants: columns,
  textPrompt: form,
  turns: form,
  tools: form,
  suffix: form,
};

/** These fields of a draft, and those that they need. */
export function withCompanions(draft: Draft, fields: Field[]): Changes {
  return pick(draft, [...fields, ...fields.flatMap((field) => COMPANIONS[field] ?? [])]);
}

/** Shows something that is not the user's, over a copy of their draft. Returns the id of that copy. */
export function startVisit(source: Visit['source'], place: Place, changes: Changes): DraftId {
  const draft = { ...useWorkspace.getState().own, ...changes, edited: [] };
  const parent = source === 'spread' && visitOnShow(useWorkspace.getState());
  const visit = { id: newId(), source, ...place, draft, fields: fieldsOf(changes), ...(parent && { parent }) };
  setVisit(visit);
  return visit.id;
}

/** Goes back to the user's own draft, if a visit is on show. */
export function endVisit(): void {
  if (visitOnShow(useWorkspace.getState())) setVisit(null);
}

/** Goes from one seed's run back to the spread that it was opened from. */
export function returnToSpread(): void {
  const visit = visitOnShow(useWorkspace.getState());
  if (visit?.source !== 'spread') return;
  setVisit(visit.parent ?? null);
  goTo({ view: 'compare' });
}

/** Goes back to the user's own draft with `changes`, and with the texts that they typed in the visit on show. */
export function endVisitWith(changes: Changes, cause: string): void {
  const draft = getDraft();
  const typed = workIn(draft).filter((field) => textIn(draft, field) !== undefined);
  setVisit(null, typed);
  replace({ ...pick(draft, typed), ...changes }, cause, { isWork: true });
}

/** The user's work in the present visit can be brought back by Undo, except for the fields that are `taken` along. */
function setVisit(next: Visit | null, taken: Field[] = []): void {
  const { visit } = useWorkspace.getState();
  const work = visit ? workIn(visit.draft).filter((field) => !taken.includes(field)) : [];
  if (visit && work.length > 0) {
    const place = { view: visit.view, task: visit.task };
    // Leaving a what-if is too common to announce.
    const isQuiet = work.every((field) => textIn(visit.draft, field) === undefined);
    recordLoss(
      { kind: 'draft', place, work, fields: withCompanions(visit.draft, work), visit },
      `left in ${SOURCE_NAMES[visit.source]}`,
      { isQuiet },
    );
  }
  set({ visit: next, ...(next && { view: next.view, task: next.task }) });
}

/** Makes the visit on show the user's own draft. */
export function takeOverVisit(): void {
  const visit = visitOnShow(useWorkspace.getState());
  if (!visit) return;
  replace(withCompanions(visit.draft, visit.fields), 'what you took over', { id: 'own', isWork: true });
  set({ visit: null });
}

/** Puts back what a step replaced, and shows it. What that replaces can be put back in turn. */
export function restoreDraft({ place, fields, visit }: DraftLoss): void {
  if (visit && useWorkspace.getState().visit?.id !== visit.id) setVisit(visit);
  goTo(place);
  if (!visit) endVisit();
  replace(fields, 'Undo', { isWork: true, isQuiet: true });
}
