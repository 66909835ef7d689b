import type { Task } from '../decoding/task.ts';
import type { RunRequest } from '../decoding/trace.ts';
import type { CheckPython } from '../python/check.ts';
import { createPythonTask } from '../python/task.ts';
import { type CheckQuery, createSqlTask } from '../sql/task.ts';

/** CPython and SQLite, which live in workers of their own. */
export interface Judges {
  checkPython: CheckPython;
  checkQuery: CheckQuery;
}

export async function createTask(request: RunRequest, judges: Judges): Promise<Task> {
  switch (request.task) {
    case 'python':
      return createPythonTask(request, (...args) => judges.checkPython(...args));
    case 'sql':
      return createSqlTask(request, (...args) => judges.checkQuery(...args));
    case 'text':
      return textTask(request.prompt);
  }
}

/** Plain text has no stop rule of its own, and every answer is valid. */
export function textTask(message: string): Task {
  return {
    message,
    opening: '',
    watch: () => ({ read: () => ({ stops: [] }) }),
    judge: async (output) => ({ output, valid: true, completionScore: 0 }),
  };
}
