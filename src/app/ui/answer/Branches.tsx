import { GitBranch } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { useGeneration } from '../../state/generation.ts';
import { useHistory } from '../../state/history.ts';
import { act } from '../../state/notice.ts';
import { parseLeafId } from '../../state/spread/store.ts';
import { showBranch } from '../../state/steering.ts';
import type { Provenance } from '../../state/viewer.ts';
import { Tabs } from '../common/Tabs.tsx';

type Member = Pick<Provenance, 'id'> & { fork?: Provenance['fork'] };

/** The run on show among those that it branched from or into. Nothing, if it stands alone. */
export const Branches = memo(function Branches({ id, fork }: Member): ReactNode {
  const kept = useHistory((history) => history.runs);
  const liveId = useGeneration(({ live }) => live?.id);
  const liveFork = useGeneration(({ live }) => live?.fork);
  const root = fork?.root ?? id;
  const known: Member[] = [...kept.toReversed(), ...(liveId ? [{ id: liveId, fork: liveFork }] : []), { id, fork }];
  const family = [...new Map(known.map((member) => [member.id, member])).values()];
  const branches = family.filter((member) => member.fork?.root === root);
  if (branches.length === 0) return null;

  const original = parseLeafId(root)?.spread ?? root;
  const tabs = [
    ...(id === root || family.some((member) => member.id === original) ? [{ value: root, label: 'Original' }] : []),
    ...branches.map((member, at) => ({ value: member.id, label: `Branch ${at + 1} at token ${member.fork!.at + 1}` })),
  ];
  return (
    <div className="bar branches">
      <GitBranch />
      <Tabs label="Branches" value={id} tabs={tabs} onChange={(chosen) => act(() => showBranch(chosen))} />
    </div>
  );
});
