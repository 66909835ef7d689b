import { setDeadline } from '../common/deadline.ts';
import { RequestError } from '../common/failure.ts';
import { createQueue } from '../common/queue.ts';
import { messageOf } from '../common/wording.ts';
import type { Grammar } from '../decoding/grammar.ts';
import type { Constraint } from '../decoding/trace.ts';
import type { ConstraintCheck, ConstraintFault, Constraints, Use } from '../tasks/text/constraint/constraint.ts';
import type { ConstraintService } from '../tasks/text/constraint/service.ts';
import type { Remote } from './rpc.ts';
import { type StartThread, Supervisor } from './supervisor.ts';

export const TIME_LIMITS = { compileMs: 30_000, matchMs: 5000 };

export interface ConstraintWorker extends Constraints {
  /** Whether a constraint can be used, and what a mask would leave to the verdict. It needs no model. */
  check(constraint: Constraint): Promise<ConstraintCheck>;
  /** `signal` gives up the compiling, whether it has begun or waits for its turn. */
  compile(constraint: Constraint, use: Use, signal?: AbortSignal): Promise<Grammar>;
  close(): void;
}

/** XGrammar and the validator, in a worker that is replaced if one of them runs away. Only `compile` needs a `vocabulary`. */
export function createConstraints(
  start: StartThread,
  vocabulary?: () => string[],
  limits = TIME_LIMITS,
): ConstraintWorker {
  let hasVocabulary = false;
  const inTurn = createQueue();
  const worker = new Supervisor<ConstraintService>({
    start,
    deathError: (cause) => new Error(`The worker for constraints failed: ${cause}.`),
    prepare(service) {
      hasVocabulary = false;
      return service.start();
    },
  });

  /** `work` is for the error: "Compiling the constraint". */
  function call<Value>(
    work: string,
    limitMs: number,
    job: (service: Remote<ConstraintService>) => Promise<Value>,
    signal?: AbortSignal,
  ): Promise<Value> {
    const overrun = (): void =>
      worker.stop(
        new RequestError(
          'constraint',
          `${work} took over ${limitMs / 1000} seconds, which is the limit. Look for a large count or nested repeats in it.`,
        ),
      );
    const abort = (): void => worker.stop();
    return inTurn(async () => {
      signal?.throwIfAborted();
      signal?.addEventListener('abort', abort);
      let inTime: (() => void) | undefined;
      try {
        return await worker.call((service) => {
          inTime = setDeadline(limitMs, overrun);
          return job(service);
        });
      } catch (error) {
        // XGrammar aborts at any fault, and its memory is then not to be trusted.
        worker.stop();
        const isKnown = error instanceof RequestError || (error as Error).name === 'AbortError';
        throw isKnown ? error : new RequestError('constraint', `${work} failed: ${messageOf(error)}`);
      } finally {
        inTime?.();
        signal?.removeEventListener('abort', abort);
      }
    });
  }

  return {
    check: (constraint) =>
      call('Reading the constraint', limits.matchMs, (service) => service.check(constraint)).then(
        (unenforced) => ({ unenforced }),
        (error: RequestError & ConstraintFault) => {
          if (!(error instanceof RequestError)) throw error;
          const { message, pointer, offset } = error;
          return { fault: { message, ...(pointer && { pointer }), ...(offset !== undefined && { offset }) } };
        },
      ),

    findBreach: (constraint, text) =>
      call('Checking the answer against the constraint', limits.matchMs, (service) =>
        service.findBreach(constraint, text),
      ),

    async compile(constraint, use, signal) {
      let handle: string;
      const compile = (signal?: AbortSignal): Promise<string[]> =>
        call(
          'Compiling the constraint',
          limits.compileMs,
          async (service) => {
            if (!hasVocabulary) await service.setVocabulary(vocabulary!());
            hasVocabulary = true;
            const compiled = await service.compile(constraint, use);
            handle = compiled.handle;
            return compiled.unenforced;
          },
          signal,
        );
      const after: Grammar['after'] = async (ids) => {
        const allowed = await call('Finding the tokens that the constraint allows', limits.matchMs, (service) =>
          service.after(handle, ids),
        );
        return allowed === undefined ? compile().then(() => after(ids)) : allowed;
      };
      return { isEnforced: use.isEnforced, unenforced: await compile(signal), after };
    },

    close: () => worker.stop(),
  };
}
