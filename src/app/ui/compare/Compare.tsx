import './compare.css';
import { Plus } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { settingsOf } from '../../../decoding/close-token.ts';
import { addVariant, MOST_VARIANTS } from '../../state/compare.ts';
import { useGeneration } from '../../state/generation.ts';
import { useViewer } from '../../state/viewer.ts';
import { point, useDraft } from '../../state/workspace/store.ts';
import { TintChoice } from '../answer/TintChoice.tsx';
import { Boundary } from '../common/Boundary.tsx';
import { Button } from '../common/Button.tsx';
import { columnName } from '../format.ts';
import { Column } from './Column.tsx';
import { Result } from './Result.tsx';

const SpreadTools = lazy(async () => ({ default: (await import('../spread/Spread.tsx')).SpreadTools }));
const SpreadColumns = lazy(async () => ({ default: (await import('../spread/Spread.tsx')).SpreadColumns }));

const SEED_COUNTS = [1, 4, 8, 16, 32, 64];

/** Up to four settings on one prompt, side by side: for one seed, or as a spread over many. */
export function Compare(): ReactNode {
  const count = useDraft(({ variants }) => variants.length);
  const seed = useDraft(({ variants }) => variants[0]!.seed);
  const seeds = useDraft((draft) => draft.seeds);
  const isIdle = useGeneration(({ status }) => status === 'idle');
  return (
    <section className="compare" aria-label="Comparison">
      <div className="bar compare-bar">
        <label className="row" title="With several seeds, each column shows a tree of its answers">
          Seeds
          <select value={seeds} disabled={!isIdle} onChange={({ target }) => point({ seeds: Number(target.value) })}>
            {[...new Set([...SEED_COUNTS, seeds])]
              .sort((a, b) => a - b)
              .map((each) => (
                <option key={each}>{each}</option>
              ))}
          </select>
        </label>
        <p className="muted clip">
          {seeds > 1 ? `One prompt, seeds ${seed} to ${seed + seeds - 1}.` : `One prompt, seed ${seed}.`}
          {count > 1 && ' Choose a column, and the controls edit its settings.'}
        </p>
        <Boundary>{seeds > 1 ? <SpreadTools /> : <TintChoice />}</Boundary>
        <Button icon={Plus} disabled={!isIdle || count >= MOST_VARIANTS} onClick={addVariant}>
          Add a column
        </Button>
      </div>
      <div className="columns" data-count={count}>
        <Boundary>{seeds > 1 ? <SpreadColumns /> : <RunColumns />}</Boundary>
      </div>
    </section>
  );
}

function RunColumns(): ReactNode {
  const variants = useDraft((draft) => draft.variants);
  const compared = useDraft((draft) => draft.compared);
  const entries = useViewer(useShallow((held) => compared.map((id) => held[id ?? '']?.entry)));
  return variants.map((_, column) => {
    const entry = entries[column];
    const ran = entry && { ...entry.run.request, settings: settingsOf(entry.run) };
    return (
      <Column key={columnName(column)} {...{ column, ran }}>
        {entry ? <Result key={entry.id} {...{ entry, column, entries }} /> : <p className="empty">Not run yet.</p>}
      </Column>
    );
  });
}
