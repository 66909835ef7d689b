import { setDeadline } from '../../common/deadline.ts';
import { createQueue } from '../../common/queue.ts';
import { messageOf } from '../../common/wording.ts';
import type { Alarm } from '../../tasks/sql/query/clock.ts';
import { type Fault, timeout } from '../../tasks/sql/query/failure.ts';
import type { Session } from '../../tasks/sql/session.ts';
import type { JudgeThreads } from '../platform.ts';
import type { RemoteObject } from '../rpc.ts';
import { Supervisor } from '../supervisor.ts';
import { AlarmBoard } from './alarm-board.ts';
import type { AlarmMessage, SqliteService } from './service.ts';

type RemoteSession = RemoteObject<Session>;

const LOOK_MS = 25;

/** A query that would not stop, and cost its worker. */
class Overrun extends Error {
  readonly query: string;

  constructor({ query, limitMs }: Alarm) {
    super(timeout(limitMs).message);
    this.query = query;
  }
}

/** SQLite in a worker that does one job at a time, and is replaced when a query runs past its limit. */
export class SqlWorker {
  readonly #supervisor: Supervisor<SqliteService>;
  readonly #takeTurn = createQueue();
  #isClosed = false;
  #board: AlarmBoard | undefined;
  #endWatch: (() => void) | undefined;

  constructor({ startSqlite, sharesMemory, idleMs }: JudgeThreads) {
    this.#supervisor = new Supervisor({
      start: startSqlite,
      idleMs,
      deathError: (cause) => new Error(`The SQLite worker failed: ${cause}`),
      prepare: (service, port) => {
        this.#board = sharesMemory ? new AlarmBoard() : undefined;
        port.addEventListener('message', (event) => {
          const { alarm } = (event as MessageEvent<Partial<AlarmMessage>>).data;
          if (alarm !== undefined) this.#watch(alarm);
        });
        return service.start(this.#board?.memory).catch((error) => {
          throw new Error(`SQLite could not be loaded: ${messageOf(error)}`);
        });
      },
    });
  }

  /** Rejects if a query overruns, or with the signal's reason. Aborting ends the job even in mid-query. */
  run<Value>(job: (session: RemoteSession) => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    return this.#takeTurn(async () => {
      signal?.throwIfAborted();
      this.requireOpen();
      const abort = (): void => this.#supervisor.stop(signal?.reason);
      signal?.addEventListener('abort', abort);
      const looking = setInterval(() => this.#look(), LOOK_MS);
      try {
        return await this.#supervisor.call(({ session }) => job(session as unknown as RemoteSession));
      } finally {
        signal?.removeEventListener('abort', abort);
        clearInterval(looking);
        this.#endWatch?.();
      }
    });
  }

  /** Like `run`, but after an overrun the job is given to a new worker, along with the queries not to try again. */
  async runPastTimeouts<Value>(
    job: (session: RemoteSession, overran: Map<string, Fault>) => Promise<Value>,
    signal?: AbortSignal,
  ): Promise<Value> {
    const overran = new Map<string, Fault>();
    for (;;) {
      try {
        return await this.run((session) => job(session, overran), signal);
      } catch (error) {
        if (!(error instanceof Overrun)) throw error;
        overran.set(error.query, { kind: 'timeout', message: error.message });
      }
    }
  }

  /** Starts the worker ahead of need. A failure is left for the first real job to meet. */
  warmUp(): void {
    this.run(async () => {}).catch(() => {});
  }

  /** Closes a database, if this worker is running. */
  release(id: number): void {
    if (this.#supervisor.isRunning) this.run((session) => session.close(id)).catch(() => {});
  }

  /** Final: this and every later job rejects with an `AbortError`. */
  close(): void {
    this.#isClosed = true;
    this.#supervisor.stop();
  }

  requireOpen(): void {
    if (this.#isClosed) throw new DOMException('SQLite has been closed.', 'AbortError');
  }

  /** Whether the board had news. */
  #look(): boolean {
    const news = this.#board?.news();
    if (news !== undefined) this.#watch(news);
    return news !== undefined;
  }

  #watch(alarm: Alarm | null): void {
    this.#endWatch?.();
    if (!alarm) return;
    const strike = (): unknown => this.#look() || this.#supervisor.stop(new Overrun(alarm));
    this.#endWatch = setDeadline(alarm.leftMs, strike);
  }
}
