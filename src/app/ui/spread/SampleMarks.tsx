import { Check, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Sample } from '../../../formats/spread-file.ts';
import { isFinished } from '../../state/spread/sample.ts';
import { AnswerMark } from '../answer/AnswerMark.tsx';
import type { Tone } from '../common/Badge.tsx';

const GOLD_MARKS = {
  matches: { Icon: Check, words: 'Matches the gold query', color: 'var(--good)', strokeWidth: 2.75 },
  differs: { Icon: TriangleAlert, words: 'Differs from the gold query', color: 'var(--warn)', strokeWidth: 2.25 },
};

type Verdict = Sample['mark'] | keyof typeof GOLD_MARKS;

const TONES: Record<Verdict, Tone> = {
  right: 'good',
  fits: 'good',
  matches: 'good',
  fails: 'warn',
  differs: 'warn',
  invalid: 'bad',
  parses: 'neutral',
  unchecked: 'neutral',
  unfinished: 'neutral',
};

function verdictOf(sample: Sample, hasGold: boolean): Verdict {
  if (!hasGold || !isFinished(sample) || sample.mark === 'invalid') return sample.mark;
  return sample.result?.isGold ? 'matches' : 'differs';
}

export const toneOfSample = (sample: Sample, hasGold: boolean): Tone => TONES[verdictOf(sample, hasGold)];

/** An icon for each verdict that these samples have. */
export function SampleMarks({ samples, hasGold }: { samples: Sample[]; hasGold: boolean }): ReactNode {
  return [...new Set(samples.map((sample) => verdictOf(sample, hasGold)))].map((verdict) => {
    if (verdict !== 'matches' && verdict !== 'differs') return <AnswerMark key={verdict} mark={verdict} />;
    const { Icon, words, ...style } = GOLD_MARKS[verdict];
    return (
      <span key={verdict} className="row" title={words}>
        <Icon role="img" aria-label={words} {...style} />
      </span>
    );
  });
}
