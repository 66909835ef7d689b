import { randomUUID } from 'node:crypto';
import { mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';

/**
 * Passes `body` on while saving it. The file appears at `path` only when it is whole, and the last chunk is held back
 * until then, so a reader that got everything can count on the file. A failure or an early return leaves nothing.
 */
export async function* saveWhileReading(
  body: AsyncIterable<Uint8Array>,
  path: string,
  expectedBytes: number | null,
): AsyncGenerator<Uint8Array> {
  await mkdir(dirname(path), { recursive: true });
  const partPath = `${path}.${randomUUID()}.part`;
  const part = await open(partPath, 'wx');
  try {
    let bytes = 0;
    let held: Uint8Array | undefined;
    for await (const chunk of body) {
      await part.appendFile(chunk);
      bytes += chunk.length;
      if (held) yield held;
      held = undefined;
      if (bytes === expectedBytes || expectedBytes === null) held = chunk;
      else yield chunk;
    }
    if (bytes !== (expectedBytes ?? bytes)) throw new Error(`${bytes} of ${expectedBytes} bytes arrived`);
    await part.close();
    await rename(partPath, path);
    if (held) yield held;
  } finally {
    await part.close();
    await rm(partPath, { force: true });
  }
}
