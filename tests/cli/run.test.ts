import { once } from 'node:events';
import { cpSync, openAsBlob, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { printable } from '../../src/cli/terminal.ts';
import { readRunFile } from '../../src/formats/run-file.ts';
import { MockHub } from '../hub/mock-hub.ts';
import { FIXTURES } from '../model/files.ts';
import { command, folderWith, start } from './command.ts';

const POCKET = ['--model', 'pocket', '--threads', '1'];
const QUESTION = 'How many products are there?';
const savedIn = async (folder) => readRunFile(await openAsBlob(join(folder, 'a.decodescope')), 'a');

test('standard output gets only the query, and the run is saved with its database', async () => {
  const folder = folderWith();
  const args = ['run', '-', ...POCKET, '--database', resolve('public/bakery.sqlite'), '--out', 'a'];
  const { code, out, error } = await command(folder, args, `${QUESTION}\n`);
  expect([code, out]).toEqual([0, 'SELECT count(*) FROM products\n']);
  expect(error).toMatch(/FROM products\n```\n\d+ tokens, ended by fence/);
  const { request, attempts } = await savedIn(folder);
  expect(request).toMatchObject({ task: 'sql', prompt: QUESTION, database: 'bakery' });
  expect(attempts[0].end.verdict).toMatchObject({ output: out.trim(), valid: true });
});

test('an answer that is cut off gives status 2, and its cause', async () => {
  const args = [
    'run',
    QUESTION,
    ...POCKET,
    '--task',
    'sql',
    '--preset',
    'greedy',
    '--set',
    'max_new_tokens=2',
    '--json',
  ];
  const { code, out, error } = await command(folderWith(), args);
  expect([code, JSON.parse(out)]).toMatchObject([2, { valid: false, attempts: [{ tokenIds: { length: 2 } }] }]);
  expect(error).toContain('Invalid: The query was cut off by the token budget.');
});

const ENDLESS = ['--set', 'max_new_tokens=9999', '--set', 'temperature=5', '--set', 'speculation=off'];

test('a run is saved though its reader leaves', async () => {
  const folder = folderWith();
  const { child, ended } = start(folder, ['run', 'Hello', ...POCKET, ...ENDLESS, '--out', 'a']);
  for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
  expect([(await ended).code, (await savedIn(folder)).attempts[0].end.stopReason]).toEqual([141, 'user']);
});

test('text streams as it comes, and Ctrl+C saves what there is, even when npx repeats it', async () => {
  const folder = folderWith();
  const { child, seen, ended } = start(folder, ['run', 'Hello', ...POCKET, ...ENDLESS, '--out', 'a']);
  await vi.waitUntil(() => seen.out, { timeout: 30_000, interval: 1 });
  child.kill('SIGINT');
  await new Promise((resolve) => setTimeout(resolve, 3));
  child.kill('SIGINT');
  const { code, out } = await ended;
  const [{ end }] = (await savedIn(folder)).attempts;
  expect([code, end.stopReason, out.trimEnd()]).toEqual([130, 'user', end.verdict.output.trimEnd()]);
});

test('a model gives the same tokens from the hub, from the models folder, from a folder and as an ONNX export', async () => {
  const hub = await MockHub.start({ 'small/coder': 'models/pocket' });
  onTestFinished(() => hub.close());
  const folder = folderWith();
  const env = { HF_ENDPOINT: hub.url };
  const tokensOf = async (...model) => {
    const args = ['run', 'Hello', '--set', 'max_new_tokens=8', '--json', '--models', 'kept', '--model', ...model];
    const { out, error } = await command(folder, args, '', env);
    expect(error).toMatch(/tokens?, ended by/);
    return JSON.parse(out).attempts[0].tokenIds;
  };
  const downloaded = await tokensOf('small/coder');
  hub.close();
  expect(await Promise.all([tokensOf('small/coder'), tokensOf(resolve('models/pocket'))])).toEqual([
    downloaded,
    downloaded,
  ]);
  for (const part of ['source', 'plain'])
    cpSync(join(FIXTURES, 'onnx', part), join(folder, 'export'), { recursive: true });
  rmSync(join(folder, 'export/model.safetensors'));
  const [exported, checkpoint] = await Promise.all([
    tokensOf('export'),
    tokensOf(join(FIXTURES, 'onnx/source'), '--weights', 'float32'),
  ]);
  expect(exported).toEqual(checkpoint);
});

test.each([
  [['Hi'], 'Name a model with --model'],
  [['Hi', 'there', ...POCKET], 'Give one prompt'],
  [['Hi', '--model', './none'], 'There is no folder ./none.'],
  [['Hi', '--model', './none', '--set', 'top_p=2'], 'top_p is 2, but must be a number from 0 to 1.'],
  [['Hi', ...POCKET, '--set', 'top_p'], '--set is "top_p", but must be NAME=VALUE.'],
  [['Hi', ...POCKET, '--weights', 'int3'], 'weights is "int3"'],
  [['Hi', ...POCKET, '--task', 'text', '--tests', 't.py'], '--tests is for the python task'],
  [['Hi', ...POCKET, '--out', 'none/a'], 'none/a.decodescope cannot be written'],
  [['Hi '.repeat(9000), ...POCKET], 'Shorten the prompt.'],
])('bad request %# fails with its cause', async (args, message) => {
  const outcome = await command(folderWith(), ['run', ...args]);
  expect(outcome).toEqual({ code: 1, out: '', error: expect.stringContaining(message) });
});

test('control characters reach a terminal as text', () => {
  expect(printable('a\x1b[2J\x9b\r\n\té')).toBe('a\\u001b[2J\\u009b\\u000d\n\té');
});

test('generated Python and its tests run, and reach neither a local file nor a local server', async () => {
  const requests = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;
  const folder = folderWith({ 'secret.txt': 'secret' });
  const secret = JSON.stringify(join(folder, 'secret.txt'));
  const tests = `import js
def test_right():
    assert js.Math.max(1, 2) == 2
def test_file():
    assert open(${secret}).read()
def test_file_through_node():
    assert js.process.getBuiltinModule("fs").readFileSync(${secret})
def test_server():
    request = js.XMLHttpRequest.new()
    request.open("GET", "${url}", False)
    request.send()
    assert request.responseText`;
  writeFileSync(join(folder, 't.py'), tests);
  const prompt = 'Write a function that multiplies a number by 12.';
  const { code, out } = await command(folder, [
    'run',
    prompt,
    ...POCKET,
    '--tests',
    't.py',
    '--set',
    'max_retries=1',
    '--json',
  ]);
  const [right, ...reaching] = JSON.parse(out).tests;
  expect([code, right.status]).toEqual([2, 'passed']);
  expect(reaching.map(({ detail }) => detail)).toEqual(
    [/FileNotFoundError/, /AttributeError: process/, /NetworkError/].map((cause) => expect.stringMatching(cause)),
  );
  await fetch(url);
  expect(requests).toHaveLength(1);
});

test.each([
  [['--system', 'Be brief.'], '<|system|>Be brief.<|user|>def f<|assistant|>'],
  [['--raw'], 'def f\n'],
])('with %j the model reads %j', async (options, promptText) => {
  const args = ['run', '-', ...POCKET, ...options, '--set', 'max_new_tokens=1', '--json'];
  expect(JSON.parse((await command(folderWith(), args, 'def f\n')).out)).toMatchObject({ promptText });
});

test('--request runs a curl command under its engine, says what it ignored, and gives way to --set', async () => {
  const body = JSON.stringify({ messages: [{ role: 'user', content: QUESTION }], n_predict: 9, mirostat: 2 });
  const folder = folderWith({ 'r.sh': `curl host/v1/chat/completions -H 'api-key: SECRET' -d '${body}'` });
  const args = ['run', '--request', 'r.sh', ...POCKET, '--set', 'max_new_tokens=2', '--out', 'a'];
  const { code, error } = await command(folder, args);
  expect(code).toBe(0);
  expect(error).toContain('Ignored mirostat');
  expect(error).not.toContain('SECRET');
  const { request } = await savedIn(folder);
  expect(request).toMatchObject({ prompt: QUESTION, settings: { engine: 'llama.cpp', top_k: 40, max_new_tokens: 2 } });
});

test('--count prints an answer for each seed, and says when they cannot differ', async () => {
  const args = ['run', QUESTION, ...POCKET, '--task', 'sql', '--set', 'seed=3', '--count'];
  const { code, out, error } = await command(folderWith(), [...args, '2']);
  expect([code, out]).toEqual([0, [3, 4].map((seed) => `--- seed ${seed}\nSELECT count(*) FROM products\n`).join('')]);
  expect(error).toMatch(/every seed has the same first attempt.*Seed 4: \d+ tokens/s);
  expect((await command(folderWith(), [...args, '65'])).error).toContain('--count is "65"');
});
