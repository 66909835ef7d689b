/**
 * Records answers in the page, and replays them under four curves of cost. `--save` records the tests' own answers
 * again. `--fit` instead fits the drafter's weights, on other prompts. `--threads` limits the model's threads.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { sharedLines } from '../data.ts';
import { loadFromHub } from '../model/real-models.ts';
import { examplesOf, fit } from '../speculation/fit.ts';
import { CURVES, gainOf, RECORDED_FILE, recorded, replay, toSave, withPasses } from '../speculation/replay.ts';
import { openArena } from './arena.ts';
import { openDecodescope } from './contenders.ts';
import prompts from './draft-prompts.json' with { type: 'json' };
import { figure, printTable, sum } from './report.ts';
import { spider, WORKLOADS } from './workloads.ts';

const MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct';

const TO_COMPLETE = [
  'def running_total(amounts: list[float]) -> list[float]:\n    """Return the total so far after each amount.\n    >>> running_total([1.0, 2.5, 3.0])\n    [1.0, 3.5, 6.5]\n    >>> running_total([])\n    []\n    """\n',
  'def initials(full_name: str) -> str:\n    """Return the first letter of each word of a name, in upper case and followed by a full stop.\n    >>> initials("ada king")\n    \'A.K.\'\n    >>> initials("")\n    \'\'\n    """\n',
  'def longest_streak(days: list[bool]) -> int:\n    """Given for each day whether a habit was kept, return the length of the longest run of days on which it was.\n    >>> longest_streak([True, True, False, True])\n    2\n    >>> longest_streak([False])\n    0\n    """\n',
  'def split_bill(total_cents: int, people: int) -> list[int]:\n    """Share a bill as evenly as possible. The first people pay the cents that are left over.\n    >>> split_bill(1000, 3)\n    [334, 333, 333]\n    >>> split_bill(10, 5)\n    [2, 2, 2, 2, 2]\n    """\n',
];
const MORE_PROSE = [
  'Why is the sea salty?',
  'How does a bicycle stay upright?',
  'Describe a good way to store apples over winter.',
  'What happens to a letter after it is posted?',
  'Explain how bread rises.',
  'What should I think about before adopting an old dog?',
  'Why do leaves change colour?',
  'Give advice to someone who is afraid of speaking in public.',
  'How were distances measured before satellites?',
  'What is a lighthouse for, and how does it work?',
];
const builtIn = (name) => JSON.parse(readFileSync(`src/evaluation/sets/${name}.json`, 'utf8'));

const asking = (task, prompts, settings) => prompts.map((prompt) => ({ request: { task, prompt, settings } }));
const OWN = {
  'Completing a function': asking('python', TO_COMPLETE),
  'A function asked for in words': [
    ...WORKLOADS.words.cases,
    ...asking(
      'python',
      builtIn('python')
        .slice(0, 12)
        .map(({ prompt }) => prompt),
    ),
  ],
  Prose: [...WORKLOADS.prose.cases, ...asking('text', MORE_PROSE, { max_new_tokens: 96 })],
  'SQL on the sample': asking(
    'sql',
    builtIn('sql').map(({ question }) => question),
  ),
};
const humanEval = (isChosen) =>
  sharedLines('data/humaneval/HumanEval.jsonl')
    .map(({ prompt }) => prompt)
    .filter(isChosen);
const PUBLIC = {
  HumanEval: asking(
    'python',
    humanEval((_, index) => index % 10 === 6),
  ),
  Spider: spider((index) => index % 3 === 1),
};

const TUNING = {
  prose: asking('text', prompts.weights.text, { max_new_tokens: 96 }),
  words: asking('python', prompts.weights.python, { max_new_tokens: 180 }),
  humanEval: asking(
    'python',
    humanEval((prompt, index) => index % 8 === 1 && prompt.length < 800),
    { max_new_tokens: 300 },
  ),
  spider: spider((index) => index % 2 === 0 && index < 28, ['pets_1', 'course_teach', 'museum_visit']),
};

const { values: options } = parseArgs({
  options: { save: { type: 'boolean' }, fit: { type: 'boolean' }, threads: { type: 'string' } },
});
const threads = options.threads && Number(options.threads);
const { model, tokenizer } = await loadFromHub(MODEL, 'int8', threads);
const phrases = tokenizer.encode(readFileSync('src/decoding/drafts/phrases.txt', 'utf8'));

async function record(workloads) {
  const arena = await openArena({ peerFiles: '', headless: true });
  try {
    const page = await openDecodescope(arena, { model: MODEL, backend: 'wasm', threads });
    const answers = {};
    for (const [title, cases] of Object.entries(workloads)) {
      for (const { request, file } of cases) {
        const settings = { ...request.settings, run_tests: false, max_rewinds: 0 };
        const database = file && (await page.openDatabase(file));
        const { promptText, tokenIds } = await page.time({ ...request, settings, database });
        answers[title] = [...(answers[title] ?? []), { prompt: tokenizer.encode(promptText), answer: tokenIds }];
      }
    }
    return answers;
  } finally {
    await arena.close();
  }
}

if (options.fit) {
  const cases = await withPasses(Object.values(await record(TUNING)).flat(), phrases, model);
  writeFileSync('src/decoding/drafts/weights.json', JSON.stringify(fit(examplesOf(cases, phrases))));
} else {
  if (options.save) {
    const workloads = await record(OWN);
    for (const [title, cases] of Object.entries(workloads))
      workloads[title] = (await withPasses(cases, phrases, model)).map(toSave);
    writeFileSync(RECORDED_FILE, JSON.stringify({ phrases, workloads }));
  }
  const rows = [];
  for (const [Work, answers] of Object.entries({ ...(await record(PUBLIC)), ...recorded().workloads })) {
    const cases = await withPasses(answers, phrases, model);
    const Tokens = sum(cases.map(({ answer }) => answer.length));
    const { passes } = await replay(cases, phrases, CURVES.CPU, true);
    const row = { Work, Answers: cases.length, Tokens, 'Tokens a pass, CPU': figure(Tokens / passes) };
    for (const [name, curve] of Object.entries(CURVES)) row[name] = figure(await gainOf(cases, phrases, () => curve));
    rows.push(row);
  }
  printTable(`${MODEL}: times as fast with speculation`, rows);
}
process.exit();
