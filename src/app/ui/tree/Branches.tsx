import type { ReactNode } from 'react';
import type { TreeRow } from './rows.ts';
import { isPruned, type TreeNode, toneOf } from './tree.ts';

// In the units of the drawing, which is scaled to the height of a row.
const HEIGHT = 24;
const LANE = 16;
const THINNEST = 1.25;
const THICKEST = 12;

/** The lines to the left of one row. `total` is the weight of the whole tree. */
export function Branches({ row, total }: { row: TreeRow; total: number }): ReactNode {
  const { node, level, passing, isOffshoot } = row;
  const middleOf = (lane: number): number => (lane + 0.5) * LANE;
  const [x, y, width] = [middleOf(passing.length), HEIGHT / 2, (passing.length + 1) * LANE];
  const thickness = (weight: number): number => THINNEST + (THICKEST - THINNEST) * (total && weight / total);

  function line(nodes: TreeNode[], path: string): ReactNode {
    const tones = new Set(nodes.map(toneOf));
    return (
      <path
        key={path}
        d={path}
        strokeWidth={thickness(nodes.reduce((sum, { weight }) => sum + weight, 0))}
        data-tone={tones.size === 1 ? [...tones][0] : 'neutral'}
        data-pruned={nodes.every(isPruned)}
      />
    );
  }

  const isLeaf = node.children.length === 0;
  const bend = `M${x - LANE} 0Q${x - LANE} ${y} ${isLeaf ? `${x} ${y}` : `${x - 6} ${y}Q${x} ${y} ${x} ${HEIGHT}`}`;
  const straight = `M${x} ${level === 1 ? y : 0}V${isLeaf ? y : HEIGHT}`;
  return (
    <svg
      className="tree-branches"
      viewBox={`0 0 ${width} ${HEIGHT}`}
      style={{ aspectRatio: width / HEIGHT }}
      aria-hidden="true"
    >
      {line([node], isOffshoot ? bend : straight)}
      {passing.map((nodes, lane) => line(nodes, `M${middleOf(lane)} 0V${HEIGHT}`))}
      <circle
        cx={isOffshoot && !isLeaf ? x - 3 : x}
        cy={isOffshoot && !isLeaf ? y + 1.5 : y}
        r={thickness(node.weight) / 2 + 1.5}
        data-tone={toneOf(node)}
        data-leaf={isLeaf && !isPruned(node)}
      />
    </svg>
  );
}
