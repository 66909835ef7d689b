import './answer.css';
import './findings.css';
import { lazy, type ReactNode, Suspense } from 'react';
import type { Run } from '../../../decoding/trace.ts';
import { shortName } from '../../state/catalogue.ts';
import { useGeneration } from '../../state/generation.ts';
import { type Focus, selectToken, useFocus } from '../../state/viewer.ts';
import { useWhatIf } from '../../state/what-if.ts';
import { useWorkspace } from '../../state/workspace/store.ts';
import { BlockGrid } from '../blocks/BlockGrid.tsx';
import { Badge } from '../common/Badge.tsx';
import { backendName, whole } from '../format.ts';
import { LessonBanner } from '../lessons/LessonBanner.tsx';
import { LoopBar } from '../loop/LoopBar.tsx';
import { PromptView, PromptViewToggle } from '../prompt-view/PromptView.tsx';
import { Timeline } from '../timeline/Timeline.tsx';
import { Attempts } from './Attempts.tsx';
import { Branches } from './Branches.tsx';
import { Code } from './Code.tsx';
import { useLit } from './lit.ts';
import { RewindBar } from './RewindBar.tsx';
import { firedStop } from './signals.ts';
import { TestResults } from './TestResults.tsx';
import { TintChoice } from './TintChoice.tsx';
import { VerdictLine } from './VerdictLine.tsx';
import { Vote } from './Vote.tsx';
import { WhatIfBar } from './WhatIfBar.tsx';

const Beams = lazy(async () => ({ default: (await import('../beams/Beams.tsx')).Beams }));

const HINTS = {
  python: 'Run the prompt to watch the function being written, or open a lesson to explore a recorded run.',
  sql: 'Ask a question to watch its query being written. Queries can be scored below without a model.',
  text: 'Run the prompt to watch the answer being written, token by token.',
};

/** The run on show: its attempts, the code of one, and that one's timeline. */
export function Answer(): ReactNode {
  const focus = useFocus((shown) => shown);
  const task = useWorkspace((workspace) => workspace.task);
  if (!focus) return <p className="empty">{HINTS[task]}</p>;

  const { entry, run, attempt } = focus;
  const end = focus.replay === 'off' ? attempt.end : undefined;
  const isBeingJudged = !attempt.end && attempt.steps.slice(-1).some(firedStop);
  return (
    <section className="answer" aria-label="Answer">
      <LessonBanner id={entry.id} />
      <div className="bar answer-bar">
        <Attempts run={run} shown={attempt.number} />
        <Origin {...focus} />
        <PromptViewToggle />
        <TintChoice />
      </div>
      <PromptView focus={focus} />
      <Branches id={entry.id} fork={entry.fork} />
      {attempt.rewind && <RewindBar run={run} rewind={attempt.rewind} />}
      {attempt.steps.length === 0 && !attempt.end && !attempt.previews ? (
        <Waiting run={run} />
      ) : (
        <ShownCode {...focus} />
      )}
      {attempt.previews && <BlockGrid focus={focus} previews={attempt.previews} />}
      {attempt.rounds && (
        <Suspense>
          <Beams key={`${entry.id} ${attempt.number}`} focus={focus} rounds={attempt.rounds} />
        </Suspense>
      )}
      {end && <LoopBar entry={entry} attempt={attempt} />}
      <WhatIfBar />
      {isBeingJudged && <p className="judging muted">Checking the answer…</p>}
      {end && <VerdictLine run={run} attempt={attempt} end={end} />}
      {end?.verdict.tests && <TestResults tests={end.verdict.tests} />}
      {end && run.outcome?.vote && <Vote run={run} groups={run.outcome.vote} shown={attempt.number} />}
      <Timeline {...focus} />
    </section>
  );
}

function ShownCode({ run, attempt, index, cell, replay }: Focus): ReactNode {
  const divergence = useWhatIf((whatIf) => whatIf?.divergence ?? null);
  const lit = useLit();
  const replayed = cell ? attempt.previews![cell.preview]!.start : index + 1;
  const length = replay === 'off' ? attempt.steps.length : replayed;
  return (
    <Code label="Tokens of the answer" {...{ run, attempt, length, index, divergence, lit }} onSelect={selectToken} />
  );
}

/** Says so when the run is a recording, or is held. */
function Origin({ entry, run: { model } }: Focus): ReactNode {
  const isPaused = useGeneration(({ status, live }) => status === 'paused' && live?.id === entry.id);
  return (
    <span className="answer-origin push">
      {isPaused && <Badge tone="accent">Paused</Badge>}
      {entry.source !== 'live' && <Badge>Recording</Badge>}
      <span className="clip" title={`${model.name}, ${backendName(model.backend)}, ${model.weights}`}>
        {shortName(model.name)}
      </span>
    </span>
  );
}

/** Stands in for the code until its first token. */
export function Waiting({ run: { promptRead, promptTokens, attempts } }: { run: Run }): ReactNode {
  const isPaused = useGeneration(({ status }) => status === 'paused');
  if (attempts.at(-1)?.rounds) return <p className="empty">A token appears here once all the beams agree on it.</p>;
  return (
    <p className="empty">
      {isPaused
        ? 'Paused before the first token.'
        : `Reading the prompt: ${whole(promptRead)} of ${whole(promptTokens)} tokens`}
    </p>
  );
}
