import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { startServer } from '../../src/server/server.ts';

const FILE = '/hub/acme/tiny/resolve/main/model.safetensors';
const WEIGHTS = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 251));

let root;
let hub;
let server;
let asked;
let answerHub;

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'decodescope-'));
  for (const folder of ['site', 'models']) mkdirSync(join(root, folder));
  writeFileSync(join(root, 'site/index.html'), '<html><head></head></html>');
  writeFileSync(join(root, 'site/parser.wasm'), 'wasm');
  writeFileSync(join(root, 'outside.json'), 'outside');
  asked = [];
  answerHub = (response) => response.writeHead(200, { 'Content-Length': WEIGHTS.length }).end(WEIGHTS);
  hub = createServer((incoming, response) => {
    asked.push(`${incoming.method} ${incoming.url}`);
    answerHub(response, incoming);
  });
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  const endpoint = `http://127.0.0.1:${hub.address().port}/`;
  server = await startServer({ siteDir: join(root, 'site'), modelsDir: join(root, 'models'), endpoint, port: 0 });
  vi.spyOn(console, 'error').mockImplementation(() => {});
});

afterEach(async () => {
  await server.close();
  goOffline();
  rmSync(root, { recursive: true });
  vi.restoreAllMocks();
});

function goOffline() {
  hub.close();
  hub.closeAllConnections();
}

/** Unlike `fetch`, this sends the path and the headers exactly as given. */
async function open(path, options = {}) {
  const [response] = await once(request(server.url, { path, agent: false, ...options }).end(), 'response');
  return response;
}

async function get(path, options) {
  const response = await open(path, options);
  return { status: response.statusCode, headers: response.headers, body: Buffer.concat(await response.toArray()) };
}

const saved = () =>
  readdirSync(join(root, 'models'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => entry.name);

const sendHalf = (response, then) =>
  response.writeHead(200, { 'Content-Length': WEIGHTS.length }).write(WEIGHTS.subarray(0, 150_000), then);

describe('the page', () => {
  test.each(['/', '/index.html', '/?view=sql'])('%s is isolated and names the mirror', async (path) => {
    const { headers, body } = await get(path);
    expect(String(body)).toContain('<meta name="decodescope-hub" content="hub/"></head>');
    expect(headers['cross-origin-opener-policy']).toBe('same-origin');
    expect(headers['cross-origin-embedder-policy']).toBe('require-corp');
  });

  test('assets have their type and are isolated too, as workers need', async () => {
    const { headers } = await get('/parser.wasm');
    expect(headers).toMatchObject({
      'content-type': 'application/wasm',
      'cross-origin-embedder-policy': 'require-corp',
    });
  });

  test.each(['/missing.js', '/../outside.json', '/%2e%2e/outside.json', '/%00'])('%s is not found', async (path) => {
    expect((await get(path)).status).toBe(404);
  });

  test('a backwards range does not end the server', async () => {
    await get('/parser.wasm', { headers: { Range: 'bytes=3-1' } }).catch(() => {});
    expect((await get('/')).status).toBe(200);
  });
});

describe('other sites', () => {
  test.each([
    { Host: 'other.example' },
    { Host: 'localhost.other.example' },
    { Host: 'other.example', 'Sec-Fetch-Dest': 'document' },
    { Origin: 'https://other.example' },
    { Origin: 'null' },
    { 'Sec-Fetch-Site': 'cross-site' },
    { 'Sec-Fetch-Site': 'same-site', 'Sec-Fetch-Dest': 'iframe' },
  ])('are refused: %o', async (headers) => {
    for (const path of ['/', '/parser.wasm', FILE]) expect((await get(path, { headers })).status).toBe(403);
    expect(asked).toEqual([]);
  });

  test('may link to the page, but not to a download', async () => {
    const headers = { 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Dest': 'document' };
    expect((await get('/', { headers })).status).toBe(200);
    expect((await get(FILE, { headers })).status).toBe(403);
  });
});

describe('the mirror', () => {
  test('downloads a file once, and then serves it offline', async () => {
    const first = await get(FILE);
    expect(readFileSync(join(root, 'models/acme/tiny/model.safetensors')).equals(WEIGHTS)).toBe(true);
    goOffline();
    for (const { headers, body } of [first, await get(FILE)]) {
      expect(body.equals(WEIGHTS)).toBe(true);
      expect(headers['content-length']).toBe('300000');
    }
    expect(asked).toEqual(['GET /acme/tiny/resolve/main/model.safetensors']);
  });

  test('HEAD gives the size and saves nothing', async () => {
    expect((await get(FILE, { method: 'HEAD' })).headers['content-length']).toBe('300000');
    expect(saved()).toEqual([]);
  });

  test('follows redirects, and unpacks a compressed file', async () => {
    const packed = gzipSync(WEIGHTS);
    answerHub = (response, { url }) =>
      url === '/cdn'
        ? response.writeHead(200, { 'Content-Encoding': 'gzip', 'Content-Length': packed.length }).end(packed)
        : response.writeHead(302, { Location: '/cdn' }).end();
    expect((await get(FILE)).body.equals(WEIGHTS)).toBe(true);
    expect(saved()).toEqual(['model.safetensors']);
  });

  test.each([
    [401, 401],
    [403, 403],
    [404, 404],
    [429, 429],
    [500, 502],
    [200, 502],
  ])('a web page with status %i gives %i, and is not kept', async (status, expected) => {
    const sendFile = answerHub;
    answerHub = (response) => response.writeHead(status, { 'Content-Type': 'text/html' }).end('<html>');
    expect((await get(FILE)).status).toBe(expected);
    answerHub = sendFile;
    expect((await get(FILE)).body.equals(WEIGHTS)).toBe(true);
  });

  test('offline, it remembers which files the hub lacks, and says why others fail', async () => {
    const optional = '/hub/acme/tiny/resolve/main/chat_template.jinja';
    answerHub = (response) => response.writeHead(404).end();
    await get(optional);
    goOffline();
    expect((await get(optional)).status).toBe(404);
    const { status, body } = await get(FILE);
    expect([status, String(body)]).toEqual([502, expect.stringContaining('The hub could not be reached')]);
  });

  test('a download that the hub cuts fails, and leaves nothing', async () => {
    let cut;
    answerHub = (response) => {
      cut = () => response.destroy();
      sendHalf(response);
    };
    const response = await open(FILE);
    cut();
    await expect(response.toArray()).rejects.toThrow();
    expect(saved()).toEqual([]);
  });

  test('streams before the file is whole; cancelling stops the download and leaves nothing', async () => {
    let hubClosed;
    answerHub = (response) => {
      hubClosed = once(response, 'close');
      sendHalf(response);
    };
    const response = await open(FILE);
    await once(response, 'data');
    response.destroy();
    await hubClosed;
    await expect.poll(saved, { timeout: 20_000 }).toEqual([]);
    expect(console.error).not.toHaveBeenCalled();
  });

  test('two requests at once both get the whole file', async () => {
    const waiting = [];
    answerHub = (response) => {
      sendHalf(response);
      if (waiting.push(response) === 2) for (const each of waiting) each.end(WEIGHTS.subarray(150_000));
    };
    const bodies = [...(await Promise.all([get(FILE), get(FILE)])), await get(FILE)];
    expect(bodies.map(({ body }) => body.equals(WEIGHTS))).toEqual([true, true, true]);
    expect(saved()).toEqual(['model.safetensors']);
  });

  test('a folder that cannot be written is named as the cause', async () => {
    writeFileSync(join(root, 'models/acme'), '');
    const { status, body } = await get(FILE);
    expect([status, String(body)]).toEqual([500, expect.stringContaining(join(root, 'models/acme'))]);
  });

  test.each([
    '/hub/acme/tiny/resolve/main/model.py',
    '/hub/acme/tiny/resolve/other/config.json',
    '/hub/acme/../resolve/main/outside.json',
    '/hub/acme/tiny/resolve/main/../../../outside.json',
    '/hub/acme/tiny/resolve/main/..%2f..%2f..%2foutside.json',
    '/hub/acme/tiny/resolve/main/a\\..\\outside.json',
  ])('refuses %s', async (path) => {
    expect((await get(path)).status).toBe(400);
    expect(asked).toEqual([]);
  });

  test('refuses to be written to', async () => {
    expect((await get(FILE, { method: 'PUT' })).status).toBe(405);
  });
});
