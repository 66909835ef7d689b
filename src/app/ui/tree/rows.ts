import type { TreeNode, TreePath } from './tree.ts';

/** A node as one line of the drawing. */
export interface TreeRow<Path extends TreePath = TreePath> {
  /** Stays the same while the node grows. */
  key: string;
  node: TreeNode<Path>;
  /** 1 for the root, and one more after each fork. */
  level: number;
  /** For each lane to its left, the branches that pass this row on their way down. */
  passing: TreeNode<Path>[][];
  /** It leaves the lane on its left. Otherwise it continues its own lane from above, or is the root. */
  isOffshoot: boolean;
}

/**
 * Lays a tree out from top to bottom. At each fork the first child goes on in its parent's lane, below the others, which
 * move one lane to the right. So a long answer that loses a branch at every token takes two lanes, not one for each fork.
 */
export function rowsOf<Path extends TreePath>(root: TreeNode<Path>): TreeRow<Path>[] {
  const rows: TreeRow<Path>[] = [];
  function add(first: TreeNode<Path>, firstLevel: number, passing: TreeNode<Path>[][]): void {
    let level = firstLevel;
    for (let node: TreeNode<Path> | undefined = first; node; node = node.children[0], level++) {
      const key = `${level} ${node.paths[0]!.key}`;
      rows.push({ key, node, level, passing, isOffshoot: node === first && node !== root });
      const [trunk, ...offshoots] = node.children;
      for (const [index, offshoot] of offshoots.entries()) {
        add(offshoot, level + 1, [...passing, [trunk!, ...offshoots.slice(index + 1)]]);
      }
    }
  }
  add(root, 1, []);
  return rows;
}
