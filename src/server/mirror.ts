import { once } from 'node:events';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, stat, writeFile } from 'node:fs/promises';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { saveWhileReading } from './download.ts';
import { isFromOwnPage } from './origin.ts';
import { reasonOf, replyPlain } from './reply.ts';

export interface MirrorOptions {
  /** Files are kept here as `<owner>/<name>/<file>`. */
  modelsDir: string;
  /** The hub's address. */
  endpoint: string;
}

/** Requests whose path starts with this belong to the mirror. */
export const MIRROR_PATH = '/hub/';

// No part may start with a dot or hold a separator or an escape, so the path cannot leave the models folder.
const PART = String.raw`\w[\w.-]{0,127}`;
const CHECKPOINT_FILE = new RegExp(
  String.raw`^${MIRROR_PATH}(${PART}/${PART})/resolve/main/(${PART}\.(?:json|safetensors|jinja))(?:\?.*)?$`,
);
const PASSED_ON = new Set([401, 403, 404, 429]);

/** Adds the tag by which the page learns that it has a mirror. Without it, the page asks the hub itself. */
export function withMirrorTag(html: string): string {
  return html.replace('</head>', '<meta name="decodescope-hub" content="hub/"></head>');
}

/** The hub that `HF_ENDPOINT` names, or the public one. */
export function hubEndpoint(): string {
  return process.env.HF_ENDPOINT || 'https://huggingface.co';
}

/** Answers a request for a hub file from disk, or else from the hub while saving it. Never rejects. */
export async function mirror(
  request: IncomingMessage,
  response: ServerResponse,
  options: MirrorOptions,
): Promise<void> {
  if (!isFromOwnPage(request)) return replyPlain(response, 403, 'The mirror serves only its own page.');
  if (request.method !== 'GET' && request.method !== 'HEAD') return replyPlain(response, 405, 'Use GET or HEAD.');
  const [, model, file] = CHECKPOINT_FILE.exec(request.url ?? '') ?? [];
  if (!model || !file) {
    return replyPlain(response, 400, 'Ask for /hub/<owner>/<name>/resolve/main/<file>: json, safetensors or jinja.');
  }

  const path = join(options.modelsDir, model, file);
  try {
    if (existsSync(path)) await sendSaved(path, response);
    else await sendFromHub(`${options.endpoint.replace(/\/+$/, '')}/${model}/resolve/main/${file}`, path, response);
  } catch (error) {
    const message = `Could not mirror ${file} of ${model}: ${reasonOf(error)}.`;
    if (!wasCancelled(error)) console.error(message);
    replyPlain(response, 500, message);
  }
}

async function sendSaved(path: string, response: ServerResponse): Promise<void> {
  response.writeHead(200, fileHeaders((await stat(path)).size));
  if (response.req.method === 'HEAD') response.end();
  else await pipeline(createReadStream(path), response);
}

async function sendFromHub(url: string, path: string, response: ServerResponse): Promise<void> {
  const cancel = new AbortController();
  response.on('close', () => cancel.abort());
  // A checkpoint's optional files are found by asking for them, so "not there" must also be known offline.
  const absentMark = `${path}.absent`;
  const unavailable = (reason: string): void => {
    if (existsSync(absentMark)) replyPlain(response, 404, 'The hub had no such file when it was last reached.');
    else replyPlain(response, 502, `The hub could not be reached: ${reason}.`);
  };

  let answer: Response;
  try {
    const headers = { 'Accept-Encoding': 'identity' };
    answer = await fetch(url, { method: response.req.method!, headers, signal: cancel.signal });
  } catch (error) {
    return unavailable(reasonOf(error));
  }
  if (answer.status === 404) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(absentMark, '');
  }
  if (PASSED_ON.has(answer.status)) return replyPlain(response, answer.status, `The hub answered ${answer.status}.`);
  if (answer.status !== 200) return unavailable(`it answered ${answer.status}`);
  if (answer.headers.get('Content-Type')?.startsWith('text/html')) return unavailable('a web page came instead');

  const bytes = decodedLength(answer.headers);
  if (answer.body) {
    for await (const chunk of saveWhileReading(answer.body, path, bytes)) {
      if (!response.headersSent) response.writeHead(200, fileHeaders(bytes));
      if (!response.write(chunk)) await once(response, 'drain', { signal: cancel.signal });
    }
  }
  if (!response.headersSent) response.writeHead(200, fileHeaders(bytes));
  response.end();
}

/** `fetch` unpacks a compressed body, whose stated length is then not the file's. */
function decodedLength(headers: Headers): number | null {
  const length = headers.get('Content-Length');
  return length === null || (headers.get('Content-Encoding') ?? 'identity') !== 'identity' ? null : Number(length);
}

function fileHeaders(bytes: number | null): OutgoingHttpHeaders {
  return {
    'Content-Type': 'application/octet-stream',
    'Cache-Control': 'no-store',
    ...(bytes !== null && { 'Content-Length': bytes }),
  };
}

function wasCancelled(error: unknown): boolean {
  const { name, code } = error as NodeJS.ErrnoException;
  return name === 'AbortError' || code === 'ERR_STREAM_PREMATURE_CLOSE';
}
