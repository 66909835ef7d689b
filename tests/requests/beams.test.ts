import { expect, test } from 'vitest';
import { runRequestOf } from '../../src/core/scripting/generate-request.ts';
import { exportRequest, writeJson } from '../../src/formats/requests/export.ts';
import { importRequest } from '../../src/formats/requests/import.ts';

const model = { name: 'tiny', vocabSize: 100, contextLength: 512, eosIds: [2], generationConfig: {} };
const read = (body, engine?) => importRequest({ prompt: 'Hi', ...body }, { engine }, model);
const exported = (target, settings) =>
  exportRequest(runRequestOf({ task: 'text', prompt: 'Hi', preset: 'greedy', settings }, model), target, model);
const BEAMS = { num_beams: 4, length_penalty: 2 };

test("transformers' beams are exported and imported, without the idle temperature", async () => {
  const { body, differences } = await exported('transformers', { ...BEAMS, temperature: 0.8, top_k: 5 });
  expect(body).toMatchObject({ ...BEAMS, do_sample: false });
  expect(body).not.toHaveProperty('temperature');
  expect(differences).toEqual([]);
  expect(writeJson(body, 'transformers')).toContain('"length_penalty": 2.0');
  const { request, ignored } = read({ ...BEAMS, early_stopping: false });
  expect(request.settings).toMatchObject({ ...BEAMS, engine: 'transformers' });
  expect(ignored).toEqual([]);
});

test.each(['vllm', 'llama.cpp', 'ollama'])('%s gets a greedy request, and a remark', async (target) => {
  const { body, differences } = await exported(target, { ...BEAMS, temperature: 0.8 });
  expect(JSON.stringify(body)).not.toMatch(/beams|length_penalty/);
  expect((body.options ?? body).temperature).toBe(0);
  expect(differences.join()).toMatch(/beam search.*The request is greedy/i);
});

test('what beam search cannot honour is listed, and a request without beams switches them off', () => {
  const fields = ({ ignored }) => ignored.map(({ field }) => field).sort();
  const sampled = read({ ...BEAMS, do_sample: true, early_stopping: true, num_beam_groups: 2 });
  expect(fields(sampled)).toEqual(['do_sample', 'early_stopping', 'num_beam_groups']);
  const vllm = read({ use_beam_search: true, length_penalty: 2 }, 'vllm');
  expect(fields(vllm)).toEqual(['length_penalty', 'use_beam_search']);
  expect(vllm.request.settings).toMatchObject({ num_beams: 1, length_penalty: 1 });
  expect(() => read({ num_beams: 17 })).toThrow('num_beams is 17, but must be a whole number from 1 to 16');
});
