/** The most seeds of one spread, or of one call of `sample`. */
export const MOST_SEEDS = 64;
