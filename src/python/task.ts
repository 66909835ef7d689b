import type { Task } from '../decoding/task.ts';
import type { RunRequest, StopReason, Verdict } from '../decoding/trace.ts';
import type { CheckPython } from './check.ts';
import { FENCE } from './lines.ts';
import { loadParser } from './parser.ts';
import { CUTS, referenceVerdict, strictVerdict } from './verdict.ts';
import { readToEnd, watchOtherLanguage, watchPython } from './watcher.ts';

/** The task of writing code. `check` gives CPython's verdict. A language other than Python is never judged. */
export async function createPythonTask(request: RunRequest, check: CheckPython): Promise<Task> {
  const { prompt, settings } = request;
  const language = request.language?.trim() || 'Python';
  const tag = language.toLowerCase().replace(/[\s`]+/g, '-');
  const asking = {
    message: messageFor(prompt, tag === 'python' ? 'Python' : language, tag),
    opening: `${FENCE}${tag}\n`,
  };
  if (tag !== 'python') {
    return {
      ...asking,
      watch: () => watchOtherLanguage(settings, check),
      judge: async (output) => ({ output, valid: true, completionScore: 0 }),
    };
  }

  const parser = await loadParser();
  const strict = settings.checks === 'strict';
  /** The last answer that the model had already left when it was stopped. Its kept text alone cannot show that. */
  let whole: string | undefined;

  function finish(text: string, stopReason: StopReason): number {
    const { end, fence } = readToEnd(parser, text, stopReason in CUTS);
    const keep = (settings.function_stop === 'ended' ? end : undefined) ?? (strict ? fence : undefined) ?? text.length;
    whole = (end ?? fence) === undefined ? undefined : text.slice(0, keep);
    return keep;
  }

  async function judge(text: string, stopReason: StopReason): Promise<Verdict> {
    const result = await check(text);
    if (!strict) return referenceVerdict(text, result);
    return strictVerdict(text, result, text === whole ? undefined : CUTS[stopReason]);
  }

  return { ...asking, watch: () => ({ ...watchPython(parser, settings, check), finish }), judge };
}

/** A prompt that starts as code and holds a signature is to be completed. Any other is a request in words. */
function messageFor(prompt: string, language: string, tag: string): string {
  const request = prompt.trim();
  const isCode = /^(def |async def |class \w+[(:]|import \w|from \S+ import |@\w|#|\w+ = )/.test(request);
  if (isCode && /^(async )?def \w+\s*[([]/m.test(request)) {
    const code = `${FENCE}${tag}\n${request}\n${FENCE}`;
    return `Complete this ${language} code. Answer with all of it, imports included, and only code.\n\n${code}`;
  }
  return `${request}\n\nAnswer with ${language} code only.`;
}
