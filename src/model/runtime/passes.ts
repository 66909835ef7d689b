import { RequestError } from '../../common/failure.ts';

/** Throws a `RequestError` unless there are tokens, and the model has each of them. */
export function checkTokenIds(tokenIds: readonly number[], vocabSize: number): void {
  if (tokenIds.length === 0)
    throw new RequestError('prompt', 'The prompt has no tokens, so the model has nothing to continue.');
  for (const id of tokenIds) {
    if (!Number.isInteger(id) || id < 0 || id >= vocabSize)
      throw new RequestError('prompt', `The token id ${id} must be a whole number from 0 to ${vocabSize - 1}.`);
  }
}

/** Throws if a pass has given NaN, which spreads to a whole row. */
export function checkLogits(rows: Float32Array[]): void {
  if (Number.isNaN(rows.at(-1)?.[0]))
    throw new Error('The model gave logits that are not numbers. Its weights may be damaged.');
}
