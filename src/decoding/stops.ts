import type { Choice, StopReason, StopState } from './trace.ts';

const NEAR_THE_LIMIT = 10;
const LIKELY = 0.1;

const tokens = (count: number): string => `${count.toLocaleString('en')} ${count === 1 ? 'token' : 'tokens'}`;

export const hasFired = ({ status }: StopState): boolean => status === 'fired';

/** The rules that look at the token itself: end-of-sequence, and `stop_token_ids` if there are any. */
export function tokenStops(choice: Choice, stopIds: number[], eosIds: number[]): StopState[] {
  const state = (rule: StopReason, ids: number[], fired: string): StopState => {
    if (ids.includes(choice.id)) return { rule, status: 'fired', detail: fired };
    const chance = choice.candidates.reduce(
      (sum, { id, probability }) => sum + (ids.includes(id) ? probability : 0),
      0,
    );
    const detail = chance >= 0.01 ? `${Math.round(chance * 100)}% likely here` : 'not among the leaders';
    return { rule, status: chance >= LIKELY ? 'near' : 'waiting', detail };
  };
  const states = [state('eos', eosIds, 'the model ended its answer')];
  if (stopIds.length > 0) {
    states.push(state('stop_token', stopIds, `token ${choice.id} is a stop token`));
  }
  return states;
}

/**
 * Looks for stop strings in `text`, of which the first `seen` characters hold no whole one. `keep` is where the
 * earliest match begins.
 */
export function stringStop(text: string, seen: number, strings: string[]): { state: StopState; keep: number } {
  const rule = 'stop_string';
  const [match] = strings
    .map((string) => ({ string, at: text.indexOf(string, seen - string.length) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at);
  if (match)
    return { state: { rule, status: 'fired', detail: `matched ${JSON.stringify(match.string)}` }, keep: match.at };

  let state: StopState = { rule, status: 'waiting', detail: 'no match', progress: 0 };
  for (const string of strings) {
    let matched = string.length - 1;
    while (matched > 0 && !text.endsWith(string.slice(0, matched))) matched--;
    const progress = matched / string.length;
    if (progress > state.progress!) {
      const detail = `${JSON.stringify(string.slice(0, matched))} of ${JSON.stringify(string)}`;
      state = { rule, status: 'near', detail, progress };
    }
  }
  return { state, keep: text.length };
}

/** The token budget or the context, with `used` of its `limit` tokens gone. */
export function limitStop(rule: 'budget' | 'context', used: number, limit: number): StopState {
  const left = limit - used;
  const progress = used / limit;
  if (left <= 0) return { rule, status: 'fired', detail: `all ${tokens(limit)} used`, progress };
  return { rule, status: left <= NEAR_THE_LIMIT ? 'near' : 'waiting', detail: `${tokens(left)} left`, progress };
}

/** When several rules fire at one token, the first in the list has the credit. */
export function creditFirst(states: StopState[]): StopState[] {
  const first = states.find(hasFired);
  return states.map((state) => (hasFired(state) && state !== first ? { ...state, status: 'near' } : state));
}
