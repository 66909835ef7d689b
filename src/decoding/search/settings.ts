import { between, type SettingGroup, SHARE, TEMPERATURE, wholeBetween, wholeFrom } from '../setting.ts';

/** The most beams that a search keeps. */
export const MOST_BEAMS = 16;

export interface SearchSettings {
  num_beams: number;
  length_penalty: number;
  max_rewinds: number;
  test_rewinds: number;
  votes: number;
  vote_temperature: number;
  max_retries: number;
  retry2_temperature: number;
  retry2_top_p: number;
  retry3_temperature: number;
  retry3_top_p: number;
}

export const SEARCH_SETTINGS: SettingGroup<SearchSettings> = {
  num_beams: {
    label: 'Beams',
    help: 'Above 1, beam search keeps this many answers in the running, and the best finished one wins. It does not sample, so the temperature and the filters are idle in it.',
    section: 'Decoding',
    range: wholeBetween(1, MOST_BEAMS),
    default: 1,
    slider: [1, MOST_BEAMS, 1],
    isIdle: (_, { byBlock }) => byBlock,
  },
  length_penalty: {
    label: 'Beam length penalty',
    help: 'A finished beam’s log-probability is divided by its length to this power, so higher values favour longer answers. It needs more than one beam.',
    section: 'Decoding',
    range: between(-10, 10),
    default: 1,
    slider: [-1, 3, 0.1],
    neutral: 1,
    isIdle: ({ num_beams }) => num_beams === 1,
  },
  max_rewinds: {
    label: 'Rewinds',
    help: 'While no answer is valid: the most attempts that go back to the fault and take another token there.',
    section: 'Guidance and votes',
    range: wholeBetween(0, 32),
    default: 0,
    presets: { recommended: 16 },
    slider: [0, 32, 1],
    isIdle: (_, { canFail, mayBacktrack }) => !canFail || !mayBacktrack,
  },
  test_rewinds: {
    label: 'Test rewinds',
    help: 'While tests fail: the most attempts that go back into the code and take the likeliest token not yet tried.',
    section: 'Guidance and votes',
    range: wholeBetween(0, 32),
    default: 0,
    presets: { recommended: 4 },
    slider: [0, 32, 1],
    isIdle: (_, { runsTests, mayBacktrack }) => !runsTests || !mayBacktrack,
  },
  votes: {
    label: 'Votes',
    help: 'Writes this many queries, and keeps the result that most of them give.',
    section: 'Guidance and votes',
    range: wholeBetween(1, 16),
    default: 1,
    slider: [1, 16, 1],
    isIdle: (_, { canVote }) => !canVote,
  },
  vote_temperature: {
    label: 'Vote temperature',
    help: 'The temperature of every vote after the first.',
    section: 'Guidance and votes',
    ...TEMPERATURE,
    default: 0.7,
    isIdle: ({ votes }, { canVote }) => !canVote || votes === 1,
  },
  max_retries: {
    label: 'Attempts',
    help: 'The most attempts on the ladder, the first included. Rewinds come on top, unless this is 1.',
    section: 'Retries',
    range: wholeFrom(1),
    default: 3,
    presets: { greedy: 1 },
    slider: [1, 3, 1],
  },
  retry2_temperature: {
    label: 'Attempt 2 temperature',
    help: 'The temperature of the first retry.',
    section: 'Retries',
    ...TEMPERATURE,
    default: 0.25,
    isIdle: ({ max_retries }) => max_retries < 2,
  },
  retry2_top_p: {
    label: 'Attempt 2 top-p',
    help: 'The top-p of the first retry.',
    section: 'Retries',
    ...SHARE,
    default: 0.85,
    neutral: 1,
    isIdle: ({ max_retries }) => max_retries < 2,
  },
  retry3_temperature: {
    label: 'Attempt 3 temperature',
    help: 'The temperature of the last retry.',
    section: 'Retries',
    ...TEMPERATURE,
    default: 0.35,
    isIdle: ({ max_retries }) => max_retries < 3,
  },
  retry3_top_p: {
    label: 'Attempt 3 top-p',
    help: 'The top-p of the last retry.',
    section: 'Retries',
    ...SHARE,
    default: 0.9,
    neutral: 1,
    isIdle: ({ max_retries }) => max_retries < 3,
  },
};
