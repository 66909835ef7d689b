import type { Settings } from './settings.ts';
import type { Attempt, Rung, Sampling } from './trace.ts';

/** Which settings give an attempt its sampling. */
export function rungOf({ number, rung }: Pick<Attempt, 'number' | 'rung'>): Rung {
  return rung ?? (Math.min(number, 3) as Rung);
}

/** Beam search takes the place of the controls' sampling. Retries and later votes still sample. */
export function searchesBeams({ num_beams }: Settings, rung: Rung): boolean {
  return num_beams > 1 && rung === 1;
}

/** The sampling of a rung. Retries and votes have a temperature of their own, and retries a top-p. */
export function samplingFor(settings: Settings, rung: Rung): Sampling {
  const { temperature, top_k, top_p, min_p } = settings;
  if (searchesBeams(settings, rung)) return { temperature: 0, top_k, top_p, min_p, num_beams: settings.num_beams };
  if (rung === 1) return { temperature, top_k, top_p, min_p };
  if (rung === 'vote') return { temperature: settings.vote_temperature, top_k, top_p, min_p };
  return { temperature: settings[`retry${rung}_temperature`], top_k, top_p: settings[`retry${rung}_top_p`], min_p };
}
