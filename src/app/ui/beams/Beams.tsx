import './beams.css';
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import type { BeamRound } from '../../../decoding/trace.ts';
import { type Focus, selectToken } from '../../state/viewer.ts';
import { Segmented } from '../common/Segmented.tsx';
import { plural } from '../format.ts';
import { Tree } from '../tree/Tree.tsx';
import { buildTree, type TreeNode } from '../tree/tree.ts';
import { type BeamPath, linkBeams, pathsOfRound, pathsOfSearch, winnerOf } from './paths.ts';

/** The whole search shows this many finished beams, and as many pruned ones. A round shows all of its own. */
const MOST_SHOWN = 24;

type View = 'search' | 'round';
const VIEWS: [View, string][] = [
  ['search', 'Whole search'],
  ['round', 'By round'],
];

/** A beam search as a tree: the whole of it, or the candidates of one round, which follows the chosen token. */
export function Beams({ focus, rounds: latest }: { focus: Focus; rounds: BeamRound[] }): ReactNode {
  const { run, attempt, index, replay, following } = focus;
  const rounds = useDeferredValue(latest);
  const [view, setView] = useState<View>('search');
  const [picked, setPicked] = useState<{ round: number; atToken: number } | null>(null);
  const beams = useMemo(() => linkBeams(rounds), [rounds]);

  const start = rounds[0]!.index;
  const last = rounds.length - 1;
  const ofToken = following && !attempt.end ? last : Math.max(0, Math.min(index - start, last));
  const round = picked?.atToken === index ? picked.round : ofToken;
  const upTo = view === 'round' ? round : replay === 'off' ? last : ofToken;
  const winner = useMemo(() => (replay === 'off' ? winnerOf(beams, attempt) : undefined), [beams, attempt, replay]);
  const { root, omitted } = useMemo(() => {
    const { paths, omitted } =
      view === 'round'
        ? { paths: pathsOfRound(beams[upTo]!, run.labels), omitted: 0 }
        : pathsOfSearch(beams.slice(0, upTo + 1), winner, run.labels, MOST_SHOWN);
    return { root: buildTree(paths)!, omitted };
  }, [beams, view, upTo, winner, run.labels]);

  /** Goes to the token at which a beam leaves the answer. */
  function open({ paths: [path] }: TreeNode<BeamPath>): void {
    const fork = path!.ids.findIndex((id, at) => id !== attempt.steps[start + at]?.id);
    selectToken(start + (fork < 0 ? path!.ids.length - 1 : fork));
  }

  return (
    <section className="beams" aria-label="Beam search">
      <div className="bar beams-bar">
        <Segmented label="Show" value={view} options={VIEWS} onChange={setView} />
        {view === 'round' ? (
          <>
            <input
              type="range"
              aria-label="Round"
              min={1}
              max={rounds.length}
              value={round + 1}
              onChange={({ target }) => setPicked({ round: target.valueAsNumber - 1, atToken: index })}
            />
            <span>
              Round {round + 1} of {rounds.length}
            </span>
          </>
        ) : (
          <span className="clip">
            {plural(upTo + 1, 'round')}
            {start > 0 && ` from token ${start + 1}`}
            {omitted > 0 && `, ${plural(omitted, 'lesser beam')} left out`}
          </span>
        )}
        <span className="push clip beams-key">log-probability → with length penalty</span>
      </div>
      <div className="beams-scroll">
        <Tree label="Beams" root={root} aside={scoreOf} isMarked={isBestLeaf} onOpen={open} />
      </div>
    </section>
  );
}

const scoreOf = ({ children, paths: [path] }: TreeNode<BeamPath>): ReactNode =>
  children.length === 0 && <span title={path!.detail}>{path!.note}</span>;

const isBestLeaf = ({ children, paths: [path] }: TreeNode<BeamPath>): boolean => children.length === 0 && path!.isBest;
