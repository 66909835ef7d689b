import './tree.css';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { returnTo } from '../common/return-to.ts';
import { visibleText } from '../format.ts';
import { Branches } from './Branches.tsx';
import { rowsOf } from './rows.ts';
import { isPruned, type TreeNode, type TreePath } from './tree.ts';

interface Props<Path extends TreePath> {
  label: string;
  root: TreeNode<Path>;
  /** What stands at the end of a row. By default, a leaf's note. It should say in words or a shape what the tone says. */
  aside?(node: TreeNode<Path>): ReactNode;
  /** Rows that stand out, if any. */
  isMarked?(node: TreeNode<Path>): boolean;
  /** The leaf that the user is coming back to, which is scrolled into view. */
  wasOpened?(leaf: TreeNode<Path>): boolean;
  /** A leaf was clicked, or Enter was pressed on it. */
  onOpen?(leaf: TreeNode<Path>): void;
}

/** A long stretch is cut in the middle. This many of its last characters stay in view, since they lead to its fork. */
const TAIL_LENGTH = 14;
const LONGEST_TEXT = 400;

const noteOf = ({ children, paths }: TreeNode): ReactNode => children.length === 0 && paths[0]!.note;

/** Sequences of tokens with their shared beginnings merged: a row for each stretch, beside branches as thick as their share. */
export function Tree<Path extends TreePath>({
  label,
  root,
  aside = noteOf,
  isMarked,
  wasOpened,
  onOpen,
}: Props<Path>): ReactNode {
  const rows = rowsOf(root);
  const [focused, setFocused] = useState<string>();
  const current = Math.max(
    rows.findIndex(({ key }) => key === focused),
    0,
  );

  function onKeyDown(event: KeyboardEvent<HTMLElement>, index: number): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { node } = rows[index]!;
    const targets: Record<string, number> = {
      ArrowDown: index + 1,
      ArrowUp: index - 1,
      ArrowLeft: rows.findIndex((row) => row.node.children.includes(node)),
      ArrowRight: rows.findIndex((row) => row.node === node.children[0]),
      Home: 0,
      End: rows.length - 1,
    };
    const target = targets[event.key];
    if (target !== undefined) (event.currentTarget.parentElement!.children[target] as HTMLElement | undefined)?.focus();
    else if (event.key === 'Enter' || event.key === ' ') event.currentTarget.click();
    else return;
    event.preventDefault();
  }

  return (
    <div className="tree" role="tree" aria-label={label}>
      {rows.map((row, index) => {
        const { key, node, level } = row;
        const isLeaf = node.children.length === 0;
        return (
          <div
            key={key}
            ref={isLeaf && wasOpened?.(node) ? returnTo : undefined}
            role="treeitem"
            tabIndex={index === current ? 0 : -1}
            aria-level={level}
            aria-expanded={isLeaf ? undefined : true}
            data-opens={isLeaf && onOpen !== undefined}
            data-pruned={isPruned(node)}
            data-marked={isMarked?.(node)}
            onFocus={() => setFocused(key)}
            onKeyDown={(event) => onKeyDown(event, index)}
            onClick={() => isLeaf && onOpen?.(node)}
          >
            <Branches row={row} total={root.weight} />
            <Stretch node={node} isRoot={node === root} />
            {isLeaf && isPruned(node) && <span className="visually-hidden">Pruned.</span>}
            <span className="tree-aside">{aside(node)}</span>
          </div>
        );
      })}
    </div>
  );
}

const inOneLine = (text: string): string => text.replace(/\s*\n\s*/g, ' ↵ ').replace(/\s+/g, ' ');

/** A node's tokens. The first is set off, since it is the one that tells the node from its siblings. */
function Stretch({ node, isRoot }: { node: TreeNode; isRoot: boolean }): ReactNode {
  const { paths, from, to } = node;
  if (from === to)
    return <span className="tree-stretch muted">{isRoot ? 'After the prompt' : 'No further token'}</span>;
  const { labels, ids } = paths[0]!;
  const first = labels[from] ?? '';
  const rest = labels.slice(isRoot ? from : from + 1, to).join('');
  const characters = [...inOneLine(rest)];
  return (
    <code className="tree-stretch" title={(isRoot ? rest : first + rest).slice(0, LONGEST_TEXT).toWellFormed()}>
      {!isRoot && <b>{visibleText(first).trim() || `#${ids[from]}`}</b>}
      <span className="tree-middle">{characters.slice(0, -TAIL_LENGTH).slice(0, LONGEST_TEXT).join('')}</span>
      <span>{characters.slice(-TAIL_LENGTH).join('')}</span>
    </code>
  );
}
