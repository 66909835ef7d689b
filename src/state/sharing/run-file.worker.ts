import { expose } from 'comlink';
import { readRunFile, writeRunFile } from './run-file.ts';

const codec = { read: readRunFile, write: writeRunFile };

export type RunFileCodec = typeof codec;

expose(codec);
