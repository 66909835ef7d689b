import type { ReactNode } from 'react';
import { activeDatabase, useDatabases } from '../../state/sql-databases.ts';
import { useScoreOptions } from '../../state/sql-options.ts';
import { usePair } from '../../state/sql-pair.ts';
import { PairScorer } from './PairScorer.tsx';
import { ScoreControls } from './ScoreControls.tsx';

/** The predicted and gold queries on the active database, scored as one types. */
export function ScorePanel(): ReactNode {
  const source = useDatabases((state) => activeDatabase(state)?.source);
  const options = useScoreOptions((state) => state.options);
  const pair = usePair();
  return (
    <div className="stack">
      <PairScorer source={source} pair={pair} options={options} onChange={usePair.setState} />
      {!source && <p className="muted">Open a database, or the sample, to run and score these queries.</p>}
      <ScoreControls />
    </div>
  );
}
