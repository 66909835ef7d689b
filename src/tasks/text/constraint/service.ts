import type { CompiledGrammar, GrammarCompiler, GrammarMatcher } from '@mlc-ai/web-xgrammar';
import { xxhash128 } from 'hash-wasm';
import { LRUCache } from 'lru-cache';
import type { Allowed } from '../../../decoding/grammar.ts';
import { MOST_SEQUENCES } from '../../../decoding/scheduler.ts';
import type { Constraint } from '../../../decoding/trace.ts';
import type { Breach, Use } from './constraint.ts';
import { grammarOf } from './grammar.ts';
import { findBreach } from './verdict.ts';
import { loadXGrammar } from './xgrammar.ts';

interface Compiled {
  grammar: CompiledGrammar;
  matcher: GrammarMatcher;
  /** The tokens that the matcher has taken. */
  taken: number[];
  unenforced: string[];
}

/** All work on constraints. Any of it can run away, so it has a worker of its own. One call at a time. */
export class ConstraintService {
  #compiler: GrammarCompiler | undefined;
  readonly #compiled = new LRUCache<string, Compiled>({
    // Each run of a shared pass may have a grammar of its own.
    max: MOST_SEQUENCES,
    dispose({ grammar, matcher }) {
      matcher.dispose();
      grammar.dispose();
    },
  });

  /** Loads XGrammar, so that no time limit counts its download. */
  async start(): Promise<void> {
    await loadXGrammar();
  }

  /** The keywords that a mask would not enforce. Throws a `RequestError` for a constraint that cannot be used. */
  async check(constraint: Constraint): Promise<string[]> {
    const { grammar, unenforced } = await grammarOf(constraint, { isEnforced: true, followsThinking: false });
    grammar.dispose();
    return unenforced;
  }

  findBreach(constraint: Constraint, text: string): Promise<Breach | null> {
    return findBreach(constraint, text);
  }

  /** `tokens` are in byte-level symbols, and empty where they hold no text. One more stands for the end of the answer. */
  async setVocabulary(tokens: string[]): Promise<void> {
    const { GrammarCompiler, TokenizerInfo } = await loadXGrammar();
    const info = await TokenizerInfo.createTokenizerInfo([...tokens, ''], 'byte_level', false, tokens.length + 1, [
      tokens.length,
    ]);
    this.#compiler = await GrammarCompiler.createGrammarCompiler(info, false);
  }

  /** Readies a grammar, unless one of the last few is the same. `handle` names it to `after`. */
  async compile(constraint: Constraint, use: Use): Promise<{ handle: string; unenforced: string[] }> {
    const key = await xxhash128(JSON.stringify([constraint, use]));
    if (!this.#compiled.has(key)) {
      const { GrammarMatcher } = await loadXGrammar();
      if (!use.isEnforced) await this.check(constraint);
      const { grammar: parsed, unenforced } = await grammarOf(constraint, use);
      const grammar = await this.#compiler!.compileGrammar(parsed).finally(() => parsed.dispose());
      const matcher = await GrammarMatcher.createGrammarMatcher(grammar);
      this.#compiled.set(key, { grammar, matcher, taken: [], unenforced: use.isEnforced ? unenforced : [] });
    }
    return { handle: key, unenforced: this.#compiled.get(key)!.unenforced };
  }

  /** What may follow these tokens. Null if they have left the grammar, and undefined if it has to be compiled again. */
  async after(handle: string, ids: readonly number[]): Promise<Allowed | null | undefined> {
    const { matcher, taken } = this.#compiled.get(handle) ?? {};
    if (!matcher || !taken) return undefined;
    const parting = taken.findIndex((id, at) => id !== ids[at]);
    if (parting >= 0) matcher.rollBack(taken.splice(parting).length);
    for (const id of ids.slice(taken.length)) {
      if (!matcher.acceptToken(id)) return null;
      taken.push(id);
    }
    return { bits: await matcher.getNextTokenBitmask(), forced: matcher.findJumpForwardString() };
  }
}
