import { PRESETS } from '../../src/tasks/presets.ts';

export const sampleWith = (fields, seed = 0) => ({
  seed,
  ids: [],
  labels: [],
  mark: 'parses',
  output: '',
  loops: false,
  ...fields,
});

/** A column of samples, each given by its mark or by some of its fields. */
export const columnOf = (samples, request = {}) => ({
  request: { task: 'python', prompt: 'p', settings: PRESETS.recommended, ...request },
  samples: samples.map((each, seed) => sampleWith(typeof each === 'string' ? { mark: each } : each, seed)),
});
