import * as fc from 'fast-check';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { rowsOf } from '../../src/app/ui/tree/rows.ts';
import { Tree } from '../../src/app/ui/tree/Tree.tsx';
import { buildTree, type TreePath } from '../../src/app/ui/tree/tree.ts';

const pathsOf = (sequences: number[][]) =>
  sequences.map((ids, at): TreePath => ({ key: `${at}`, ids, labels: ids.map(String), weight: 1, tone: 'good' }));
const anyPaths = fc
  .array(fc.array(fc.nat(2), { maxLength: 6 }), { minLength: 1, maxLength: 64, size: 'max' })
  .map(pathsOf);

test('the stretches from the root to a leaf spell its paths, and each different path has one leaf', () => {
  fc.assert(
    fc.property(anyPaths, (paths) => {
      const rows = rowsOf(buildTree(paths)!);
      const spelt: number[][] = [[]];
      for (const { node, level } of rows) {
        spelt[level] = [...spelt[level - 1]!, ...node.paths[0]!.ids.slice(node.from, node.to)];
        expect(node.children.length).not.toBe(1);
        if (node.children.length === 0) for (const { ids } of node.paths) expect(ids).toEqual(spelt[level]);
        else expect(node.children.reduce((sum, { weight }) => sum + weight, 0)).toBe(node.weight);
      }
      const leaves = rows.filter(({ node }) => node.children.length === 0);
      expect(leaves).toHaveLength(new Set(paths.map(({ ids }) => ids.join())).size);
      expect(new Set(rows.map(({ key }) => key)).size).toBe(rows.length);
    }),
    { seed: 1 },
  );
});

test('the drawing is at most log2 of the paths wide, and its lines carry all the weight that is still to come', () => {
  fc.assert(
    fc.property(anyPaths, (paths) => {
      let left = paths.length;
      for (const { node, passing } of rowsOf(buildTree(paths)!)) {
        expect(passing.length).toBeLessThanOrEqual(Math.log2(paths.length));
        expect(passing.flat().reduce((sum, { weight }) => sum + weight, node.weight)).toBe(left);
        if (node.children.length === 0) left -= node.weight;
      }
    }),
    { seed: 2 },
  );
});

test('a pruned branch never takes the trunk, and labels and notes stay text', () => {
  const [heavy, kept] = pathsOf([
    [1, 2],
    [1, 3],
  ]);
  const root = buildTree([
    { ...heavy!, weight: 9, isPruned: true, note: '−4.20' },
    { ...kept!, labels: ['1', '<i>'] },
  ])!;
  expect(root.children[0]!.paths[0]!.key).toBe(kept!.key);
  const html = renderToStaticMarkup(createElement(Tree, { label: 'Beams', root }));
  expect(html).toMatch(/Pruned\..*−4\.20.*&lt;i&gt;/);
});
