import type { Settings } from '../../../decoding/settings.ts';
import type { TaskName } from '../../../decoding/trace.ts';
import { type Draft, FIRST_DRAFT, type Field } from './draft.ts';

export const VIEWS = ['run', 'compare', 'batch', 'evaluate'] as const;
export const SIDES = ['database', 'settings', 'history'] as const;
export const SOURCE_NAMES = {
  lesson: 'a lesson',
  link: 'a link',
  file: 'a run file',
  history: 'a past run',
  script: 'a script',
  evaluation: 'an evaluation',
  spread: 'one seed of a spread',
};

/** A view of the page, and the task that it is on. */
export interface Place {
  view: (typeof VIEWS)[number];
  task: TaskName;
}

/** A lesson, a link or a past run, in a draft of its own. At its place, it is shown instead of the user's draft. */
export interface Visit extends Place {
  id: string;
  source: keyof typeof SOURCE_NAMES;
  draft: Draft;
  /** What it brought, or has been changed in it. Taking it over takes these. */
  fields: Field[];
  /** For one seed of a spread: the visit that showed the spread, unless the user's own draft did. */
  parent?: Visit;
}

/** What one tab of the browser holds. */
export interface Workspace extends Place {
  side: (typeof SIDES)[number];
  own: Draft;
  visit: Visit | null;
}

export const FIRST_WORKSPACE: Workspace = {
  view: 'run',
  task: 'python',
  side: 'database',
  own: FIRST_DRAFT,
  visit: null,
};

export function visitOnShow({ view, task, visit }: Workspace): Visit | null {
  return visit?.view === view && visit.task === task ? visit : null;
}

/** The draft that the controls show. */
export function draftOnShow(workspace: Workspace): Draft {
  return visitOnShow(workspace)?.draft ?? workspace.own;
}

/** The settings that the controls show: in the Compare view, those of the chosen column. */
export function settingsOnShow(workspace: Workspace): Settings {
  const { variants, variant, settings } = draftOnShow(workspace);
  return workspace.view === 'compare' ? variants[variant]! : settings;
}
