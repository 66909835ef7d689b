import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSpreadFile, writeSpreadFile } from '../../src/formats/spread-file.ts';
import { columnOf } from './samples.ts';

const spreadOf = (...columns) => ({ model: 'm', seeds: 8, columns });
const SMALL = spreadOf(columnOf([{ file: new Blob(['ab']) }, { file: new Blob(['c']) }]));
const text = await writeSpreadFile(SMALL).text();

test('a spread comes back as it was written, without the runs that had not ended', async () => {
  const sample = fc.record({
    labels: fc.array(fc.string({ unit: 'binary' }), { maxLength: 3 }),
    output: fc.constantFrom('', 'a\nb', '\ud800'),
    bytes: fc.option(fc.uint8Array()),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(sample, { maxLength: 8 }), { minLength: 1, maxLength: 4 }), async (given) => {
      const columns = given.map((samples) =>
        columnOf(
          samples.map(({ bytes, ...rest }) => ({
            ...rest,
            ids: [...rest.labels.keys()],
            file: bytes && new Blob([bytes]),
          })),
        ),
      );
      const unpacked = ({ samples }) =>
        Promise.all(
          samples.filter(({ file }) => file).map(async (each) => ({ ...each, file: [...(await each.file.bytes())] })),
        );
      const read = await readSpreadFile(writeSpreadFile(spreadOf(...columns)), 'f');
      expect(read.columns.map(({ request }) => request)).toEqual(columns.map(({ request }) => request));
      expect(await Promise.all(read.columns.map(unpacked))).toEqual(await Promise.all(columns.map(unpacked)));
    }),
    { seed: 5, numRuns: 30 },
  );
});

test('a file that is cut short anywhere is refused', async () => {
  for (const length of [0, 1, 200, text.indexOf('\n'), text.indexOf('\n') + 1, text.length - 1]) {
    await expect(readSpreadFile(new Blob([text.slice(0, length)]), 'f')).rejects.toThrow(
      'f is damaged: it is cut short',
    );
  }
});

test.each([
  ['"format":1', '"format":2', 'from a newer Decodescope'],
  ['"seeds":8', '"seeds":65', 'at seeds'],
  ['"seed":1,', '"seed":0,', 'seed 0 is out of place'],
  ['"seed":1,', '"seed":8,', 'seed 8 is out of place'],
  ['"ids":[]', '"ids":[1]', 'do not match their labels'],
  ['"mark":"parses"', '"mark":"fine"', 'at columns[0].samples[0].mark'],
  ['"top_p":1', '"top_p":7', 'top_p is 7'],
])('%s changed to %s is refused', async (sound, damaged, cause) => {
  await expect(readSpreadFile(new Blob([text.replace(sound, damaged)]), 'f')).rejects.toThrow(cause);
});
