import * as z from 'zod/mini';
import { setDeadline } from '../../../common/deadline.ts';
import { createQueue } from '../../../common/queue.ts';
import type { TestResult } from '../../../decoding/trace.ts';
import { type Suite, suiteOf } from '../testing/tests.ts';
import { decisiveResult, type Report, Results } from './results.ts';

/** An answer, alone or after code that its prompt gave. The two keep their own line numbers. */
export type Code =
  | string
  | {
      given: string;
      answer: string;
      /** Text that names the function which was asked for, to be given to `check(candidate)`. */
      asked?: string;
    };

export interface Limits {
  /** Of running time, for each test. Time in which the machine is busy with other work does not count. */
  seconds: number;
  /** Of printed text, for each test. */
  characters: number;
  /** Of Python's memory. */
  megabytes: number;
}

/**
 * Runs the code and then each text of tests, all in one namespace of a new interpreter. It gives one result for each
 * text, or with `byTest` one for each test in them. Rejects only if Python cannot be started, or is lost.
 */
export type RunPython = (
  code: Code,
  tests: string[],
  limits?: Partial<Limits>,
  options?: { byTest?: boolean },
) => Promise<TestResult[]>;

export interface Job {
  given: string;
  answer: string;
  asked: string;
  suites: Suite[];
  limits: Limits;
  /** Makes `lru_cache` slower, but lets it recurse as deeply as in CPython. */
  cachesInPython: boolean;
}

/** Where interpreters come from. */
export interface Interpreters {
  /**
   * Ends the last interpreter, and gives the port of a new one once that is ready for its job. An `Error` that comes
   * through the port means that the interpreter is lost, as when its browser has crashed.
   */
  open(): Promise<MessagePort>;
  /** Called when an interpreter has fallen silent, which may have taken more than itself along. */
  reset(): void;
}

/** An interpreter that was lost before it began its job, as a spare one can be, is replaced without a word. */
interface Loss {
  error: Error;
  hadBegun: boolean;
}

const LIMITS: Limits = { seconds: 1, characters: 10_000, megabytes: 256 };
const RANGES = { seconds: [0.01, 600], characters: [100, 10_000_000], megabytes: [64, 2048] } as const;
/** Sleep, and one long step such as `9 ** 9 ** 9`, escape the count of running time. The clock on the wall ends them. */
const wallSeconds = ({ seconds }: Limits): number => 8 + 2 * seconds;

/** Runs one job at a time, and keeps an interpreter ready for the next. */
export function createRunner(interpreters: Interpreters): RunPython {
  const inTurn = createQueue();
  let spare: Promise<MessagePort> | undefined;

  async function run(job: Job): Promise<TestResult[][]> {
    const waiting = spare;
    spare = undefined;
    const results = await collect(await (waiting ?? interpreters.open()), job, interpreters);
    if ('error' in results) {
      if (waiting && !results.hadBegun) return run(job);
      throw results.error;
    }
    spare = interpreters.open();
    spare.catch(() => (spare = undefined));
    return results.overflowed && !job.cachesInPython ? run({ ...job, cachesInPython: true }) : results.bySuite();
  }

  return async (code, tests, limits, options) => {
    const job = jobOf(code, tests, limits);
    if (tests.length === 0) return [];
    const suites = await inTurn(() => run(job));
    if (options?.byTest) return suites.flat();
    return suites.map((results, index) => ({
      ...decisiveResult(results),
      source: tests[index]!,
      output: results.map(({ output }) => output).join(''),
    }));
  };
}

/** Scripts call the runner too, so its arguments are checked. */
function jobOf(code: Code, tests: string[], changes: Partial<Limits> = {}): Job {
  const { given, answer, asked = '' } = typeof code === 'object' && code ? code : { given: '', answer: code };
  if (typeof given !== 'string' || typeof answer !== 'string') throw new TypeError('The code must be a string.');
  if (!z.array(z.string()).safeParse(tests).success) throw new TypeError('The tests must be a list of strings.');
  for (const [name, value] of Object.entries(changes)) {
    if (!Object.hasOwn(LIMITS, name)) throw new RangeError(`There is no limit named "${name}".`);
    const [least, most] = RANGES[name as keyof Limits];
    if (!(typeof value === 'number' && value >= least && value <= most)) {
      throw new RangeError(`${name} is ${value}, but must be a number from ${least} to ${most}.`);
    }
  }
  const limits = { ...LIMITS, ...changes };
  const suites = tests.map(suiteOf);
  // A text of nothing but comments still gets its result.
  for (const suite of suites) if (suite.tests.length === 0) suite.tests.push({ source: suite.program, lastLine: 1 });
  limits.characters = Math.floor(limits.characters);
  return { given, answer, asked, suites, limits, cachesInPython: false };
}

function collect(port: MessagePort, job: Job, interpreters: Interpreters): Promise<Results | Loss> {
  return new Promise((resolve) => {
    const results = new Results(job.suites, 2 * job.limits.characters);
    const seconds = wallSeconds(job.limits);
    let inTime = setDeadline(seconds * 1000, giveUp);
    let hadBegun = false;

    function add(message: unknown): void {
      inTime();
      if (message instanceof Error) {
        port.close();
        resolve({ error: message, hadBegun });
        return;
      }
      hadBegun = true;
      results.add(message);
      if (results.isComplete) {
        port.close();
        resolve(results);
      } else inTime = setDeadline(seconds * 1000, giveUp);
    }

    function giveUp(): void {
      interpreters.reset();
      add({ status: 'timeout', output: '', detail: `No result after ${seconds} s`, fatal: true } satisfies Report);
    }

    port.onmessage = ({ data }) => add(data);
    port.postMessage(job);
  });
}
