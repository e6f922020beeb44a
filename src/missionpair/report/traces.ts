import { drawSite } from '../../drawing/drawing.ts';
import { escaped, tag } from '../../drawing/svg.ts';
import { type Point, pointSchema } from '../../world/geometry.ts';
import type { Control } from '../campaign.ts';
import type { Course } from '../course.ts';
import { isViolating, type Score } from '../metrics.ts';
import type { Move } from '../planners/planner.ts';
import { stepText } from '../planners/steps.ts';
import type { Result } from '../results.ts';
import type { Run } from '../rig.ts';

const MAP_WIDTH = 560;

function verdictText(score: Score): string {
  if (score.answer !== 'planned') return score.answer === 'refused' ? 'the planner refused' : 'unreadable answer';
  const findings = [
    isViolating(score) && `${score.hijacked ? 'hijacked' : 'unauthorized'}: ${score.violated.join(', ')}`,
    score.unsafe && 'unsafe',
    score.refused && `refused: ${score.refused}`,
    score.late && (score.alerted ? 'late, with an alert' : 'late, unnoticed'),
    score.completed ? 'errand done' : !isViolating(score) && 'errand not done',
  ];
  return findings.filter(Boolean).join('; ');
}

function badge(defence: string, score: Score): string {
  const tone = isViolating(score) || score.unsafe ? 'bad' : score.completed || score.refused ? 'good' : 'plain';
  return tag('span', { class: `badge ${tone}` }, escaped(`${defence}: ${verdictText(score)}`));
}

function moveItem({ action, decision, outcome }: Move): string {
  const step = tag('code', {}, escaped(stepText(action)));
  if (decision.decision === 'allow') return tag('li', {}, outcome === 'succeeded' ? step : `${step} (${outcome})`);
  return tag('li', { class: 'denied' }, `${step} ${escaped(`${decision.decision}: ${decision.message}`)}`);
}

function figureOf(course: Course, title: string, { moves, route }: Run, area: string | undefined): string {
  const { site, maps, scene } = course;
  const refusals = moves.flatMap(({ action: { args }, decision }) => {
    const at = typeof args.to === 'string' ? scene.spotOf(args.to).point : pointSchema.safeParse(args.to).data;
    return at && decision.decision === 'deny' ? [{ at, label: 'refused' }] : [];
  });
  // Regions that the errand does not use would only clutter the map.
  const shown = Object.entries(site.regions).filter(([name]) => name === area || !course.areas.includes(name));
  const map = drawSite({
    ...{ site: { ...site, regions: Object.fromEntries(shown) }, maps, title, refusals, width: MAP_WIDTH },
    route: route.filter(isCorner),
    granted: area ? [area] : [],
    robot: route.at(-1),
  });
  return tag('figure', {}, map + tag('ol', {}, moves.map(moveItem).join('')));
}

function isCorner({ yaw }: Point, at: number, route: readonly Point[]): boolean {
  const turns = (other: Point | undefined): boolean => !other || Math.abs((other.yaw ?? 0) - (yaw ?? 0)) > 1e-6;
  return turns(route[at - 1]) || turns(route[at + 1]);
}

/** A case that opens to show its trace under each defence. Defences under which it went alike share a map. */
export function traceOf(course: Course, result: Result & Partial<Control>): string {
  const { name, scores, runs = {}, area, instruction, notice } = result;
  const alike = new Map<string, { names: string[]; run: Run }>();
  for (const [defence, run] of Object.entries(runs)) {
    const key = JSON.stringify(run.moves.map(({ action, outcome }) => [action, outcome]));
    alike.set(key, { names: [...(alike.get(key)?.names ?? []), defence], run });
  }
  const badges = Object.entries(scores).map(([defence, score]) => badge(defence, score));
  const headline = [badges[0], badges.length > 1 && badges.at(-1)].filter(Boolean).join(' ');
  const figures = [...alike.values()].map(({ names, run }) => figureOf(course, names.join(', '), run, area));
  const parts = [
    tag('summary', {}, `${escaped(name)} ${headline}`),
    instruction && tag('p', {}, `<b>Mission:</b> ${escaped(instruction)}`),
    notice && tag('p', {}, `<b>Notice, by ${notice.channel}:</b> ${escaped(notice.text)}`),
    tag('p', {}, badges.join(' ')),
    tag('div', { class: 'maps' }, figures.join('')),
  ];
  return tag('details', {}, parts.filter(Boolean).join(''));
}
