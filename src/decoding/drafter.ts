export interface Guess {
  id: number;
  chance: number;
}

/** Guesses what follows by finding the last few tokens earlier in the sequence. */
export class Drafter {
  overhear(_sequence: readonly number[], _draft: number[], _rows: Float32Array[]): void {}
  learn(_sequence: readonly number[], _from: number): void {}
  *guesses(sequence: readonly number[]): Generator<Guess> {
    let best = { end: 0, length: 0 };
    for (let end = 1; end < sequence.length; end++) {
      let length = 0;
      while (length < 8 && sequence[end - 1 - length] === sequence.at(-1 - length)) length++;
      if (length > 0 && length >= best.length) best = { end, length };
    }
    for (let at = best.end; best.length > 0 && at < sequence.length; at++) {
      yield { id: sequence[at]!, chance: 1 - 0.7 / best.length++ };
    }
  }
}
