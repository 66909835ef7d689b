const GRACE_MS = 50;

/**
 * Calls `overrun` after a time, unless the returned function is called first. A pass on the CPU may block this thread
 * for longer than that, so a reply that has come meanwhile is let in first.
 */
export function setDeadline(ms: number, overrun: () => void): () => void {
  let timer = setTimeout(() => (timer = setTimeout(overrun, GRACE_MS)), ms);
  return () => clearTimeout(timer);
}
