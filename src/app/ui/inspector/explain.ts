import { STAGES, stageNamed } from '../../../decoding/stages/list.ts';
import type { Candidate, Choice, Sampling } from '../../../decoding/trace.ts';
import { chosenCandidate, firstChoice, maskedRival, shiftOf } from '../answer/signals.ts';
import { decimal, percent, stageLabel } from '../format.ts';

/** Words, with the ids of the tokens that they name in between. */
export type Sentence = (string | number)[];

/** One plain sentence on why a token won. `about` goes before each probability, to mark estimates. */
export function explain(choice: Choice, sampling: Sampling, about = ''): Sentence {
  const winner = chosenCandidate(choice);
  const favourite = firstChoice(choice);
  const preferred: Sentence = [
    'The model preferred ',
    favourite.id,
    ` (${about}${percent(favourite.rawProbability)}), but `,
  ];
  const share = about + percent(winner.probability);

  if (choice.changedBy === 'user') {
    const instead = choice.insteadOf === undefined ? [] : ['; the settings would have picked ', choice.insteadOf];
    return ['You put ', winner.id, ' here', ...instead, '.'];
  }
  if (choice.changedBy === 'beam') {
    const leader = choice.insteadOf ?? favourite.id;
    const opening = leader === favourite.id ? preferred : [leader, ' led after the penalties and bans, but '];
    return [...opening, 'beam search scores whole answers, and its best beam took ', winner.id, ` (${share}).`];
  }
  const afterRemoval: Sentence =
    choice.draw === null
      ? ['so ', winner.id, ' led those that were left.']
      : ['and among those left the draw fell on ', winner.id, ` (${share}).`];
  // Typical sampling and XTC cut from the top. When greedy, any sampler that cut a stronger token decided the pick.
  const dropped = choice.candidates.filter((each) => isDropped(each) && each.logit >= winner.logit);
  if (choice.changedBy && dropped.length > 0 && (choice.changedBy === 'sampling' || choice.draw === null)) {
    const victim = dropped.includes(favourite) ? favourite : dropped[0]!;
    const stage = victim.removedBy!;
    const removal = [`${stageLabel(stage)} dropped `, victim === favourite ? 'it' : victim.id, because(victim, stage)];
    return [...preferred, ...removal, ', ', ...afterRemoval];
  }
  if (choice.changedBy === 'penalty') {
    if (choice.draw === null) return [...preferred, ...push(winner, favourite), ', so ', winner.id, ' came out ahead.'];
    const [first, ...others] = new Set(choice.candidates.flatMap(({ terms }) => Object.keys(terms)));
    const isAlone = first !== undefined && others.length === 0;
    return [
      ...preferred,
      `${isAlone ? penaltyNamed(first) : 'the penalties'} changed the odds, and the draw fell on `,
      winner.id,
      ` (${share}), which it would have missed without ${isAlone ? 'it' : 'them'}.`,
    ];
  }
  if (choice.changedBy === 'veto') {
    const [first, ...ruling] = rulingOn(maskedRival(choice), favourite);
    const opening = winner === favourite ? [capitalised(first!)] : [...preferred, first!];
    return [...opening, ...ruling, ', ', ...afterRemoval];
  }
  if (choice.changedBy === 'sampling') {
    return [...preferred, `at temperature ${sampling.temperature} the draw fell on `, winner.id, ` (${share}).`];
  }

  const led: Sentence = [winner.id, ` was the model's first choice (${about}${percent(winner.rawProbability)})`];
  if (choice.draw !== null) return [...led, drawOfFavourite(choice, winner, share)];
  if (dropped[0])
    return [...led, ', and led again once ', `${stageLabel(dropped[0].removedBy!)} dropped `, dropped[0].id, '.'];
  const shift = shiftOf(winner);
  if (shift < 0) return [...led, `, and stayed ahead though the penalties took ${decimal(-shift)} off its logit.`];
  return [...led, sampling.num_beams ? ', and the best beam took it.' : ', and greedy decoding takes the leader.'];
}

/** What removed a rival. That is none of the candidates if a mask moved a draw by removing only unlikely tokens. */
function rulingOn(rival: Candidate | undefined, favourite: Candidate): Sentence {
  if (!rival) return ['a mask ruled out other tokens'];
  const { id, veto, removedBy } = rival;
  if (veto !== undefined) return [rival === favourite ? 'it' : id, ` was vetoed (${veto.replace(/\.$/, '')})`];
  const victim = rival === favourite ? ['it out'] : ['out ', id];
  return [`${stageLabel(removedBy!)} ruled `, ...victim, because(rival, removedBy!)];
}

function capitalised(part: Sentence[number]): Sentence[number] {
  return typeof part === 'string' ? part.charAt(0).toUpperCase() + part.slice(1) : part;
}

function isDropped({ removedBy }: Candidate): boolean {
  return stageNamed(removedBy ?? '')?.kind === 'sampler';
}

/** A stage's reason in brackets, if it gave one. */
function because({ reasons }: Candidate, stage: string): string {
  return reasons?.[stage] ? ` (it ${reasons[stage]})` : '';
}

/** "the presence penalty", but "the DRY penalty". */
function penaltyNamed(stage: string): string {
  return `the ${stageLabel(stage).replace(/^[A-Z](?![A-Z])/, (capital) => capital.toLowerCase())}`;
}

/** The penalty that did most to put the winner ahead of the favourite. */
function push(winner: Candidate, favourite: Candidate): Sentence {
  const moves = STAGES.map(({ name }) => {
    const [raised, lowered] = [winner.terms[name] ?? 0, -(favourite.terms[name] ?? 0)];
    return { name, raised, lowered, gain: raised + lowered };
  })
    .filter(({ gain }) => gain > 0)
    .sort((a, b) => b.gain - a.gain);
  if (!moves[0]) return ['the penalties closed the gap'];
  const { name, raised, lowered } = moves[0];
  const penalty = penaltyNamed(name);
  const help = moves.length > 1 ? ', with help from the other penalties' : '';
  return lowered >= raised
    ? [`${penalty} took ${decimal(lowered)} off its logit${because(favourite, name)}${help}`]
    : [`${penalty} added ${decimal(raised)} to a rival${help}`];
}

function drawOfFavourite({ candidates }: Choice, winner: Candidate, share: string): string {
  const rivals = candidates.filter((rival) => rival !== winner);
  const filter = rivals[0]?.removedBy;
  if (filter && rivals.every(({ removedBy }) => removedBy)) return `, and ${stageLabel(filter)} left it no rival.`;
  return `, and the draw fell within its ${share} share.`;
}
