import type { ReactNode } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { ramp } from '../../decoding/penalties.ts';
import { changeSettings } from '../../state/controls.ts';
import { act } from '../../state/notice.ts';
import { useFocus } from '../../state/viewer.ts';
import { editedSettings, useWorkspace } from '../../state/workspace.ts';
import { decimal, whole } from '../format.ts';
import { Slider } from './inputs.tsx';

/** The settings of each ramp. */
const RAMPS = {
  Length: { strength: 'dllm_length_penalty', start: 'dllm_length_penalty_start', window: 'dllm_length_penalty_window' },
  'Think-end': { strength: 'dllm_think_end_bias', start: 'dllm_think_end_start', window: 'dllm_think_end_window' },
} as const;

/** Where each preset starts and how long it rises, as shares of the token budget. */
const PRESETS = { Early: [1 / 16, 1 / 8], Midway: [1 / 4, 1 / 4], Late: [1 / 2, 1 / 2] } as const;
const PRESET_STRENGTH = 10;

/** One ramp: its curve over the token budget, presets that fit the budget, and its three settings. */
export function Ramp({ name }: { name: keyof typeof RAMPS }): ReactNode {
  const names = RAMPS[name];
  const shape = useWorkspace(
    useShallow((workspace) => {
      const settings = editedSettings(workspace);
      const [strength, start, window] = [settings[names.strength], settings[names.start], settings[names.window]];
      return { strength, start, window, budget: settings.max_new_tokens };
    }),
  );
  const { strength, budget } = shape;

  const apply = ([start, window]: readonly [number, number]): void =>
    changeSettings({
      [names.strength]: strength || PRESET_STRENGTH,
      [names.start]: Math.round(start * budget),
      [names.window]: Math.ceil(window * budget),
    });

  return (
    <>
      <div className="ramp">
        <Curve {...shape} />
        <div className="ramp-presets">
          {Object.entries(PRESETS).map(([label, preset]) => (
            <button
              key={label}
              type="button"
              aria-label={`${label} ${name.toLowerCase()} ramp`}
              title="A ramp that fits the token budget"
              onClick={() => act(() => apply(preset))}
            >
              {label}
            </button>
          ))}
        </div>
      </div>
      <Slider name={names.strength} caption="Strength" />
      <Slider name={names.start} caption="Start" span={[0, budget, 1]} />
      <Slider name={names.window} caption="Window" span={[1, Math.max(budget, 2), 1]} />
    </>
  );
}

function Curve({
  strength,
  start,
  window,
  budget,
}: Record<'strength' | 'start' | 'window' | 'budget', number>): ReactNode {
  const isRunView = useWorkspace(({ view }) => view === 'run');
  const position = useFocus((focus) => (isRunView && focus && strength > 0 ? focus.index + 1 : 0));
  const x = (token: number): number => (100 * Math.min(token, budget)) / budget;
  const y = (token: number): number => 96 - 66 * ramp(Math.min(token, budget), start, window, strength > 0 ? 1 : 0);
  const line = [0, start, start + window, budget].map((token) => `${x(token)},${y(token)}`).join(' ');

  let caption = `up to +${strength}`;
  if (position > 0) caption = `+${decimal(ramp(position, start, window, strength))} at token ${whole(position)}`;
  if (start >= budget) caption = 'starts after the budget';
  if (strength === 0) caption = 'off';

  return (
    <figure className="ramp-curve" data-on={strength > 0}>
      <figcaption>
        {caption}
        <span className="muted">{whole(budget)} tokens</span>
      </figcaption>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        <polygon points={`0,100 ${line} 100,100`} />
        <polyline points={line} />
        {position > 0 && <path d={`M${x(position)},${y(position)}v0`} />}
      </svg>
    </figure>
  );
}
