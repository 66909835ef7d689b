import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { MODELS_DIR, SITE_DIR } from './folders.ts';
import { hubEndpoint } from './mirror.ts';
import { reasonOf } from './reply.ts';
import { type RunningServer, type ServerOptions, startServer } from './server.ts';

const DEFAULT_PORT = 4180;
const USAGE = `Usage: npm start -- [--port N] [--models DIR]

  --port N      Port on 127.0.0.1 (default: ${DEFAULT_PORT}, or a free one if that is taken)
  --models DIR  Folder for downloaded checkpoints (default: DECODESCOPE_MODELS, or models/hub)

HF_ENDPOINT names the hub to download from (default: https://huggingface.co).`;

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: { port: { type: 'string' }, models: { type: 'string' }, help: { type: 'boolean', short: 'h' } },
  });
  if (values.help) return console.log(USAGE);

  const endpoint = hubEndpoint();
  if (!/^https?:\/\//.test(endpoint) || !URL.canParse(endpoint)) {
    throw new Error(`HF_ENDPOINT is "${endpoint}", but must be an http or https address.`);
  }
  // npm runs scripts in the project's root, and keeps the folder where the command was typed in INIT_CWD.
  const modelsDir = resolve(process.env.INIT_CWD ?? '', values.models ?? MODELS_DIR);
  const server = await listen({ siteDir: SITE_DIR, modelsDir, endpoint }, values.port);

  console.log(`\nDecodescope is at ${server.url}\nModels are kept in ${modelsDir}. Ctrl+C stops the server.`);
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, server.close);
}

async function listen(options: Omit<ServerOptions, 'port'>, port: string | undefined): Promise<RunningServer> {
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= 65535)) {
    throw new Error(`--port is "${port}", but must be a whole number from 0 to 65535.`);
  }
  try {
    return await startServer({ ...options, port: Number(port ?? DEFAULT_PORT) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    if (port !== undefined) throw new Error(`Port ${port} is taken. Name another, or leave out --port.`);
    return startServer({ ...options, port: 0 });
  }
}

main().catch((error) => {
  console.error(`${reasonOf(error)}\n\n${USAGE}`);
  process.exitCode = 1;
});
