import { MOST_SEQUENCES } from '../../decoding/scheduler.ts';

/** Starts runs in the order in which they came, as many at once as can share a pass. */
export class Admission {
  #free = MOST_SEQUENCES;
  readonly #waiting: { places: number; admit(): void }[] = [];

  /** A run that cannot share passes has the model to itself. */
  async run<Result>(canShare: boolean, job: () => Promise<Result>): Promise<Result> {
    const places = canShare ? 1 : MOST_SEQUENCES;
    await new Promise<void>((admit) => {
      this.#waiting.push({ places, admit });
      this.#admit();
    });
    try {
      return await job();
    } finally {
      this.#free += places;
      this.#admit();
    }
  }

  #admit(): void {
    while (this.#waiting[0] && this.#waiting[0].places <= this.#free) {
      const { places, admit } = this.#waiting.shift()!;
      this.#free -= places;
      admit();
    }
  }
}
