/** A ref for the place that the user comes back to. It takes the focus only if nothing else has it. */
export function returnTo(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'center' });
  if (document.activeElement === document.body) element?.focus({ preventScroll: true });
}
