import { expect, test } from 'vitest';
import { linkBeams, pathsOfRound, pathsOfSearch, winnerOf } from '../../src/app/ui/beams/paths.ts';
import { explain } from '../../src/app/ui/inspector/explain.ts';
import { decode, modelOf } from '../decoding/scripted.ts';

const run = await decode(modelOf({ 'a|x': 3, 'a|y': 2.5, 'b|x': 1.6, 'b|y': 1.5, 'b|z': 1.4 }), { num_beams: 2 });
const [attempt] = run.attempts;
const beams = linkBeams(attempt.rounds);
const inWords = (paths) => paths.map(({ labels, note }) => `${labels.join('')}: ${note}`);

test('the whole search shows the finished beams, and those that were kept and then lost', () => {
  const { paths, omitted } = pathsOfSearch(beams, winnerOf(beams, attempt), run.labels, 9);
  expect(inWords(paths)).toEqual(['ax: won −1.20 → −0.401', 'ay: finished −1.39 → −0.462', 'b: pruned −0.80']);
  expect(omitted).toBe(0);
  expect(pathsOfSearch(beams, undefined, run.labels, 1).omitted).toBe(1);
});

test('a round shows every candidate', () => {
  const notes = ['ax: live −1.20', 'ay: live −1.39', 'bx: pruned −1.83', 'by: pruned −1.90'];
  expect(inWords(pathsOfRound(beams[1], run.labels))).toEqual(notes);
});

test('a stopped search has no winner', () => {
  expect(winnerOf(beams, { ...attempt, end: { stopReason: 'user' } })).toBeUndefined();
});

test('the inspector credits a token to the beam, and not to greedy decoding or the user', async () => {
  const { attempts, labels } = await decode(modelOf({ 'a|x': 3, 'a|y': 3, 'b|x': 4 }), { num_beams: 2 });
  const [{ steps, sampling }] = attempts;
  const sentences = steps.map((step) =>
    explain(step, sampling)
      .map((part) => labels[part] ?? part)
      .join(''),
  );
  expect(sentences.slice(0, 2)).toEqual([
    'The model preferred a (60.0%), but beam search scores whole answers, and its best beam took b (40.0%).',
    "x was the model's first choice (100%), and the best beam took it.",
  ]);
});
