import * as z from 'zod/mini';
import { list } from '../common/schemas.ts';
import type { Veto } from '../decoding/stages/stage.ts';
import type { BeamRound, Choice, Run } from '../decoding/trace.ts';
import * as trace from '../decoding/trace-schema.ts';
import { stopLabel } from '../tasks/list.ts';
import { resolveSettings } from '../tasks/settings.ts';
import { conversationFor } from '../tasks/text/conversation.ts';
import { readBy, storedSettings, taskSchema } from './schemas.ts';

/** A finished run, as format 1 holds it. */
export const runSchema: z.ZodMiniType<Run> = z.pipe(
  z.object({
    request: readBy(
      z.object({ task: taskSchema, ...trace.request.shape, settings: storedSettings(resolveSettings) }),
      (request) => ({ ...request, ...conversationFor(request.task, request) }),
    ),
    ...trace.run.shape,
    attempts: list(z.extend(trace.attempt, { end: trace.attemptEnd }), trace.MOST_ATTEMPTS),
    outcome: trace.outcome,
  }),
  z.transform((run) => withVetoKinds(run)),
);

/** Older files give only the reason for a veto. Its wording tells the kind. */
function withVetoKinds(run: Run): Run {
  for (const { candidates } of run.attempts.flatMap(({ steps }) => steps)) {
    for (const candidate of candidates) if (candidate.veto !== undefined) candidate.vetoKind ??= kindOf(candidate.veto);
  }
  return run;
}

function kindOf(reason: string): Veto['kind'] {
  if (/^attempt \d+ took it/.test(reason)) return 'tried';
  return reason.startsWith('does not mend') ? 'no_mend' : 'task';
}

/** The first way in which a well-formed run contradicts itself, if it does. */
export function contradictionIn({
  attempts,
  outcome,
  model,
  promptIds,
  promptMarks,
  promptTokens,
}: Run): string | undefined {
  if ((promptIds || promptMarks) && promptIds?.length !== promptTokens) return 'tokens of its prompt are missing';
  const isInOrder = promptMarks?.added.every(
    ({ from, to }, at, all) => (all[at - 1]?.to ?? 0) <= from && from < to && to <= promptTokens,
  );
  if (isInOrder === false) return 'the marks on its prompt are out of place';
  const exists = (wanted?: number): boolean => attempts.some(({ number }) => number === wanted);
  if (!exists(outcome?.finalAttempt)) return 'its final attempt is missing';
  if (outcome?.vote?.some((group) => !group.attempts.every(exists))) return 'an attempt that voted is missing';
  if (attempts.some(({ number }, index) => number !== attempts[0]!.number + index)) {
    return 'its attempts are out of order';
  }
  for (const { number, rewind, steps, previews = [], rounds = [], end } of attempts) {
    const rules = new Set([end!.stopReason, ...steps.flatMap(({ stops }) => stops.map(({ rule }) => rule))]);
    for (const { stopReason } of rounds.flatMap(({ candidates }) => candidates)) if (stopReason) rules.add(stopReason);
    if (![...rules].every(stopLabel)) return `attempt ${number} names an unknown stop rule`;
    if (rewind && rewind.attempt >= number) return `attempt ${number} rewinds to one that is not before it`;
    for (const [index, { start, cells }] of previews.entries()) {
      const before = previews[index - 1];
      const follows = before ? start === before.start || start === before.start + before.cells.length : start === 0;
      const isWhole = cells.some((cell) => cell?.filled) && cells.every((cell) => !cell || isAmongItsCandidates(cell));
      if (!follows || !isWhole) return `preview ${index + 1} of attempt ${number} is not a pass over a block`;
    }
    const stray = rounds.findIndex((round, at) => !followsRound(round, rounds[at - 1]));
    if (stray >= 0) return `round ${stray + 1} of attempt ${number} does not extend the beams before it`;
    for (const [index, step] of steps.entries()) {
      const { id, row } = step;
      const place = `token ${index + 1} of attempt ${number}`;
      if (!isAmongItsCandidates(step)) return `${place} is not among its own candidates`;
      const rising = row.ids.every((next, at) => next < model.vocabSize && (at === 0 || next > row.ids[at - 1]!));
      const whole = row.logits.length === row.ids.length && row.tail.length % 2 === 0 && row.ids.includes(id);
      if (!rising || !whole || row.logits.some(Number.isNaN)) return `the stored logits of ${place} are not a row`;
    }
  }
  return undefined;
}

function followsRound({ index, candidates }: BeamRound, before: BeamRound | undefined): boolean {
  if (!before) return candidates.every(({ parent }) => parent === 0);
  return index === before.index + 1 && candidates.every(({ parent }) => before.candidates[parent]?.fate === 'kept');
}

function isAmongItsCandidates({ id, candidates }: Choice): boolean {
  return candidates.some((rival) => rival.id === id);
}
