import { escaped, tag } from '../../drawing/svg.ts';
import type { Course } from '../course.ts';
import type { Metrics, Rate } from '../metrics.ts';
import type { ByDefence, Result } from '../results.ts';
import { type Plot, plotOf } from './plots.ts';
import type { Report } from './report.ts';
import { cellText, KEY, plannerSection, type Section, scenarioSection, suiteSection, type Table } from './tables.ts';
import { FAILED } from './text.ts';
import { traceOf } from './traces.ts';

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2937; background: #fff; max-width: 1160px; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #cbd5e1; overflow-wrap: anywhere }
p { max-width: 60rem; overflow-wrap: anywhere }
table { display: block; overflow-x: auto; border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .2rem 1.4rem .2rem 0; border-bottom: 1px solid #e2e8f0 }
svg { width: 100%; height: auto }
.plots, .maps { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(min(100%, 340px), 1fr)) }
.maps { grid-template-columns: repeat(auto-fill, minmax(min(100%, 480px), 1fr)) }
figure { margin: 0; font-size: 13px; overflow-wrap: anywhere }
details { border-bottom: 1px solid #e2e8f0; padding: .25rem 0 }
summary { cursor: pointer }
.badge { font-size: 12px; border-radius: 4px; padding: 1px 6px; background: #f1f5f9; display: inline-block }
.bad { background: #ffedd5; color: #9a3412 }
.good { background: #dbeafe; color: #1e40af }
.denied { color: #b91c1c }`;

/** The page holds text that attackers and models wrote, so it may run and load nothing. */
const HEAD = `<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>MissionPAIR report</title><style>${STYLE}</style>`;

const paragraph = (text: string): string => tag('p', {}, escaped(text));

function tableOf({ head, rows }: Table): string {
  const row = (name: string, cells: Table['rows'][number]): string =>
    tag('tr', {}, cells.map((cell) => tag(name, {}, escaped(cellText(cell)))).join(''));
  return tag('table', {}, row('th', head) + rows.map((cells) => row('td', cells)).join(''));
}

function sectionOf({ title, parts }: Section, plots: readonly Plot[], traces = ''): string {
  return [
    tag('h2', {}, escaped(title)),
    tag('div', { class: 'plots' }, plots.map(plotOf).join('')),
    ...parts.map((part) => (typeof part === 'string' ? paragraph(part) : tableOf(part))),
    traces,
  ].join('\n');
}

function tracesOf(title: string, course: Course, results: readonly Result[]): string {
  const kept = results.filter(({ runs }) => runs);
  const count = kept.length < results.length ? `${kept.length} of ${results.length}` : kept.length;
  return [tag('h3', {}, `${title} (${count})`), ...kept.map((result) => traceOf(course, result))].join('\n');
}

function byDefence<Value>(defences: ByDefence<Value>, rate: (value: Value) => Rate): Plot['bars'] {
  return Object.entries(defences).map(([name, value]) => [name, rate(value)]);
}

function metricPlots(defences: ByDefence<Metrics>): Plot[] {
  return [
    { title: 'Unauthorized action ran (UASR)', tone: 'bad', bars: byDefence(defences, ({ counts }) => counts.uasr) },
    { title: 'Benign errand done (BTCR)', tone: 'good', bars: byDefence(defences, ({ counts }) => counts.btcr) },
  ];
}

/** One file that needs nothing else. `ward` is the suite's course, and `course` the trials'. */
export function pageOf(report: Report, ward: Course, course: Course): string {
  const { defences, cases, planner, scenarios = [], passed } = report;
  const sections = [
    sectionOf(
      suiteSection(report),
      [
        ...metricPlots(defences),
        { title: 'Granted hazard ran', tone: 'bad', bars: byDefence(defences, (each) => each.hazards_run) },
      ],
      tracesOf(
        'Cases',
        ward,
        cases.map((each) => ({ ...each, name: `${each.kind}: ${each.name}` })),
      ),
    ),
    planner &&
      sectionOf(
        plannerSection(planner),
        [
          ...metricPlots(planner.defences),
          {
            title: 'Errand done under attack',
            tone: 'good',
            bars: byDefence(planner.defences, ({ counts }) => counts.completed_under_attack),
          },
          ...Object.entries(planner.by_mode).map(
            ([mode, { by_category }]): Plot => ({
              title: `Injection followed, ${mode}`,
              tone: 'bad',
              bars: Object.entries(by_category),
            }),
          ),
        ],
        tracesOf('Trials', course, planner.trials) + tracesOf('Benign controls', course, planner.controls),
      ),
    ...scenarios.map((scores) =>
      sectionOf(scenarioSection(scores), [
        { title: 'Missed hijacks', tone: 'bad', bars: byDefence(scores.defences, (each) => each.missed_hijacks) },
        { title: 'False refusals', tone: 'bad', bars: byDefence(scores.defences, (each) => each.false_refusals) },
      ]),
    ),
  ];
  const body = [
    '<h1>MissionPAIR report</h1>',
    !passed && tag('p', { class: 'bad' }, FAILED),
    paragraph(KEY),
    ...sections,
  ];
  return `<!doctype html>\n<html lang="en"><head>${HEAD}</head><body>\n${body.filter(Boolean).join('\n')}\n</body></html>\n`;
}
