import { type Finished, runAttempt } from '../attempt.ts';
import { labeller, type RunContext } from '../context.ts';
import { inOrder } from '../in-order.ts';
import type { AttemptStart } from '../start.ts';
import { type Branch, failsTests, type TraceEvent, type Verdict } from '../trace.ts';
import { ladder } from './ladder.ts';
import { repair } from './repair.ts';
import { rewind } from './rewind.ts';
import type { Failure, Retry, Strategy } from './strategy.ts';

/** After a failed attempt, the first of these that offers a retry makes the next. */
const STRATEGIES = [repair, rewind, ladder];

type Start = Omit<AttemptStart, 'number'>;

/** The search for one answer. */
interface Answer extends Pick<Failure, 'attempts' | 'settlesForValid'> {
  first: Start;
  /** How its next attempt begins, if it gets one. */
  next: Start | undefined;
}

/** Makes the attempts of a run, and numbers them. */
export class Search {
  /** Whether any attempt followed a failed one. */
  retried: boolean;
  readonly #context: RunContext;
  readonly #strategies: Strategy[];
  readonly #isForced: boolean;
  #number: number;

  constructor(context: RunContext, branch: Branch | undefined) {
    this.#context = context;
    this.#strategies = STRATEGIES.map((create) => create(context));
    this.#isForced = Boolean(branch?.forced || branch?.text);
    this.#number = branch?.attempt ?? 1;
    this.retried = this.#number > 1;
  }

  /** Makes attempts until one passes or no strategy has another, and returns the best. */
  async *answer(first: Start): AsyncGenerator<TraceEvent, Finished> {
    return (yield* this.answers([first]))[0]!;
  }

  /**
   * The same for several answers, in rounds: their first attempts at once, then the retries of those that failed, and so
   * on. So an attempt's number, which its draws go by, does not depend on which of them is faster.
   */
  async *answers(firsts: Start[]): AsyncGenerator<TraceEvent, Finished[]> {
    // A fresh attempt would undo a branch, so failed tests do not start one.
    const answers = firsts.map(
      (first): Answer => ({ first, next: first, attempts: [], settlesForValid: !!first.given?.length }),
    );
    for (let open = answers; open.length > 0; open = open.filter(({ next }) => next)) {
      const round = open.map(({ first: { ballot }, next }, index) =>
        // Their events come out later than they are made, so each brings its own labels.
        runAttempt(
          { ...this.#context, ...(index > 0 && { newLabels: labeller(this.#context.tokenizer) }) },
          { ...next!, ...(ballot && { ballot }), number: this.#number++ },
        ),
      );
      for (const [index, attempt] of (yield* inOrder(round, this.#context.settings.mode === 'token')).entries()) {
        open[index]!.attempts.push(attempt);
        open[index]!.next = await this.#nextStart(open[index]!, attempt);
      }
      if (this.#context.control.stopped) break;
      this.retried ||= open.some(({ next }) => next);
    }
    return answers.map(({ attempts }) => bestOf(attempts));
  }

  async #nextStart(answer: Answer, attempt: Finished): Promise<Start | undefined> {
    const { first, attempts, settlesForValid } = answer;
    const { verdict } = attempt.end;
    if ((verdict.valid && !failsTests(verdict)) || this.#context.control.stopped) return undefined;
    const given = pinnedIn(attempts[0]!, this.#isForced, first.given);
    const hasValid = bestOf(attempts).end.verdict.valid;
    const retry = await this.#retry({ failed: attempt, attempts, hasValid, settlesForValid, pinned: given.length });
    answer.settlesForValid ||= !!retry?.settlesForValid;
    return retry && { rung: retry.rung, given, ...(retry.restart && { restart: retry.restart }) };
  }

  async #retry(failure: Failure): Promise<Retry | undefined> {
    for (const strategy of this.#strategies) {
      const retry = await strategy(failure);
      if (retry) return retry;
    }
    return undefined;
  }
}

/** The tokens that every later attempt begins with: those of a branch, up to the last that the user chose. */
function pinnedIn({ steps }: Finished, isForced: boolean, given: readonly number[] = []): readonly number[] {
  return isForced ? given : given.slice(0, steps.findLastIndex(({ changedBy }) => changedBy === 'user') + 1);
}

const bestOf = (attempts: Finished[]): Finished =>
  attempts.reduce((best, next) => (isBetter(next, best) ? next : best));

/** Of valid attempts, the one that passes more tests. Of others, the more complete, and then the longer. */
function isBetter(attempt: Finished, than: Finished): boolean {
  const [a, b] = [attempt.end.verdict, than.end.verdict];
  if (a.valid !== b.valid) return a.valid;
  if (a.valid) return testsPassed(a) > testsPassed(b);
  return (a.completionScore - b.completionScore || attempt.steps.length - than.steps.length) > 0;
}

function testsPassed({ tests = [] }: Verdict): number {
  return tests.filter(({ status }) => status === 'passed').length;
}
