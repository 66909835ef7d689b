import type { LoadedModel } from '../../model/load-plan.ts';
import type { Speeds } from '../../model/speeds.ts';

const figure = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

const inColumns = (values: number[]): string => values.map((value) => figure(value).padStart(5)).join(' ');

/** What was measured, and on what, as plain text for a bug report. It holds no prompt. */
export function deviceReport(
  { model: { info }, facts }: LoadedModel,
  { promptTokens, promptMs, passes, shared }: Speeds,
): string {
  const lines = {
    Model: `${info.name}, ${info.weights}${info.onnx ? `, ${info.onnx.file}` : ''}`,
    Backend: info.backend === 'webgpu' ? 'WebGPU' : `CPU (${info.backendNote})`,
    ...(info.backend === 'wasm' && { Threads: `${info.threads} of ${navigator.hardwareConcurrency} logical cores` }),
    ...facts,
    Prompt: `${figure((1000 * promptTokens) / promptMs)} tokens/s, over ${promptTokens} tokens`,
    Answer: `${figure(1000 / passes[0]!.ms)} tokens/s, without speculation`,
    ...(shared && {
      'Answers at once': `${figure((1000 * shared.sequences) / shared.ms)} tokens/s, over ${shared.sequences} sequences`,
    }),
    'Rows in a pass': inColumns(passes.map(({ rows }) => rows)),
    'Its time in ms': inColumns(passes.map(({ ms }) => ms)),
    Browser: navigator.userAgent,
  };
  return Object.entries(lines)
    .map(([label, value]) => `${label}: ${value}`)
    .join('\n');
}
