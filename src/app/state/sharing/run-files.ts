import { createQueue } from '../../../common/queue.ts';
import type { Remote } from '../../../core/rpc.ts';
import { Supervisor } from '../../../core/supervisor.ts';
import type { Run } from '../../../decoding/trace.ts';
import { webWorker } from '../../../platform/browser/threads.ts';
import type { RunFileCodec } from './run-file.worker.ts';

/** Copying a long trace to a worker in one message would freeze the page, so its lists go in slices of this length. */
const SLICES = { steps: 64, previews: 4, rounds: 64 };

const worker = new Supervisor<RunFileCodec>({
  start: webWorker(() => new Worker(new URL('./run-file.worker.ts', import.meta.url), { type: 'module' })),
  deathError: (cause) => new Error(`The reader of run files failed: ${cause}.`),
});
// Nearly every visit opens a run at once, so the worker starts while that is fetched.
worker.call(async () => {}).catch(() => {});
const inTurn = createQueue();

async function write(codec: Remote<RunFileCodec>, run: Run): Promise<Blob> {
  const attempts = run.attempts.map((attempt) => ({
    ...attempt,
    steps: [],
    ...(attempt.previews && { previews: [] }),
    ...(attempt.rounds && { rounds: [] }),
  }));
  await codec.begin({ ...run, attempts });
  for (const [index, attempt] of run.attempts.entries()) {
    for (const list of ['steps', 'previews', 'rounds'] as const) {
      const items = attempt[list] ?? [];
      for (let from = 0; from < items.length; from += SLICES[list]) {
        await codec.append(index, list, items.slice(from, from + SLICES[list]));
      }
    }
  }
  return codec.finish();
}

/** Reads and writes run files, in a worker. */
export const runFiles = {
  read: (file: Blob, name: string): Promise<Run> => worker.call((codec) => codec.read(file, name)),
  write: (run: Run): Promise<Blob> => inTurn(() => worker.call((codec) => write(codec, run))),
};
