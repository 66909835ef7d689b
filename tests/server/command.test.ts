import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';

function start(args, env = {}) {
  const child = spawn(process.execPath, ['--import', 'tsx', 'src/server/main.ts', ...args], {
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void child.kill());
  return child;
}

async function portOf(child) {
  const [printed] = await once(child.stdout, 'data');
  return /http:\/\/127\.0\.0\.1:(\d+)\//.exec(printed)[1];
}

async function failureOf(child) {
  const [printed, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
  return [code, printed.join('')];
}

test('a second server takes a free port, unless it was told which', async () => {
  const port = await portOf(start([]));
  expect(await portOf(start([]))).not.toBe(port);
  expect(await failureOf(start(['--port', port]))).toEqual([1, expect.stringContaining(`Port ${port} is taken`)]);
});

test.each([
  [['--port', 'high'], {}, '--port is "high"'],
  [['--colour'], {}, "'--colour'"],
  [[], { HF_ENDPOINT: 'nowhere' }, 'HF_ENDPOINT is "nowhere"'],
])('%j with %j is refused with its cause', async (args, env, message) => {
  expect(await failureOf(start(args, env))).toEqual([1, expect.stringContaining(message)]);
});
