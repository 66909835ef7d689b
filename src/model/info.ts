import type { RunModel } from '../decoding/trace.ts';

export type Backend = 'webgpu' | 'wasm';
export type WeightFormat = 'float32' | 'int8' | 'int4';

/** A hub id, or the files of a checkpoint. */
export type ModelSource = string | File[];

export interface LoadOptions {
  /** `auto` takes a real GPU if there is one. `webgpu` also accepts a software adapter. */
  backend?: 'auto' | Backend;
  weights?: 'auto' | WeightFormat;
  threads?: number;
}

export interface ModelInfo extends RunModel {
  backend: Backend;
  weights: WeightFormat;
  /** The adapter's name, or why the CPU is used: "this browser has no WebGPU". */
  backendNote: string;
  threads: number;
}

export interface LoadProgress {
  /** `restore` reads converted weights back from browser storage; `start` has no byte count. */
  stage: 'download' | 'restore' | 'start';
  loaded: number;
  total: number;
}

/** `refused` is the hub's 401 or 403, which it also answers for an id that does not exist. */
export type ModelFault = 'refused' | 'missing' | 'network' | 'unsupported' | 'damaged' | 'runtime';

/** Why a model could not be loaded, in words for the user. */
export class ModelError extends Error {
  override name = 'ModelError';
  readonly fault: ModelFault;

  constructor(fault: ModelFault, message: string) {
    super(message);
    this.fault = fault;
  }
}
