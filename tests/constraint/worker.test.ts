import { expect, onTestFinished, test } from 'vitest';
import { createConstraints } from '../../src/core/constraints.ts';
import { expose } from '../../src/core/rpc.ts';
import { nodeThread } from '../../src/platform/node/threads.ts';

const USE = { isEnforced: true, followsThinking: false };

test('a stop gives up the compiling of every run, begun or not', async () => {
  const begun = Promise.withResolvers();
  let workers = 0;
  function startEndless() {
    workers++;
    const { port1, port2 } = new MessageChannel();
    expose({ start() {}, setVocabulary() {}, compile: () => new Promise(() => begun.resolve()) }, port2);
    return { port: port1, terminate: () => port1.close() };
  }
  const constraints = createConstraints(startEndless, () => ['a']);
  const stopping = new AbortController();
  const compiling = Promise.allSettled([1, 2, 3].map(() => constraints.compile({ regex: 'a' }, USE, stopping.signal)));
  await begun.promise;
  stopping.abort();
  expect((await compiling).map(({ reason }) => reason.name)).toEqual(Array(3).fill('AbortError'));
  expect(workers).toBe(1);
});

test("another run's long pass does not count against the time for a mask", async () => {
  const limits = { compileMs: 30_000, matchMs: 1000 };
  const constraints = createConstraints(nodeThread('constraint-thread.ts'), () => ['a', 'b'], limits);
  onTestFinished(constraints.close);
  const grammar = await constraints.compile({ regex: 'a+' }, USE);
  await new Promise(setImmediate);
  const mask = grammar.after([0]);
  for (let tick = 0; tick < 50; tick++) await null;
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
  expect((await mask).bits[0] & 3).toBe(1);
});
