// Draws each goal of a run against what was measured: npm run --silent bench -- --json | node bench/plot.mjs > plot.svg
import { json } from 'node:stream/consumers';

const { suites } = await json(process.stdin);
const goals = Object.entries(suites).flatMap(([suite, { figures }]) =>
  figures
    .filter(({ goal, value }) => goal && value > 0 && (goal.atLeast ?? goal.atMost) > 0)
    .map(({ name, goal, value, met }) => ({
      label: `${suite}: ${name}`,
      met,
      lead: goal.atLeast === undefined ? goal.atMost / value : value / goal.atLeast,
    })),
);

const [ROW, TOP, MIDDLE, DOUBLING, REACH] = [18, 44, 760, 44, 4];
const height = TOP + ROW * goals.length + 8;
const xOf = (lead) => MIDDLE + DOUBLING * Math.max(-REACH, Math.min(REACH, Math.log2(lead)));
const escaped = (text) => text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const text = (x, y, anchor, words) => `<text x="${x}" y="${y}" text-anchor="${anchor}">${escaped(words)}</text>`;

const axis = [1 / 16, 1 / 4, 1, 4, 16].flatMap((lead) => [
  `<path d="M${xOf(lead)} ${TOP - 6}V${height}" stroke="${lead === 1 ? '#333' : '#ddd'}"/>`,
  text(xOf(lead), TOP - 10, 'middle', lead === 1 ? 'goal' : `${Math.max(lead, 1 / lead)}x`),
]);
const bars = goals.flatMap(({ label, met, lead }, row) => {
  const y = TOP + ROW * row + ROW / 2;
  const bar = `<path d="M${MIDDLE} ${y}H${xOf(lead).toFixed(1)}" stroke="${met ? '#1a7f5a' : '#c4402f'}" stroke-width="11"/>`;
  return [text(xOf(1 / 16) - 10, y + 4, 'end', label), bar];
});
const heads = [text(xOf(1 / 4), 14, 'middle', 'missed by'), text(xOf(4), 14, 'middle', 'beaten by')];
console.log(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 ${height}" font-family="sans-serif" font-size="12" fill="#222">
<title>Each goal of the benchmark, and by what factor it is beaten or missed</title>
<rect width="100%" height="100%" fill="#fff"/>
${[...heads, ...axis, ...bars].join('\n')}
</svg>`);
