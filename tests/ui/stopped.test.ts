import { expect, test } from 'vitest';
import { agreement, standing, votesCast } from '../../src/app/ui/answer/standing.ts';
import { relationOf } from '../../src/app/ui/compare/relation.ts';

const attemptOf = (ids, stopReason) => ({
  steps: ids.map((id) => ({ id })),
  end: stopReason && { stopReason, verdict: { valid: true } },
});

test.each([
  [[1, 2], 'eos', 'The same tokens as B'],
  [[1], 'budget', 'Parts from B at token 2'],
  [[1], 'user', 'The same tokens as B, until stopped'],
  [[1, 2], 'user', 'The same tokens as B, until stopped'],
  [[3], 'user', 'Parts from B at token 1'],
  [[1, 2, 3], 'user', 'Parts from B at token 3'],
  [[1], undefined, ''],
])('a column with %j, ended by %s', (ids, stopReason, words) => {
  expect(relationOf(attemptOf(ids, stopReason), attemptOf([1, 2], 'eos'), 'B').words).toBe(words);
});

test.each([
  [['user', 'user', 'user'], [], 'stopped before any was cast', 'Chosen: the first valid attempt.'],
  [['fence', 'user', 'user'], [1], 'stopped after one was cast', 'Chosen by the vote.'],
  [['fence', 'user', 'fence'], [1, 3], '2 of 2 agree', 'Chosen by the vote.'],
])('of votes that end by %j, those that were stopped are not cast', (reasons, agreeing, agreed, chosen) => {
  const attempts = reasons.map((reason, at) => ({ ...attemptOf([1], reason), number: at + 1, ballot: at + 1 }));
  const vote = agreeing.length > 0 ? [{ attempts: agreeing }] : [];
  const run = { attempts, outcome: { finalAttempt: 1, vote } };
  expect([agreement(vote, votesCast(run)), standing(run, attempts[0])]).toEqual([agreed, chosen]);
});
