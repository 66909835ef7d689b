import { Check, X } from 'lucide-react';
import type { ReactNode } from 'react';

/** A tick or a cross. */
export function VerdictMark({ valid }: { valid: boolean }): ReactNode {
  const Icon = valid ? Check : X;
  const color = valid ? 'var(--good)' : 'var(--bad)';
  return <Icon role="img" aria-label={valid ? 'Valid' : 'Invalid'} color={color} strokeWidth={2.75} />;
}
