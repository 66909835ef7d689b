import type { Tokenizer } from '../model.ts';

/** About 4 kB, which take a few milliseconds. It ends between two words, where tokenizers cut anyway. */
const SLICE = /.{4000,}?[a-z](?= [a-z])|.+/gs;

/**
 * Tokenises the common phrases a slice at a time, so that neither a model's load nor a message waits for them.
 * Drafts can do without phrases, so a tokenizer that cannot spell them gives none.
 */
export async function encodePhrases(
  text: string,
  tokenizer: Pick<Tokenizer, 'encodeContinuation'>,
  nextTask: () => Promise<void>,
): Promise<number[]> {
  const slices: number[][] = [];
  for (const [slice] of text.matchAll(SLICE)) {
    await nextTask();
    try {
      slices.push(tokenizer.encodeContinuation(slice));
    } catch {
      return [];
    }
  }
  return slices.flat();
}
