import { expect, test } from 'vitest';
import { fitToModel } from '../../src/state/fit.ts';
import { settingsWith } from '../decoding/scripted.ts';

const plain = {};
const pocket = { thinkEndId: 9, diffusion: { family: 'clover' } };
const thinking = settingsWith({ mode: 'block', thinking: true, dllm_think_end_bias: 5, dllm_think_end_token_id: 9 });

test('a model keeps the settings that it can run', () => {
  expect(fitToModel(thinking, pocket, pocket)).toEqual(thinking);
});

test('the mode becomes one that the model has', () => {
  expect(fitToModel(thinking, plain, pocket)).toMatchObject({ mode: 'token', thinking: false });
  expect(fitToModel(settingsWith({}), { diffusion: { family: 'bd3lm' } }, plain).mode).toBe('block');
});

test("one model's close token is not carried to the next, but a typed one is", () => {
  expect(fitToModel(thinking, { thinkEndId: 70 }, pocket).dllm_think_end_token_id).toBe(70);
  expect(fitToModel(thinking, plain, pocket)).toMatchObject({ dllm_think_end_token_id: null, dllm_think_end_bias: 0 });
  expect(fitToModel(thinking, plain, plain)).toMatchObject({ dllm_think_end_token_id: 9, dllm_think_end_bias: 5 });
});
