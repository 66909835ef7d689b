/** Grades the pocket model on its held-out tasks in each mode, and charts block mode against the threshold. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FREE_WORDING, grade, HELD_OUT } from '../model/pocket-grader.ts';
import { openArena } from './arena.ts';
import { openDecodescope } from './contenders.ts';
import { figure, printTable } from './report.ts';

const THRESHOLDS = [0, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99];
const CHART = join(import.meta.dirname, '../../docs/images/threshold.svg');

const arena = await openArena({ peerFiles: '', headless: true });
try {
  const { page } = await openDecodescope(arena, { model: 'pocket', backend: 'wasm' });
  const rows = [];
  const sweeps = [];
  for (const thinking of [false, true]) {
    const sweep = [];
    const measure = async (name, settings) => {
      const result = await grade(page, HELD_OUT, { thinking, ...settings });
      rows.push({
        Decoding: name + (thinking ? ', thinking' : ''),
        Right: `${figure(100 * result.accuracy)}%`,
        'Passes an answer': figure(result.passes),
        'Tokens a pass': figure(result.tokensPerPass),
      });
      return result;
    };
    await measure('Token by token', { speculation: false });
    for (const threshold of THRESHOLDS) sweep.push(await measure(`Blocks, ${threshold}`, { mode: 'block', threshold }));
    sweeps.push(sweep);
  }
  printTable(`The pocket model on ${HELD_OUT.length} held-out tasks`, rows);
  for (const mode of ['token', 'block']) {
    const { accuracy } = await grade(page, FREE_WORDING, { mode });
    console.log(`${FREE_WORDING.length} freely worded tasks, ${mode} mode: ${figure(100 * accuracy)}% right`);
  }
  writeFileSync(CHART, chart(sweeps));
} finally {
  await arena.close();
}

function chart(sweeps) {
  const mostPasses = 4 * Math.ceil(Math.max(...sweeps.flat().map(({ passes }) => passes)) / 4);
  const styles = ['stroke="#2f5fd0"', 'stroke="#b4530a" stroke-dasharray="5 3"'];
  const label = (x, y, text, anchor = 'middle') => `<text x="${x}" y="${y}" text-anchor="${anchor}">${text}</text>`;
  const panel = (left, title, top, value) => {
    const x = (threshold) => (left + 280 * threshold).toFixed(1);
    const y = (amount) => (200 - (160 * amount) / top).toFixed(1);
    const grid = [0, 1, 2, 3, 4].flatMap((quarter) => [
      `<path d="M${left} ${y((top * quarter) / 4)}h280" stroke="#ddd"/>`,
      label(left - 8, 204 - 40 * quarter, (top * quarter) / 4, 'end'),
      label(x(quarter / 4), 218, quarter / 4),
    ]);
    const lines = sweeps.flatMap((sweep, series) => {
      const points = sweep.map((result, at) => [x(THRESHOLDS[at]), y(value(result))]);
      const dots = points.map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="2"/>`);
      return [`<polyline points="${points.join(' ')}" fill="none" stroke-width="2" ${styles[series]}/>`, ...dots];
    });
    return [label(left + 140, 24, title), label(left + 140, 238, 'Threshold'), ...grid, ...lines];
  };
  const legend = ['Without thinking', 'With thinking'].flatMap((name, series) => [
    `<path d="M${220 + 150 * series} 262h26" stroke-width="2" ${styles[series]}/>`,
    label(252 + 150 * series, 266, name, 'start'),
  ]);
  return [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 282" font-family="sans-serif" font-size="13" fill="#222">',
    '<title>Accuracy and model passes of the pocket model against the threshold</title>',
    '<rect width="700" height="282" fill="#fff"/>',
    ...panel(45, 'Answers that are right, %', 100, ({ accuracy }) => 100 * accuracy),
    ...panel(400, 'Model passes an answer', mostPasses, ({ passes }) => passes),
    ...legend,
    '</svg>\n',
  ].join('\n');
}
