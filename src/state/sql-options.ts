import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { defaultTimeoutMs, MAX_TIMEOUT_MS } from '../sql/limits.ts';
import { checkOptions, type ScoreOptions } from '../sql/scoring/options.ts';
import type { Source } from '../sql/workers/session.ts';

/** The scoring controls. Calls to the scripting API bring their own options. */
export const useScoreOptions = create<{ options: ScoreOptions }>()(
  persist(() => ({ options: {} }), { name: 'decodescope.sql.options' }),
);

/** Undefined restores the default. Throws a `SettingError` for a value out of range, and then changes nothing. */
export function setScoreOption(name: keyof ScoreOptions, value: number | undefined): void {
  useScoreOptions.setState(({ options }) => ({ options: checkOptions({ ...options, [name]: value }) }));
}

/** The limit with which a query is run again after it timed out under these options. */
export function longerLimitMs(options: ScoreOptions, { bytes }: Source): number {
  return Math.min(MAX_TIMEOUT_MS, 5 * (options.timeout_ms ?? defaultTimeoutMs(bytes.size)));
}
