import { TEMPERATURE } from '../setting.ts';
import type { Stage } from './stage.ts';

export const temperature: Stage<{ temperature: number }> = {
  name: 'temperature',
  label: 'temperature',
  kind: 'sampler',
  settings: {
    temperature: {
      label: 'Temperature',
      help: 'Divides the logits before the draw: higher flattens the odds, and 0 always takes the leader. Beam search ignores it.',
      ...TEMPERATURE,
      default: 0,
      isIdle: (_, { byBeams }) => byBeams,
    },
  },
  isOn: ({ temperature }) => temperature > 0,
  apply(row, { temperature }) {
    row.temperature *= temperature;
  },
  whatIf: 'answer',
};
