/** Fits the weights of src/decoding/drafts/scorer.ts to recorded passes. */
import { Evidence } from '../../src/decoding/drafts/evidence.ts';
import { chancesFrom, hiddenLayers } from '../../src/decoding/drafts/scorer.ts';

const HIDDEN = 16;
const EPOCHS = 48;
const BATCH = 128;
const LEARNING_RATE = 0.02;
const DECAY = 1e-4;

function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/**
 * The candidates before each token of these `{ prompt, answer, passes }`, and the index of the `right` one, or -1.
 * Each answer is seen as the first after a load, and again after the others, at times as a retry that keeps a beginning.
 */
export function examplesOf(cases, phrases) {
  const random = seeded(1);
  const evidence = new Evidence();
  evidence.usePhrases(phrases);
  const examples = [];
  for (const remembers of [false, true]) {
    for (const [index, { prompt, answer, passes }] of cases.entries()) {
      const tokens = [...prompt, ...answer];
      if (!remembers) evidence.forget();
      else if (random() < 0.25) {
        const kept = tokens.slice(0, prompt.length + Math.floor(random() * answer.length));
        evidence.addAnswer([...kept, ...cases.at(index - 1).answer.slice(-20)], prompt.length);
      }
      for (const [pass, { length, draft, rows }] of passes.entries()) {
        const sequence = tokens.slice(0, length);
        const candidatesAfter = evidence.about(sequence);
        for (let at = length; at < (passes[pass + 1]?.length ?? tokens.length); at++) {
          const candidates = candidatesAfter(tokens.slice(length, at));
          examples.push({ ...candidates, right: candidates.ids.indexOf(tokens[at]) });
        }
        evidence.addRows(sequence, draft, rows);
      }
      evidence.addAnswer(tokens, prompt.length);
    }
  }
  return examples.filter(({ ids }) => ids.length > 0);
}

/** Minimises the cross-entropy with Adam. The same examples give the same weights. */
export function fit(examples, epochs = EPOCHS) {
  const random = seeded(2);
  const shaped = (value) => {
    const row = () => Array.from({ length: HIDDEN }, value);
    const [{ situation, features }] = examples;
    return {
      situation: situation.map(row),
      features: features[0].map(row),
      hiddenBias: row(),
      output: row(),
      outputBias: [0],
    };
  };
  const weights = shaped(() => (random() - 0.5) / 2);
  weights.outputBias[0] = -3;
  const gradient = shaped(() => 0);
  const [values, slopes, means, squares] = [weights, gradient, shaped(() => 0), shaped(() => 0)].map((all) => [
    all.outputBias,
    ...all.situation,
    ...all.features,
    all.hiddenBias,
    all.output,
  ]);

  const steps = Math.ceil((epochs * examples.length) / BATCH);
  for (let step = 1; step <= steps; step++) {
    for (const row of slopes) row.fill(0);
    for (let n = 0; n < BATCH; n++) addGradient(gradient, weights, examples[Math.floor(random() * examples.length)]);
    const rate = (LEARNING_RATE * (1 - step / steps) * Math.sqrt(1 - 0.999 ** step)) / (1 - 0.9 ** step);
    for (const [row, list] of values.entries()) {
      for (const [at, value] of list.entries()) {
        const slope = slopes[row][at] / BATCH + (list === weights.outputBias ? 0 : DECAY * value);
        means[row][at] += 0.1 * (slope - means[row][at]);
        squares[row][at] += 0.001 * (slope ** 2 - squares[row][at]);
        list[at] -= (rate * means[row][at]) / (Math.sqrt(squares[row][at]) + 1e-8);
      }
    }
  }
  return JSON.parse(JSON.stringify(weights, (_, value) => (typeof value === 'number' ? +value.toFixed(2) : value)));
}

function addGradient(gradient, weights, example) {
  const addOuter = (matrix, inputs, errors) => {
    for (let index = 0; index < inputs.length; index++) {
      if (inputs[index] !== 0)
        for (let unit = 0; unit < HIDDEN; unit++) matrix[index][unit] += inputs[index] * errors[unit];
    }
  };
  const layers = hiddenLayers(example, weights);
  const shared = new Array(HIDDEN).fill(0);
  for (const [index, chance] of chancesFrom(layers, weights).entries()) {
    const error = chance - (index === example.right ? 1 : 0);
    const errors = layers[index].map((value, unit) => (value > 0 ? error * weights.output[unit] : 0));
    gradient.outputBias[0] += error;
    for (let unit = 0; unit < HIDDEN; unit++) {
      gradient.output[unit] += error * Math.max(0, layers[index][unit]);
      shared[unit] += errors[unit];
    }
    addOuter(gradient.features, example.features[index], errors);
  }
  addOuter(gradient.situation, example.situation, shared);
  addOuter([gradient.hiddenBias], [1], shared);
}
