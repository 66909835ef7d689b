import { share } from '../../../evaluation/statistics.ts';
import type { Sample, SpreadColumn } from '../../../formats/spread-file.ts';
import { isFinished } from './sample.ts';

/** What a column's answers were held to. The strictest that applies, or null if nothing checked them. */
export type Standard = 'tests' | 'gold' | 'constraint' | 'validity' | null;

export function standardOf({ request, gold, samples }: SpreadColumn): Standard {
  const marks = new Set(samples.filter(isFinished).map(({ mark }) => mark));
  if (gold) return 'gold';
  if (marks.has('right') || marks.has('fails')) return 'tests';
  if (marks.size === 0 || marks.has('unchecked')) return null;
  if (request.constraint) return 'constraint';
  // Tests are run only on valid code.
  return request.tests && !marks.has('parses') ? 'tests' : 'validity';
}

/** Whether a finished sample meets a standard. */
export function meets({ mark, result }: Sample, standard: Standard): boolean {
  if (standard === 'gold') return result?.isGold === true;
  return standard === 'tests' ? mark === 'right' : mark !== 'invalid';
}

/** The finished samples, with equal answers together and the largest group first. Queries are equal if their results are. */
export function groupsOf(samples: Sample[]): Sample[][] {
  const groups = Map.groupBy(samples.filter(isFinished), ({ result, output }) => result?.id ?? output.trim());
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

/** So many of the finished samples, with Wilson's 95% interval for that share. */
export interface Share {
  name: 'valid' | 'fits' | 'passes' | 'matches' | 'loops' | 'distinct';
  count: number;
  of: number;
  interval: [low: number, high: number];
}

/** The shares that apply to a column. None until a sample has finished. */
export function sharesOf(column: SpreadColumn): Share[] {
  const finished = column.samples.filter(isFinished);
  if (finished.length === 0) return [];
  const standard = standardOf(column);
  const countOf = (holds: (sample: Sample) => boolean): number => finished.filter(holds).length;
  const shareOf = (name: Share['name'], count: number): Share => {
    const { interval } = share(finished.map((_, at) => Number(at < count)));
    return { name, count, of: finished.length, interval };
  };
  const valid = countOf((sample) => meets(sample, 'validity'));
  const passing = countOf((sample) => meets(sample, standard));
  const isChecked = standard !== null && finished.every(({ mark }) => mark !== 'unchecked');
  const looping = countOf(({ loops }) => loops);
  return [
    ...(isChecked ? [shareOf(standard === 'constraint' ? 'fits' : 'valid', valid)] : []),
    ...(standard === 'tests' ? [shareOf('passes', passing)] : []),
    ...(standard === 'gold' ? [shareOf('matches', passing)] : []),
    shareOf('loops', looping),
    shareOf('distinct', groupsOf(finished).length),
  ];
}

/** The chance that one of `k` answers passes, from `passing` of `count`: the unbiased estimator of Chen et al. (2021). */
export function passAtK(passing: number, count: number, k: number): number {
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= Math.max(0, count - passing - drawn) / (count - drawn);
  return 1 - allFail;
}

/**
 * Whether a fork decides the verdict: the finished answers on one of its branches all have the same verdict, and at least
 * two thirds of those on the other branches have the opposite one.
 */
export function isDeciding(branches: Sample[][], standard: Standard): boolean {
  if (standard === null) return false;
  const verdicts = branches.map((samples) => samples.filter(isFinished).map((sample) => meets(sample, standard)));
  return verdicts.some((own, branch) => {
    const others = verdicts.toSpliced(branch, 1).flat();
    const opposed = others.filter((verdict) => verdict !== own[0]).length;
    return new Set(own).size === 1 && opposed > 0 && 3 * opposed >= 2 * others.length;
  });
}
