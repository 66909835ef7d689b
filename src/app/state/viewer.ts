import { create } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { Attempt, Run } from '../../decoding/trace.ts';
import { answerOf } from '../../decoding/trace.ts';
import type { CellPlace } from './blocks.ts';
import { draftIdOnShow, point, useWorkspace } from './workspace/store.ts';
import { draftOnShow, type Workspace } from './workspace/workspace.ts';

/** Where a run came from. */
export interface Provenance {
  id: string;
  createdAt: number;
  /** `live` was made in this browser; the others are recordings. */
  source: 'live' | 'file' | 'lesson';
  /** For a branch: the id of the run that it descends from, and the index of the token at which it left its parent. */
  fork?: { root: string; at: number };
  /** It ran beside others, so its times say nothing of its settings. */
  sharedPasses?: boolean;
}

export interface Entry extends Provenance {
  run: Run;
}

/** A place in a run. Null follows the answer: the newest or final attempt, and its last token. */
export interface Cursor {
  attempt: number | null;
  token: number | null;
  /** In block mode: a cell of the grid, which is inspected in place of the token. */
  cell: CellPlace | null;
  /** In a replay, the tokens after the cursor are not shown yet. */
  replay: 'off' | 'playing' | 'paused';
}

type Shown = Cursor & { entry: Entry };

/** The runs that the drafts point at, unpacked, by id. */
export const useViewer = create<Record<string, Shown>>(() => ({}));

const FOLLOW: Cursor = { attempt: null, token: null, cell: null, replay: 'off' };

/** Takes in a run that a draft is about to point at. */
export function hold(entry: Entry, cursor: Partial<Cursor> = {}): void {
  useViewer.setState({ [entry.id]: { ...FOLLOW, ...cursor, entry } });
}

export function keepOnly(ids: string[]): void {
  useViewer.setState((held) => Object.fromEntries(Object.entries(held).filter(([id]) => ids.includes(id))), true);
}

/** Makes a run the one that a draft shows for its task. The controls stay as they are. */
export function show(entry: Entry, draft = draftIdOnShow(), cursor: Partial<Cursor> = {}): void {
  hold(entry, cursor);
  point({ [`${entry.run.request.task}Run`]: entry.id }, draft);
}

/** Replaces a run with its later self, if it is held. */
export function refresh(entry: Entry): void {
  const shown = useViewer.getState()[entry.id];
  if (shown) useViewer.setState({ [entry.id]: { ...shown, entry } });
}

function runIdOnShow(workspace: Workspace): string {
  return draftOnShow(workspace)[`${workspace.task}Run`] ?? '';
}

export function moveCursor(change: Partial<Cursor>, id = runIdOnShow(useWorkspace.getState())): void {
  const shown = useViewer.getState()[id];
  if (shown) useViewer.setState({ [id]: { ...shown, ...change } });
}

/** What the views look at. */
export interface Focus {
  entry: Entry;
  run: Run;
  attempt: Attempt;
  /** The chosen token. It is -1 while the attempt has none. */
  index: number;
  cell: CellPlace | null;
  replay: Cursor['replay'];
  /** Whether the cursor moves on as the run grows. */
  following: boolean;
}

function focusOf(shown: Shown | undefined): Focus | null {
  if (!shown) return null;
  const { entry, token, cell, replay } = shown;
  const attempt = entry.run.attempts.find(({ number }) => number === shown.attempt) ?? answerOf(entry.run);
  if (!attempt) return null;
  const index = Math.min(token ?? Infinity, attempt.steps.length - 1);
  return { entry, run: entry.run, attempt, index, cell, replay, following: token === null };
}

export function getFocus(): Focus | null {
  return focusOf(useViewer.getState()[runIdOnShow(useWorkspace.getState())]);
}

/** Follows a part of the focus, and renders again only when that part changes. */
export function useFocus<Part>(pick: (focus: Focus | null) => Part): Part {
  const id = useWorkspace(runIdOnShow);
  return useViewer(useShallow((viewer) => pick(focusOf(viewer[id]))));
}

/** Chooses a token of the attempt on show. Choosing the newest token of a live attempt follows it again. */
export function selectToken(index: number): void {
  const focus = getFocus();
  if (!focus) return;
  const { number, steps, end } = focus.attempt;
  if (!end && index >= steps.length - 1) moveCursor(FOLLOW);
  else moveCursor({ attempt: number, cell: null, token: Math.max(0, Math.min(index, steps.length - 1)) });
}

export function selectCell(cell: CellPlace | null): void {
  const focus = getFocus();
  if (focus && cell) moveCursor({ attempt: focus.attempt.number, token: positionOf({ ...focus, cell }), cell });
}

/** The index of the chosen token, or the one that the chosen cell's slot would have. */
export function positionOf({ attempt, index, cell }: Focus): number {
  return cell ? attempt.previews![cell.preview]!.start + cell.slot : index;
}

export function selectAttempt(number: number): void {
  const isLive = !getFocus()?.run.attempts.find((attempt) => attempt.number === number)?.end;
  moveCursor(isLive ? FOLLOW : { ...FOLLOW, attempt: number });
}
