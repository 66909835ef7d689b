import { join } from 'node:path';
import { loadPyodide } from 'pyodide';
import { readJsonLines } from '../data.ts';

const tasksIn = (name) => readJsonLines(join(import.meta.dirname, '../../models/recipe', name));

/** Generated tasks that the pocket model never saw in training. */
export const HELD_OUT = tasksIn('held-out.jsonl');
/** The same kinds of task, worded without the generator's patterns. */
export const FREE_WORDING = tasksIn('free-wording.jsonl');

const GRADER = `
import ast, sys

def passes(code, test):
    steps = 0
    def limit(*_):
        nonlocal steps
        steps += 1
        if steps > 100_000:
            raise TimeoutError
        return limit
    try:
        name = [node.name for node in ast.parse(code).body if isinstance(node, ast.FunctionDef)][-1]
        sys.settrace(limit)
        exec(f"{code}\\ncandidate = {name}\\n{test}", {})
        return True
    except Exception:
        return False
    finally:
        sys.settrace(None)

passes
`;

const PYODIDE = join(import.meta.dirname, '../../node_modules/pyodide/');

let python;

/** Has the page answer each task in one attempt, and runs the answers: Python against its test, SQL against its gold. */
export async function grade(page, tasks, settings) {
  python ??= (await loadPyodide({ indexURL: PYODIDE })).runPython(GRADER);
  const results = [];
  for (const { task, prompt, test, gold } of tasks) {
    const request = { task, prompt, settings: { max_retries: 1, max_new_tokens: 256, ...settings } };
    const [{ output, tokenIds, modelPasses }] = await page.evaluate(async (request) => {
      await window.decodescope.forget();
      return (await window.decodescope.generate(request)).attempts;
    }, request);
    const rollouts = [{ pred: output, gold, database: 'bakery' }];
    const right =
      task === 'python'
        ? python(output, test)
        : (await page.evaluate((rollouts) => window.decodescope.score(rollouts), rollouts))[0].match;
    results.push({ right, tokens: tokenIds.length, modelPasses });
  }
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
  return {
    accuracy: total('right') / tasks.length,
    passes: total('modelPasses') / tasks.length,
    tokensPerPass: total('tokens') / total('modelPasses'),
  };
}
