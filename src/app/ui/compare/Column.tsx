import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { differingSettings } from '../../../decoding/differences.ts';
import type { RunRequest } from '../../../decoding/trace.ts';
import { SETTINGS } from '../../../tasks/settings.ts';
import { fewestVariants, isChangedSince, removeVariant } from '../../state/compare.ts';
import { useGeneration } from '../../state/generation.ts';
import { goTo, point, useDraft, useWorkspace } from '../../state/workspace/store.ts';
import { Badge } from '../common/Badge.tsx';
import { Button } from '../common/Button.tsx';
import { columnName, valueInWords } from '../format.ts';

interface Props {
  column: number;
  /** The request that gave `children`, with its settings as a draft holds them. */
  ran: RunRequest | undefined;
  /** The query that `children` were held against. */
  gold?: string | undefined;
  /** Something that is not in the request has changed since. */
  isOutdated?: boolean;
  children: ReactNode;
}

/** One set of settings, over what it gave. */
export function Column({ column, ran, gold, isOutdated = false, children }: Props): ReactNode {
  const name = columnName(column);
  const variants = useDraft((draft) => draft.variants);
  const [first, settings] = [variants[0]!, variants[column] ?? variants[0]!];
  const differing = differingSettings(first, ...variants);
  const isEdited = useDraft(({ variant }) => variant === column);
  const hasSpare = useDraft((draft) => draft.variants.length > fewestVariants(draft));
  const isIdle = useGeneration(({ status }) => status === 'idle');
  const isStale = useWorkspace(() => ran !== undefined && (isOutdated || isChangedSince(column, ran, gold)));
  const unlikeFirst = differingSettings(first, settings);

  return (
    <section className="column" aria-label={`Column ${name}`}>
      <div className="column-head">
        <div className="row">
          <label className="column-name">
            <input
              type="radio"
              name="column"
              aria-label={`Edit ${name}`}
              checked={isEdited}
              onChange={() => {
                point({ variant: column });
                goTo({ side: 'settings' });
              }}
            />
            {name}
            {isEdited && <span className="muted small">editing</span>}
          </label>
          {isStale && <Badge tone="warn">Changed since this run</Badge>}
          {hasSpare && (
            <Button
              variant="quiet"
              icon={X}
              label={`Remove ${name}`}
              disabled={!isIdle}
              onClick={() => removeVariant(column)}
            />
          )}
        </div>
        <dl>
          {differing.map((setting) => (
            <div key={setting} data-differs={unlikeFirst.includes(setting)}>
              <dt>{SETTINGS[setting].label}</dt>
              <dd className="clip">{valueInWords(settings[setting])}</dd>
            </div>
          ))}
        </dl>
        {differing.length === 0 && variants.length > 1 && (
          <p className="muted small">The columns have the same settings.</p>
        )}
      </div>
      {children}
    </section>
  );
}
