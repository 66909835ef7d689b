import type { CSSProperties, ReactNode } from 'react';
import type { Candidate, Choice } from '../../../decoding/trace.ts';
import { isMasked } from '../answer/signals.ts';
import { TokenLabel } from '../common/TokenLabel.tsx';
import { decimal, signed, stageLabel } from '../format.ts';

interface Props {
  candidate: Candidate;
  choice: Choice;
  labels: Record<number, string>;
  /** The row is one of a beam search, in which the penalties act on log-probabilities. */
  isLogProb: boolean;
}

/** One candidate's way from its raw logit, through each penalty, to its final one, beside the logit that it must beat. */
export function Waterfall({ candidate, choice, labels, isLogProb }: Props): ReactNode {
  const { id, rawLogit, logit, terms } = candidate;
  const rival = choice.candidates.find((other) => other.id !== id && !isMasked(other)) ?? candidate;

  let level = rawLogit;
  const moves = Object.entries(terms).map(([name, term]) => {
    const from = level;
    level += term;
    return { name: stageLabel(name), kind: 'term', from, to: level, figure: signed(term) };
  });
  const levels = [rawLogit, rival.logit, ...moves.map(({ to }) => to)].filter(Number.isFinite);
  const [lowest, highest] = [Math.min(...levels), Math.max(...levels)];
  const base = lowest - Math.max(highest - lowest, 1) / 2;
  const place = (value: number): number => Math.max((value - base) / (highest - base), 0) || 0;
  const rows = [
    {
      name: isLogProb ? 'Log-probability' : 'Raw logit',
      kind: 'raw',
      from: base,
      to: rawLogit,
      figure: decimal(rawLogit),
    },
    ...moves,
    {
      name: isLogProb ? 'After penalties' : 'Final logit',
      kind: 'final',
      from: base,
      to: isMasked(candidate) ? base : logit,
      figure: isMasked(candidate) ? '−∞' : decimal(logit),
    },
  ];

  return (
    <figure className="waterfall" aria-label="Waterfall" style={{ '--rival': place(rival.logit) } as CSSProperties}>
      <figcaption className="row">
        <span className="clip">
          <TokenLabel labels={labels} id={id} /> <span className="muted">id {id}</span>
        </span>
        <span className="push muted clip">
          <span className="rival-key" /> {rival.logit > logit || isMasked(candidate) ? 'leader' : 'runner-up'}{' '}
          <TokenLabel labels={labels} id={rival.id} /> {decimal(rival.logit)}
        </span>
      </figcaption>
      <dl>
        {rows.map(({ name, kind, from, to, figure }) => (
          <div key={name} data-kind={kind}>
            <dt>{name}</dt>
            <dd style={{ '--from': place(Math.min(from, to)), '--to': place(Math.max(from, to)) } as CSSProperties}>
              {figure}
            </dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}
