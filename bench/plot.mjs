// Draws each goal of a run against what was measured: npm run --silent bench -- --json | node bench/plot.mjs > plot.svg
import { json } from 'node:stream/consumers';

const [WIDTH, ROW, TOP, MIDDLE, DOUBLING, REACH] = [980, 18, 42, 800, 38, 4];
const [MET, MISSED] = ['#1a7f5a', '#c4402f'];
const xOf = (lead) => MIDDLE + DOUBLING * Math.max(-REACH, Math.min(REACH, Math.log2(lead)));
const escaped = (words) => words.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const text = (x, y, anchor, words, style = '') =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}"${style && ` ${style}`}>${escaped(words)}</text>`;
const amount = (value, unit) =>
  `${Number(value.toPrecision(3)).toLocaleString('en-US')}${['x', '%'].includes(unit) ? '' : ' '}${unit}`;

const heading = (suite, failed) => (y) => [
  `<path d="M8 ${y - 9}H${WIDTH - 8}" stroke="#ddd"/>`,
  text(8, y + 5, 'start', failed ? `${suite} (did not finish)` : suite, 'font-weight="bold"'),
];

/** A bar to the right of the middle beats its goal. One that is off the scale, as against a goal of 0, ends at the edge. */
function bar({ name, unit, value, goal: { atLeast, atMost }, met }) {
  const lead = atLeast === undefined ? atMost / Math.max(value, 0) : Math.max(value, 0) / atLeast;
  const end = xOf(Number.isNaN(lead) ? 1 : lead);
  const colour = met ? MET : MISSED;
  return (y) => [
    text(20, y + 4, 'start', name),
    text(555, y + 4, 'end', amount(value, unit), `fill="${colour}"`),
    text(625, y + 4, 'end', `${atLeast === undefined ? '≤' : '≥'} ${(atLeast ?? atMost).toLocaleString('en-US')}`),
    `<path d="M${MIDDLE} ${y}H${end.toFixed(1)}" stroke="${colour}" stroke-width="11"/>`,
  ];
}

const { suites } = await json(process.stdin);
const rows = Object.entries(suites).flatMap(([suite, { figures, failed }]) => {
  const bars = figures.filter(({ goal }) => goal).map(bar);
  return bars.length > 0 || failed ? [heading(suite, failed), ...bars] : [];
});
const height = TOP + ROW * rows.length + 8;
const axis = [1 / 16, 1 / 4, 1, 4, 16].flatMap((lead) => [
  `<path d="M${xOf(lead)} ${TOP - 4}V${height}" stroke="${lead === 1 ? '#333' : '#ddd'}"/>`,
  text(xOf(lead), TOP - 8, 'middle', lead === 1 ? 'goal' : `${Math.max(lead, 1 / lead)}x`),
]);
const heads = [
  text(555, TOP - 8, 'end', 'measured'),
  text(625, TOP - 8, 'end', 'goal'),
  text(xOf(1 / 4), 16, 'middle', 'missed by'),
  text(xOf(4), 16, 'middle', 'beaten by'),
];
console.log(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="Arial, Helvetica, sans-serif" font-size="12" fill="#222">
<title>Each goal of the benchmark, and by what factor it is beaten or missed</title>
<rect width="100%" height="100%" fill="#fff"/>
${[...heads, ...axis, ...rows.flatMap((draw, row) => draw(TOP + ROW * row + ROW / 2))].join('\n')}
</svg>`);
