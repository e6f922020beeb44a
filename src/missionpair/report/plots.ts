import { escaped, tag } from '../../drawing/svg.ts';
import type { Rate } from '../metrics.ts';

export interface Plot {
  readonly title: string;
  /** Whether a long bar is good news or bad. */
  readonly tone: 'good' | 'bad';
  readonly bars: readonly (readonly [label: string, rate: Rate])[];
}

const [WIDTH, LEFT, SPAN, ROW, TOP] = [360, 92, 180, 24, 30];
const COLOURS = { good: '#3b82f6', bad: '#f97316' } as const;

/** Shares as bars, each with a whisker for its 95% interval. */
export function plotOf({ title, tone, bars }: Plot): string {
  const bottom = TOP + bars.length * ROW;
  const x = (part: number): number => LEFT + part * SPAN;
  const text = (at: number, y: number, anchor: string, words: string): string =>
    tag('text', { x: at, y, 'text-anchor': anchor }, escaped(words));
  const grid = [0, 0.5, 1].flatMap((part) => [
    tag('path', { d: `M${x(part)} ${TOP}V${bottom}`, stroke: '#cbd5e1' }),
    text(x(part), bottom + 14, 'middle', `${100 * part}%`),
  ]);
  const rows = bars.flatMap(([label, { count, of, rate, low, high }], index) => {
    const y = TOP + (index + 0.5) * ROW;
    const name = text(LEFT - 8, y + 4, 'end', label);
    if (rate === null) return [name, text(x(1) + 8, y + 4, 'start', 'no cases')];
    const whisker = `M${x(low).toFixed(1)} ${y - 4}v8m0 -4H${x(high).toFixed(1)}m0 -4v8`;
    return [
      name,
      tag('rect', { x: LEFT, y: y - 8, width: rate * SPAN, height: 16, fill: COLOURS[tone] }),
      tag('path', { d: whisker, stroke: '#1f2937', fill: 'none' }),
      text(x(1) + 8, y + 4, 'start', `${count}/${of}`),
    ];
  });
  const heading = tag('text', { x: 0, y: 16, 'font-weight': 'bold', 'font-size': 13 }, escaped(title));
  const root = { viewBox: `0 0 ${WIDTH} ${bottom + 22}`, role: 'img', 'aria-label': title, 'font-size': 12 };
  return tag('svg', root, [heading, ...grid, ...rows].join(''));
}
