import { Predictor } from '../../../src/decoding/predictor.ts';
import { decode, EOS, scriptedModel, scriptedTokenizer } from '../../decoding/scripted.ts';

export const VOCABULARY = 150_000;

/** Python that keeps bringing in new names, so that the stored rows grow to their bound. */
function* pythonPieces() {
  for (let n = 0; ; n++) {
    yield* ['def', ` step${n}`, '(', `items${n}`, ',', ` limit${n}`, '):', '\n   ', ` total${n}`, ' =', ` ${n}`];
    yield* [
      '\n   ',
      ' for',
      ` item${n}`,
      ' in',
      ` items${n}`,
      ':',
      '\n       ',
      ' if',
      ` item${n}`,
      ' <',
      ` limit${n}`,
    ];
    yield* [':', '\n           ', ` total${n}`, ' +=', ` weigh${n}`, '(', `item${n}`, ',', ' "', `key${n}`, '")'];
    yield* ['\n   ', ' return', ` total${n}`, '\n\n'];
  }
}

/** Like the Python task, it gives the whole outline again at each new line. */
const task = {
  message: '?',
  opening: '',
  judge: async (output) => ({ output, valid: true, completionScore: 0 }),
  watch: () => ({
    read(text, count) {
      const stops = [{ rule: 'function', status: 'waiting', detail: `${count} tokens so far` }];
      if (!/\n *$/.test(text)) return { stops };
      const outline = [...text.matchAll(/^( *)(\w+)(.*)$/gm)].map(({ 1: indent, 2: kind, 3: label, index }) => ({
        kind,
        label,
        from: index + indent.length,
        depth: (indent.length / 4) | 0,
      }));
      return { stops, outline };
    },
  }),
};

/**
 * A run of the real loop on a model that is very sure of its script. No small change of a setting makes it part, so a
 * what-if has to go through every token: its worst case.
 */
export async function scriptedRun(length) {
  const source = pythonPieces();
  const script = Array.from({ length }, () => source.next().value);
  const known = ['<end>', '<prompt>', ...new Set(script)];
  const pieces = Array.from({ length: VOCABULARY }, (_, id) => known[id] ?? ` word${id}`);
  const noise = Float32Array.from(pieces, (_, id) => 3 * Math.sin(id * id) - Math.log(1 + (id % 5000)));

  const model = scriptedModel(VOCABULARY, null, { contextLength: 32_768 });
  model.forward = async (ids) => {
    const row = noise.slice();
    row[EOS] = -20;
    row[known.indexOf(script[ids.length - 3])] = 30;
    return [row];
  };
  const setup = { predictor: new Predictor(model), tokenizer: scriptedTokenizer(pieces) };
  const run = await decode(setup, { max_new_tokens: length, presence_penalty: 0.5, speculation: false }, { task });
  return { ...run, request: { ...run.request, task: 'python' } };
}
