import type { Tone } from '../common/Badge.tsx';

/** One sequence of tokens, from the root to a leaf. */
export interface TreePath {
  /** Tells it from the other paths, and stays the same while it grows. */
  key: string;
  ids: readonly number[];
  /** The text of each of `ids`. */
  labels: readonly string[];
  /** Not negative. A branch is as thick as its share of all weight. */
  weight: number;
  tone: Tone;
  /** A few words at its leaf, such as a score. */
  note?: string;
  /** It was given up, and is drawn faint and dashed. */
  isPruned?: boolean;
}

/** A stretch of tokens that the same paths share. It ends in a fork, or is a leaf. */
export interface TreeNode<Path extends TreePath = TreePath> {
  /** Those that pass through it, in the order given. A leaf has several if their tokens are equal. */
  paths: Path[];
  /** Its place in each of them. It is empty for a root that forks at once, and for a path that ends at a fork. */
  from: number;
  to: number;
  weight: number;
  /** None, or two or more with the heaviest first. */
  children: TreeNode<Path>[];
}

/** Merges the beginnings that paths share, as a radix tree does. Null if there are no paths. */
export function buildTree<Path extends TreePath>(paths: readonly Path[]): TreeNode<Path> | null {
  return paths.length > 0 ? nodeOf([...paths], 0) : null;
}

function nodeOf<Path extends TreePath>(paths: Path[], from: number): TreeNode<Path> {
  const { ids } = paths[0]!;
  let to = from;
  while (to < ids.length && paths.every((path) => path.ids[to] === ids[to])) to++;
  const groups = [...Map.groupBy(paths, (path) => path.ids[to]).values()];
  const children = groups.length > 1 ? groups.map((group) => nodeOf(group, to)) : [];
  children.sort((a, b) => Number(isPruned(a)) - Number(isPruned(b)) || b.weight - a.weight);
  return { paths, from, to, weight: paths.reduce((sum, { weight }) => sum + weight, 0), children };
}

/** Such a branch sorts after all others, whatever its weight. */
export const isPruned = ({ paths }: TreeNode): boolean => paths.every((path) => path.isPruned);

/** The tone that all of a node's paths have, or else neutral. */
export function toneOf({ paths }: TreeNode): Tone {
  return paths.every(({ tone }) => tone === paths[0]!.tone) ? paths[0]!.tone : 'neutral';
}
