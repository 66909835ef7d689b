import './code.css';
import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { Attempt, Run } from '../../decoding/trace.ts';
import type { Parting } from '../../decoding/what-if.ts';
import { act } from '../../state/notice.ts';
import { useWorkspace } from '../../state/workspace.ts';
import { CodeLine } from './CodeLine.tsx';
import { type Line, latest, layOut } from './lines.ts';
import { languageOf } from './signals.ts';
import { type Colourer, createColourer, type Language } from './syntax.ts';

interface Props {
  label: string;
  run: Run;
  attempt: Attempt;
  /** How many tokens to show. */
  length: number;
  /** The chosen token, which is kept in view. */
  index: number;
  parting: Pick<Parting, 'index' | 'exact'> | null;
  onSelect(index: number): void;
}

/** An attempt's tokens as highlighted code. Clicks and the arrow keys choose among them. */
export function Code({ label, run, attempt, length, index, parting, onSelect }: Props): ReactNode {
  const tint = useWorkspace((workspace) => workspace.tint);
  const colour = useColourer(languageOf(run.request));
  const end = length === attempt.steps.length ? attempt.end : undefined;

  const lines = useMemo(() => {
    const steps = attempt.steps.slice(0, length);
    const text = steps.map((step) => step.text).join('');
    const faults = end?.verdict.valid ? [] : (latest(steps, length - 1, 'faults') ?? []);
    return layOut(steps, [
      colour?.(text) ?? [],
      faults.map((span) => ({ ...span, className: 'fault' })),
      end ? [{ from: end.keep, to: text.length, className: 'trimmed' }] : [],
    ]);
  }, [attempt.steps, length, end, colour]);

  const scroller = useScrollToToken(index);
  const problem = end?.verdict.problem;
  const problemLine = problem?.line && Math.min(problem.line, lines.length);

  function onClick({ target }: MouseEvent): void {
    const clicked = (target as HTMLElement).closest<HTMLElement>('.token')?.dataset.index;
    if (clicked) onSelect(Number(clicked));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const firstOf = ({ fragments }: Line): number => fragments[0]!.index;
    const next = {
      ArrowLeft: () => index - 1,
      ArrowRight: () => index + 1,
      ArrowUp: () => lines.map(firstOf).findLast((first) => first < index) ?? 0,
      ArrowDown: () => lines.map(firstOf).find((first) => first > index) ?? length - 1,
      Home: () => 0,
      End: () => attempt.steps.length - 1,
    }[event.key];
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    onSelect(Math.min(Math.max(next(), 0), attempt.steps.length - 1));
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: a textarea cannot mark its tokens
    <div
      ref={scroller}
      className="tokens code"
      role="textbox"
      aria-label={label}
      aria-readonly
      aria-multiline
      tabIndex={0}
      data-tint={tint}
      onClick={onClick}
      onKeyDown={onKeyDown}
    >
      {lines.map((line) => {
        const [first, last] = [line.fragments[0]!.index, line.fragments.at(-1)!.index];
        const ifHere = (token?: number) => (token !== undefined && first <= token && token <= last ? token : undefined);
        const partsHere = ifHere(parting?.index);
        return (
          <CodeLine
            key={line.number}
            line={line}
            labels={run.labels}
            tint={tint}
            selected={ifHere(index)}
            parting={partsHere}
            partingExact={partsHere !== undefined && parting!.exact}
            parted={parting?.exact === true && first > parting.index}
            problem={line.number === problemLine ? problem : undefined}
          />
        );
      })}
    </div>
  );
}

function useColourer(language: Language | null): Colourer | undefined {
  const [colourers, setColourers] = useState<Partial<Record<Language, Colourer>>>({});
  useEffect(() => {
    if (!language) return;
    void act(async () => {
      const colourer = await createColourer(language);
      setColourers((known) => ({ ...known, [language]: colourer }));
    });
  }, [language]);
  return language ? colourers[language] : undefined;
}

/** Scrolls the code, and never the page, to keep a token in view. */
function useScrollToToken(index: number): RefObject<HTMLDivElement | null> {
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const frame = requestAnimationFrame(() => {
      const token = scroller.current?.querySelector(`[data-index="${index}"]`)?.getBoundingClientRect();
      if (!token) return;
      const view = scroller.current!.getBoundingClientRect();
      const margin = Math.min(2 * token.height, view.height / 4);
      scroller.current!.scrollTop +=
        Math.max(token.bottom + margin - view.bottom, 0) || Math.min(token.top - margin - view.top, 0);
    });
    return () => cancelAnimationFrame(frame);
  }, [index]);
  return scroller;
}
