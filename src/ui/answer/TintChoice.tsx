import { memo, type ReactNode } from 'react';
import { type Tint, useWorkspace } from '../../state/workspace.ts';

const TINTS: Record<Tint, string> = {
  confidence: 'Tint low confidence',
  entropy: 'Tint high entropy',
  penalty: 'Tint penalties',
  none: 'No tint',
};

/** Chooses what the background of a token shows. */
export const TintChoice = memo(function TintChoice(): ReactNode {
  const tint = useWorkspace((workspace) => workspace.tint);
  return (
    <select
      className="tint-choice"
      aria-label="Tint"
      value={tint}
      onChange={(event) => useWorkspace.setState({ tint: event.target.value as Tint })}
    >
      {Object.entries(TINTS).map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
});
