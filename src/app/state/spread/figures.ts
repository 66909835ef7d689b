import { share } from '../../../evaluation/statistics.ts';
import type { Sample, SpreadColumn } from '../../../formats/spread-file.ts';
import { isIdle } from '../../../tasks/settings.ts';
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

/**
 * The finished samples, with equal answers together and the largest group first. Queries are equal if their results are,
 * and JSON that fits a schema if only its layout differs.
 */
export function groupsOf({ request, samples }: SpreadColumn): Sample[][] {
  const isJson = request.constraint?.json_schema !== undefined;
  const keyOf = ({ result, mark, output }: Sample): number | string =>
    result?.id ?? (isJson && mark === 'fits' ? withoutLayout(output) : output.trim());
  return [...Map.groupBy(samples.filter(isFinished), keyOf).values()].sort((a, b) => b.length - a.length);
}

const withoutLayout = (json: string): string => json.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, '$1');

/** The number that people see for each result's id: 1 for the most frequent. */
export function resultNumbers(column: SpreadColumn): Map<number, number> {
  const ids = groupsOf(column).flatMap(([first]) => first!.result?.id ?? []);
  return new Map(ids.map((id, at) => [id, at + 1]));
}

/** So many of the finished samples, with Wilson's 95% interval for that share. */
export interface Share {
  name: 'valid' | 'fits' | 'passes' | 'matches' | 'loops' | 'distinct';
  count: number;
  of: number;
  /** Null if the settings draw nothing: the seeds are then copies of one run, and no sample. */
  interval: [low: number, high: number] | null;
}

/** The shares that apply to a column. None until a sample has finished. */
export function sharesOf(column: SpreadColumn): Share[] {
  const finished = column.samples.filter(isFinished);
  if (finished.length === 0) return [];
  const standard = standardOf(column);
  const isDrawn = !isIdle('seed', column.request.settings, column.request.task);
  const countOf = (holds: (sample: Sample) => boolean): number => finished.filter(holds).length;
  const shareOf = (name: Share['name'], count: number): Share => {
    const { interval } = share(finished.map((_, at) => Number(at < count)));
    return { name, count, of: finished.length, interval: isDrawn ? interval : null };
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
    shareOf('distinct', groupsOf(column).length),
  ];
}

/** The chance that one of `k` answers passes, from `passing` of `count`: the unbiased estimator of Chen et al. (2021). */
export function passAtK(passing: number, count: number, k: number): number {
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= Math.max(0, count - passing - drawn) / (count - drawn);
  return 1 - allFail;
}

/** At a high temperature most forks lose some answer, and marks on all of them would say nothing. */
const MOST_DECIDING = 3;

interface Fork {
  paths: Sample[];
  children: Fork[];
}

/** The few forks of a tree that do most to decide the verdict. */
export function decidingForks(root: Fork, standard: Standard): Set<Fork> {
  const forksFrom = (fork: Fork): Fork[] => [fork, ...fork.children.flatMap(forksFrom)];
  const deciding = (standard === null ? [] : forksFrom(root))
    .map((fork) => ({ fork, weight: decisiveness(fork, standard) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight);
  return new Set(deciding.slice(0, MOST_DECIDING).map(({ fork }) => fork));
}

/**
 * Zero unless the finished answers on one branch all have the same verdict, and at least two thirds of those on the other
 * branches have the opposite one. Then it is the sum of squares between the two sides, as a decision tree ranks its splits.
 */
function decisiveness({ children }: Fork, standard: Standard): number {
  const verdicts = children.map(({ paths }) => paths.filter(isFinished).map((sample) => meets(sample, standard)));
  const weights = verdicts.map((own, branch) => {
    const others = verdicts.toSpliced(branch, 1).flat();
    const opposed = others.filter((verdict) => verdict !== own[0]).length;
    if (new Set(own).size !== 1 || opposed === 0 || 3 * opposed < 2 * others.length) return 0;
    return (own.length * opposed ** 2) / (others.length * (own.length + others.length));
  });
  return Math.max(0, ...weights);
}
