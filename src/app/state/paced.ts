/** Draws what changes often at a steady pace. */
export interface Paced {
  /** Asks for a drawing, once the interval since the last has passed. */
  soon(): void;
  now(): void;
}

/** `draw` says whether it showed a token. Until then drawing is cheap, and the first token should not wait. */
export function pace(draw: () => boolean, intervalMs: number, waitsAtFirst = false): Paced {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let drawnAt = waitsAtFirst ? performance.now() : 0;
  function now(): void {
    clearTimeout(timer);
    timer = undefined;
    const began = performance.now();
    if (draw()) drawnAt = began;
  }
  return {
    now,
    soon() {
      timer ??= setTimeout(now, Math.max(0, drawnAt + intervalMs - performance.now()));
    },
  };
}
