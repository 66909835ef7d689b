/** A browser in Node: tabs that each have their own modules and sessionStorage, and share all other storage. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { Control } from '../../src/decoding/control.ts';
import { runRequest } from '../../src/decoding/run.ts';
import { readRunFile, writeRunFile } from '../../src/formats/run-file.ts';
import { textTask } from '../../src/tasks/text/task.ts';
import { reciter } from '../decoding/scripted.ts';
import { Channel, clearProfile, webStorage } from './profile.ts';

const PUBLIC = join(import.meta.dirname, '../../public');
const STATE = join(import.meta.dirname, '../../src/app/state');

const lessons = new Map();
vi.doMock('../../src/app/state/sharing/run-files.ts', () => ({
  runFiles: {
    write: writeRunFile,
    read: (file, name) =>
      name.endsWith('.decodescope')
        ? (lessons.get(name) ?? lessons.set(name, readRunFile(file, name)).get(name))
        : readRunFile(file, name),
  },
}));

/** Empties the browser. `stored` is what its localStorage starts with, as values. */
export function newProfile(stored = {}) {
  const items = Object.entries(stored).map(([key, value]) => [key, JSON.stringify(value)]);
  const globals = {
    localStorage: webStorage(clearProfile(Object.fromEntries(items)).local),
    BroadcastChannel: Channel,
    navigator: {},
    crossOriginIsolated: false,
    location: { hash: '' },
    history: { replaceState() {} },
    addEventListener() {},
    fetch: async (path) => new Response(readFileSync(join(PUBLIC, path))),
  };
  for (const [name, value] of Object.entries(globals)) vi.stubGlobal(name, value);
}

const MODULES = [
  ...[
    'compare',
    'constraint',
    'controls',
    'conversation',
    'examples',
    'generation',
    'history',
    'lessons',
    'model',
    'notice',
    'prompt',
    'recall',
    'requests/importing',
    'sql/queries',
  ],
  ...[
    'start',
    'steering',
    'viewer',
    'visits',
    'what-if',
    'undo/list',
    'undo/undo',
    'workspace/store',
    'workspace/workspace',
  ],
];

/** Opens the page, and gives all its actions. `front` must be called on coming from another tab. */
export async function openTab(session = {}) {
  const sessionStorage = webStorage(session);
  const front = () => vi.stubGlobal('sessionStorage', sessionStorage);
  front();
  vi.resetModules();
  const tab = { front, requests: [] };
  for (const name of MODULES) Object.assign(tab, await import(join(STATE, `${name}.ts`)));
  await tab.start();
  return Object.assign(tab, {
    /** Waits for the history to be written. */
    settle: () => tab.loadHistory(),
    reload() {
      tab.leavePage();
      return openTab(session);
    },
    loadReciter: (info = {}) => tab.useModel.setState({ engine: reciterEngine(tab.requests, info) }),
  });
}

function reciterEngine(requests, info) {
  const setup = reciter(['a', 'b', 'c'], undefined, info);
  setup.tokenizer.label = String;
  let control = new Control();
  return {
    info: setup.model.info,
    step: () => control.step(),
    stop: () => control.stop(),
    async generate(request, { onEvent, paused }) {
      requests.push(request);
      control = new Control(paused);
      for await (const event of runRequest(request, { ...setup, task: textTask(request.prompt), control })) {
        onEvent(event);
      }
    },
  };
}
