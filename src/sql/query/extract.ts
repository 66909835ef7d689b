import { firstStatement, keywordOf, type Token } from '../tokens.ts';

/** A stretch of an answer that may be its statement. */
export interface Candidate {
  /** Where it starts, comments included. */
  from: number;
  tokens: Token[];
}

export const QUERY_KEYWORDS = new Set(['SELECT', 'WITH', 'VALUES']);
/** Every other word with which SQLite lets a statement begin. */
export const COMMAND_KEYWORDS = new Set(
  `ALTER ANALYZE ATTACH BEGIN COMMIT CREATE DELETE DETACH DROP END EXPLAIN INSERT PRAGMA REINDEX RELEASE REPLACE
  ROLLBACK SAVEPOINT UPDATE VACUUM`.split(/\s+/),
);

const FENCED = /(```(?:(\w*sql\w*)\b|(?!select|with|values)[\w+-]+(?=[ \t]*\r?\n))?)[\s\S]*?(?:```|$)/gi;
const LABEL = /\bsql(?:ite)?(?: ?query)?\**:\**/i;
const LABEL_ON_ITS_LINE = new RegExp(`^[*#> ]{0,8}${LABEL.source}`, 'im');
const INLINE_CODE = /`(?:select|with|values)\s[^`]*`/i;
const AFTER_SENTENCE = /[.:!?]\s+(?=(?:select|with|values)\b)/i;
const PROSE_LINE = /^[*#]* ?(?:[A-Z][a-z]+\**:|[A-Z][a-z',]* [^ =]+ [^=]*[.:!]\s*$)/;

/** Where the statement in an answer may be, likeliest first. Later ones matter only if earlier ones are not SQL. */
export function* candidatesIn(answer: string): Generator<Candidate> {
  const bare = candidateAt(answer, 0);
  const startsAsSql = isStatement(bare);
  if (startsAsSql) yield* withAndWithoutProse(answer, bare);
  // An answer that starts as SQL may hold anything in its strings, so only marks that stand out count there.
  const marked = startsAsSql
    ? (fenced(answer) ?? after(answer, LABEL_ON_ITS_LINE))
    : (fenced(answer) ?? inline(answer) ?? after(answer, LABEL) ?? after(answer, AFTER_SENTENCE));
  if (marked) yield* withAndWithoutProse(answer, marked);
  else if (!startsAsSql) yield bare;
}

function candidateAt(answer: string, from: number): Candidate {
  return { from, tokens: firstStatement(answer, from).tokens };
}

function isStatement({ tokens }: Candidate): boolean {
  const keyword = keywordOf(tokens[0]);
  return QUERY_KEYWORDS.has(keyword) || COMMAND_KEYWORDS.has(keyword);
}

function fenced(answer: string): Candidate | undefined {
  let untagged: Candidate | undefined;
  for (const { index, 1: opening, 2: sqlTag } of answer.matchAll(FENCED)) {
    const candidate = candidateAt(answer, index + opening!.length);
    if (sqlTag) return candidate;
    if (isStatement(candidate)) untagged ??= candidate;
  }
  return untagged;
}

function inline(answer: string): Candidate | undefined {
  const match = INLINE_CODE.exec(answer);
  return match ? candidateAt(answer.slice(0, match.index + match[0].length - 1), match.index + 1) : undefined;
}

function after(answer: string, mark: RegExp): Candidate | undefined {
  const match = mark.exec(answer);
  return match ? candidateAt(answer, match.index + match[0].length) : undefined;
}

function* withAndWithoutProse(answer: string, candidate: Candidate): Generator<Candidate> {
  yield candidate;
  const prose = candidate.tokens.findIndex(({ from }, index) => {
    if (index === 0 || answer[from - 1] !== '\n') return false;
    const lineEnd = answer.indexOf('\n', from);
    return PROSE_LINE.test(answer.slice(from, lineEnd < 0 ? undefined : lineEnd));
  });
  if (prose > 0) yield { from: candidate.from, tokens: candidate.tokens.slice(0, prose) };
}
