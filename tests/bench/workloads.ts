import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SHARED, sharedLines } from '../data.ts';

// The drafter was tuned on other prompts: HumanEval's odd-numbered tasks, other Spider databases, and other questions.

const text = (prompt, max_new_tokens) => ({ task: 'text', prompt, settings: { max_new_tokens } });

const QUESTIONS = [
  'How do tides work?',
  'Suggest a plan for learning to play the cello as an adult.',
  'What makes a city pleasant to walk in?',
  'Tell me about the life of a honeybee.',
  'Why do old photographs fade?',
];

/** A log of about `tokens` tokens that has no bearing on the questions. It differs from its first word for each seed. */
function filler(seed, tokens) {
  const places = ['harbour', 'quarry', 'orchard', 'depot', 'bridge', 'market', 'tunnel'];
  const line = (index) =>
    `Crew ${(seed * 31 + index * 17) % 97} left the ${places[(seed + index) % 7]} with ${(index * 53 + seed) % 89} crates.`;
  return Array.from({ length: Math.round(tokens / 14.4) }, (_, index) => line(index)).join('\n');
}

const afterFiller = (seed, tokens, question, count) =>
  text(`${filler(seed, tokens)}\n\nIgnore the log above, and answer in a full paragraph. ${question}`, count);

/** The questions on each of some databases whose index is chosen. */
export function spider(isChosen, databases = ['concert_singer', 'employee_hire_evaluation', 'singer']) {
  if (!SHARED) return [];
  const questions = JSON.parse(readFileSync(join(SHARED, 'data/spider/dev.json'), 'utf8'));
  return databases.flatMap((id) => {
    const own = questions.filter(({ db_id }) => db_id === id);
    const file = join(SHARED, 'data/spider/database', id, `${id}.sqlite`);
    const ask = ({ question }) => ({ task: 'sql', prompt: question, settings: { max_new_tokens: 100 } });
    return own
      .filter((_, index) => isChosen(index))
      .map((asked) => ({ file, earlier: ask(own[0]), request: ask(asked) }));
  });
}

const humanEval = sharedLines('data/humaneval/HumanEval.jsonl').map(({ prompt }) => ({ task: 'python', prompt }));

const inWords = [
  'Write a function that merges overlapping intervals.',
  'Write a function that checks whether the brackets in a string are balanced.',
  'Write a class for a least-recently-used cache.',
  'Write a function that reads a CSV file and returns the mean of one column.',
  'Write a function that formats a number of seconds as hours, minutes and seconds.',
].map((prompt) => ({ task: 'python', prompt }));

const plain = (requests) => requests.map((request) => ({ request }));

/** Short enough to run on every peer. It measures the raw rates, and finds the peers that are worth the longer work. */
export const SPRINT = plain(QUESTIONS.slice(0, 3).map((question, seed) => afterFiller(seed, 75, question, 32)));

/** All answers are equally long, so that a batch is never padded. The sampling is one that transformers.js has too. */
export const SEEDS = {
  count: 16,
  requests: QUESTIONS.slice(2).map((prompt) => ({
    task: 'text',
    prompt,
    preset: 'greedy',
    settings: { temperature: 0.8, top_k: 50, seed: 1, min_new_tokens: 64, max_new_tokens: 64 },
  })),
};

/** A case is a timed `request`, perhaps on a database `file`, perhaps after an `earlier` request that is not timed. */
export const WORKLOADS = {
  humaneval: { title: 'Python, HumanEval', cases: plain(humanEval.filter((_, index) => index % 20 === 6)) },
  words: { title: 'Python, asked in words', cases: plain(inWords) },
  sql: { title: 'A further SQL question', cases: spider((index) => index === 8 || index === 20) },
  prose: { title: 'Nothing to copy', cases: plain(QUESTIONS.map((question) => text(question, 96))) },
  long: {
    title: 'Nothing to copy, 2,000 tokens of context',
    cases: plain([afterFiller(3, 1960, QUESTIONS[0], 64)]),
  },
  rerun: {
    title: 'Again, after a settings change',
    cases: inWords.slice(0, 3).map((request) => {
      const earlier = { ...request, prompt: `${request.prompt} Add a docstring.`, settings: { max_new_tokens: 48 } };
      return {
        earlier,
        replay: true,
        request: { ...earlier, settings: { ...earlier.settings, presence_penalty: 0.9 } },
      };
    }),
  },
};
