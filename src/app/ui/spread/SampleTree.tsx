import { Split } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Sample, SpreadColumn } from '../../../formats/spread-file.ts';
import { decidingForks, meets, resultNumbers, standardOf } from '../../state/spread/figures.ts';
import { isFinished } from '../../state/spread/sample.ts';
import { Badge } from '../common/Badge.tsx';
import { Tree } from '../tree/Tree.tsx';
import { buildTree, type TreeNode, type TreePath } from '../tree/tree.ts';
import { SampleMarks, toneOfSample } from './SampleMarks.tsx';

/** What the answers that meet each standard do. */
const VERBS = { tests: 'pass', gold: 'match', constraint: 'fit', validity: 'valid' };

const DECIDING =
  'The next token decides: all answers on one branch from here get a verdict that most on the others do not';

type Node = TreeNode<Sample & TreePath>;

interface Props {
  label: string;
  column: SpreadColumn;
  onOpen(seed: number): void;
  wasOpened(seed: number): boolean;
}

/** A column's answers as a tree, with their verdicts and the forks that decide them. */
export function SampleTree({ label, column, onOpen, wasOpened }: Props): ReactNode {
  const { samples } = column;
  const hasGold = column.gold !== undefined;
  const root = buildTree(
    samples.map((sample) => ({ ...sample, key: `${sample.seed}`, weight: 1, tone: toneOfSample(sample, hasGold) })),
  );
  if (!root) return null;
  const standard = standardOf(column);
  const numbers = resultNumbers(column);
  const deciding = decidingForks(root, standard);
  const decides = (node: Node): boolean => deciding.has(node);

  function forkAside(node: Node): ReactNode {
    const finished = node.paths.filter(isFinished);
    const meeting = finished.filter((sample) => meets(sample, standard)).length;
    const isMixed = standard && meeting > 0 && meeting < finished.length;
    return (
      <>
        {decides(node) && (
          <span title={DECIDING}>
            <Badge tone="chance">
              <Split />
              <span className="fork-words">Deciding fork</span>
            </Badge>
          </span>
        )}
        {isMixed ? `${meeting} of ${finished.length} ${VERBS[standard]}` : `×${node.paths.length}`}
      </>
    );
  }

  function leafAside({ paths }: Node): ReactNode {
    const { seed, loops, result } = paths.find(isFinished) ?? paths[0]!;
    return (
      <>
        {paths.some(isFinished) && loops && <Badge tone="warn">Loops</Badge>}
        {result && <span title={result.summary}>result {numbers.get(result.id)} ·</span>}
        {paths.length > 1 ? (
          <b title={`Seeds ${paths.map((path) => path.seed).join(', ')}`}>×{paths.length}</b>
        ) : (
          `seed ${seed}`
        )}
        <SampleMarks samples={paths} hasGold={hasGold} />
      </>
    );
  }

  return (
    <Tree
      {...{ label, root }}
      aside={(node) => (node.children.length > 0 ? forkAside(node) : leafAside(node))}
      wasOpened={({ paths }) => paths.some(({ seed }) => wasOpened(seed))}
      isMarked={decides}
      onOpen={({ paths }) => onOpen((paths.find(isFinished) ?? paths[0]!).seed)}
    />
  );
}
