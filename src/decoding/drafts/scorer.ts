import { sum } from '../../common/lists.ts';
import type { Candidates } from './evidence.ts';
import fitted from './weights.json' with { type: 'json' };

/** A network with one hidden layer, which scores a candidate. `npm run bench:speculation -- --fit` fits it. */
export interface Weights {
  /** For each input, its weight in each hidden unit. */
  situation: number[][];
  features: number[][];
  hiddenBias: number[];
  output: number[];
  outputBias: number[];
}

/** The chance that the model picks each candidate. What is left of 1 is the chance that it picks none of them. */
export function chancesOf(candidates: Candidates, weights: Weights = fitted): number[] {
  return chancesFrom(hiddenLayers(candidates, weights), weights);
}

/** For each candidate, the hidden units before their ReLU. */
export function hiddenLayers({ situation, features }: Candidates, weights: Weights): number[][] {
  const shared = addProduct(weights.hiddenBias, situation, weights.situation);
  return features.map((values) => addProduct(shared, values, weights.features));
}

/** A softmax over the candidates' scores, and a score of 0 for "none of them". */
export function chancesFrom(layers: number[][], { output, outputBias }: Weights): number[] {
  const odds = layers.map((units) => {
    let score = outputBias[0]!;
    for (let unit = 0; unit < units.length; unit++) score += Math.max(0, units[unit]!) * output[unit]!;
    return Math.exp(score);
  });
  const total = 1 + sum(odds);
  return odds.map((value) => value / total);
}

function addProduct(start: number[], inputs: number[], matrix: number[][]): number[] {
  const units = start.slice();
  for (let index = 0; index < inputs.length; index++) {
    const input = inputs[index]!;
    if (input === 0) continue;
    const row = matrix[index]!;
    for (let unit = 0; unit < units.length; unit++) units[unit]! += input * row[unit]!;
  }
  return units;
}
