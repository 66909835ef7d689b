import { expose } from '../../../core/rpc.ts';
import type { Run } from '../../../decoding/trace.ts';
import { readRunFile, writeRunFile } from '../../../formats/run-file.ts';

/** The run that is being sent over. */
let arriving: Run | undefined;

const codec = {
  read: readRunFile,
  begin(run: Run): void {
    arriving = run;
  },
  append(attempt: number, list: 'steps' | 'previews' | 'rounds', items: unknown[]): void {
    (arriving!.attempts[attempt]![list] as unknown[]).push(...items);
  },
  finish(): Promise<Blob> {
    const file = writeRunFile(arriving!);
    arriving = undefined;
    return file;
  },
};

export type RunFileCodec = typeof codec;

expose(codec);
