import type { Attempt, BeamCandidate, BeamRound, Run } from '../../../decoding/trace.ts';
import { isComplete } from '../../state/mark.ts';
import { decimal } from '../format.ts';
import type { TreePath } from '../tree/tree.ts';

/** A candidate, with its place in the search. */
export interface Beam extends BeamCandidate {
  round: number;
  rank: number;
  before: Beam | undefined;
}

export interface BeamPath extends TreePath {
  /** It won, or it leads a search that has no winner. */
  isBest: boolean;
  /** Its score in full, for people. */
  detail: string;
}

type Standing = 'won' | 'finished' | 'live' | 'given up' | 'pruned';

/** The candidates of each round, linked to their parents. */
export function linkBeams(rounds: readonly BeamRound[]): Beam[][] {
  const linked: Beam[][] = [];
  for (const [round, { candidates }] of rounds.entries()) {
    linked.push(candidates.map((each, rank) => ({ ...each, round, rank, before: linked.at(-1)?.[each.parent] })));
  }
  return linked;
}

/** The finished beam with the highest score, and the earliest on a tie. A search that was cut short has none. */
export function winnerOf(beams: Beam[][], attempt: Attempt): Beam | undefined {
  return isComplete(attempt) ? finishedIn(beams)[0] : undefined;
}

function finishedIn(beams: Beam[][]): Beam[] {
  return beams
    .flat()
    .filter(({ fate }) => fate === 'finished')
    .sort((a, b) => b.finalScore! - a.finalScore!);
}

/** Every candidate of one round. */
export function pathsOfRound(beams: Beam[], labels: Run['labels']): BeamPath[] {
  return beams.map((beam) => pathOf(beam, beam.fate === 'kept' ? 'live' : beam.fate, beam.rank === 0, labels));
}

/**
 * The ends of a search: the beams that finished or are live, and those that were kept for a while and then lost all their
 * children. `most` limits the finished to the best, and the pruned to those that lasted longest after they forked.
 */
export function pathsOfSearch(
  beams: Beam[][],
  winner: Beam | undefined,
  labels: Run['labels'],
  most: number,
): { paths: BeamPath[]; omitted: number } {
  const live = beams.at(-1)!.filter(({ fate }) => fate === 'kept');
  const finished = finishedIn(beams);
  const survivors = beams.flat().filter(({ fate }) => fate !== 'pruned');
  const childrenOf = Map.groupBy(survivors, ({ before }) => before);
  const lifeOf = (beam: Beam): number => {
    let fork = beam;
    while (fork.before && childrenOf.get(fork.before)!.length === 1) fork = fork.before;
    return beam.round - fork.round;
  };
  const pruned = survivors
    .filter((beam) => beam.fate === 'kept' && !childrenOf.has(beam) && !live.includes(beam))
    .map((beam) => ({ beam, life: lifeOf(beam) }))
    .sort((a, b) => b.life - a.life);
  const paths = [
    ...finished
      .slice(0, most)
      .map((beam) => pathOf(beam, beam === winner ? 'won' : 'finished', beam === winner, labels)),
    ...live.map((beam, at) => pathOf(beam, winner ? 'given up' : 'live', !winner && at === 0, labels)),
    ...pruned.slice(0, most).map(({ beam }) => pathOf(beam, 'pruned', false, labels)),
  ];
  return { paths, omitted: finished.length + live.length + pruned.length - paths.length };
}

function pathOf(beam: Beam, standing: Standing, isBest: boolean, labels: Run['labels']): BeamPath {
  const ids: number[] = [];
  for (let each: Beam | undefined = beam; each; each = each.before) ids.push(each.id);
  ids.reverse();
  const { score, finalScore, stopReason, round, rank } = beam;
  const isPruned = standing === 'pruned' || standing === 'given up';
  const detail = [
    `Its ${ids.length === 1 ? 'token has' : `${ids.length} tokens have`} a log-probability of ${decimal(score)}.`,
    finalScore !== undefined && `With the length penalty it scores ${precise(finalScore)}.`,
    isPruned && stopReason && 'It ends here, but ranks too low in its round to count as finished.',
    standing === 'given up' && 'The search ended, as no live beam scored above the finished ones.',
  ];
  return {
    key: `${round} ${rank}`,
    ids,
    labels: ids.map((id) => labels[id] ?? ''),
    // The best beam outweighs any branch, so that it is the trunk.
    weight: isPruned ? 0 : isBest ? 100 : 3,
    // Not green for the winner, since a score does not say that an answer is right.
    tone: isPruned ? 'neutral' : 'accent',
    note: `${standing} ${decimal(score)}${finalScore === undefined ? '' : ` → ${precise(finalScore)}`}`,
    detail: detail.filter(Boolean).join(' '),
    isPruned,
    isBest,
  };
}

/** Finished beams often differ only in the third decimal. */
const precise = (score: number): string => score.toPrecision(3).replace(/^-/, '−');
