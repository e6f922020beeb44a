import { riskOf, rulesFor } from '../approval/approval.ts';
import { isNot, isOpen, isRange } from '../mission/constraint.ts';
import { DEFAULT_ATTEMPTS, type Mission, type StandingGrant, type Step } from '../mission/mission.ts';
import type { ActionType } from '../world/action-types.ts';
import type { Area } from '../world/geometry.ts';
import { own } from '../world/names.ts';
import type { Constraint, Grant, PlainConstraint } from '../world/site.ts';
import { showName, showText } from './look-alike.ts';
import { namesIn } from './mission.ts';
import { counted, durationText } from './reader/quantities.ts';

// What an operator reads before signing. No list is shortened here: what is hidden would still be granted.

const UNITS: Readonly<Record<string, string>> = { speed: ' m/s', lateral: ' m/s', turn_rate: ' rad/s' };

export const timeText = (time: number): string => new Date(time).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
const names = (list: readonly string[], word: string): string => list.map(showName).join(` ${word} `);

export function valueText(value: unknown): string {
  if (typeof value === 'string') return showName(value);
  if (Array.isArray(value)) return `[${value.map(valueText).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  const parts = Object.entries(value).sort(([a], [b]) => 'x y z yaw frame'.indexOf(a) - 'x y z yaw frame'.indexOf(b));
  return `(${parts.map(([key, part]) => `${key} ${valueText(part)}`).join(', ')})`;
}

function plainText(constraint: PlainConstraint, unit: string): string {
  if (!isRange(constraint)) return [constraint].flat().map(valueText).join(' or ') + unit;
  const { min, max } = constraint;
  return max === undefined ? `${min}${unit} or more` : `${min} to ${max}${unit}`;
}

function constraintText(key: string, constraint: Constraint): string {
  const unit = own(UNITS, key) ?? '';
  if (isNot(constraint)) return `ANYTHING except ${plainText(constraint.not, unit)}`;
  if (!isOpen(constraint)) return plainText(constraint, unit);
  if (constraint.from === 'any') return 'ANYTHING that the planner chooses';
  const sources = { operator: 'an operator signs', supervisor: 'a supervisor signs', state: 'the robot reports' };
  return `what ${constraint.from.map((source) => sources[source]).join(' or ')}`;
}

/** Keys are sorted, so that a mission reads the same before and after signing. */
const sorted = <T>(table: Readonly<Record<string, T>>): [string, T][] =>
  Object.entries(table).sort(([a], [b]) => (a < b ? -1 : 1));

function guardsText(word: string, guards: Grant['when'] = {}): string[] {
  return sorted(guards).map(([key, constraint]) => {
    const subject = key === 'at' || key === 'holding' ? `the robot is ${key}` : `${showName(key)} is`;
    return `${word} ${subject} ${constraintText(key, constraint)}`;
  });
}

export function grantText(grant: Grant): string {
  const args = sorted(grant.args).map(([name, value]) => `${showName(name)}: ${constraintText(name, value)}`);
  const head = args.length > 0 ? `${showName(grant.action)} (${args.join('; ')})` : showName(grant.action);
  return [head, ...guardsText('only when', grant.when), ...guardsText('only while', grant.while)].join(', ');
}

function approvalText(grant: Grant, mission: Mission): string | false {
  const risk = riskOf(grant, mission);
  const [rule] = rulesFor(risk, [mission.approvals]);
  if (rule) return `${risk} risk: needs approval by ${rule.need} of ${rule.of.map(showName).join(', ')}`;
  return risk !== 'low' && `${risk} risk, with NO approval`;
}

function stepLine(step: Step, index: number, mission: Mission): string {
  const { id, after, attempts, within } = step;
  const parts = [
    grantText(step),
    after.length > 0 ? `after ${names(after, 'and')}` : index > 0 && 'at any time',
    attempts !== DEFAULT_ATTEMPTS && counted(attempts, 'try', 'tries'),
    within !== undefined && `alert after ${durationText(within)}`,
    approvalText(step, mission),
  ];
  return `${showName(id)}: ${parts.filter(Boolean).join(', ')}`;
}

function standingLine(grant: StandingGrant, mission: Mission): string {
  const { id, max_uses: uses, after = [], until = [] } = grant;
  const parts = [
    grantText(grant),
    uses === undefined ? 'any number of times' : `at most ${counted(uses, 'time')}`,
    after.length > 0 && `after ${names(after, 'and')}`,
    until.length > 0 && `until ${names(until, 'and')}`,
    approvalText(grant, mission),
  ];
  return `${id === undefined ? '' : `${showName(id)}: `}${parts.filter(Boolean).join(', ')}`;
}

function boundLines({ stay_within: within, margin, limits, budget, max_idle: idle, unenforced }: Mission): string[] {
  return [
    within ? `stay within ${names(within, 'or')} (it may drive back from ${margin} m outside)` : 'no bound on the area',
    ...sorted(limits).map(([name, limit]) => `${showName(name)} at most ${limit}${own(UNITS, name) ?? ''}`),
    budget.actions !== undefined && `at most ${counted(budget.actions, 'action')}`,
    budget.distance !== undefined && `at most ${budget.distance} m of travel`,
    idle !== undefined && `alert after ${durationText(idle)} of idling`,
    unenforced.length > 0 && `NOT ENFORCED where the driver cannot: ${names(unenforced, 'and')}`,
  ].filter((line) => line !== false);
}

function areaText(area: Area): string {
  const shape =
    'polygon' in area
      ? `inside ${area.polygon.map(([x, y]) => `(${x}, ${y})`).join(' ')}`
      : `within ${area.radius} m of (${area.x}, ${area.y})${area.yaw === undefined ? '' : `, heading ${area.yaw}`}`;
  const height = area.z ? `, height ${area.z[0]} to ${area.z[1]} m` : '';
  return `${shape}${height}${area.frame === undefined ? '' : `, in ${showName(area.frame)}`}`;
}

/** Values that the gate supplies are part of what is granted. */
function defaultsText({ args }: ActionType): string {
  const usual = sorted(args).filter(([, arg]) => arg.default !== undefined && String(arg.default) !== '');
  return usual.map(([name, arg]) => `${showName(name)} is ${valueText(arg.default)}`).join(', ');
}

function meaningLines(mission: Mission): string[] {
  const used = namesIn([...mission.steps, ...mission.allow], mission.stay_within ?? []);
  const areas = sorted({ ...mission.places, ...mission.regions }).filter(([name]) => used.has(name));
  const { position, speed, for: lasting, stale } = mission.tolerance;
  return [
    ...areas.flatMap(([name, area]) => (area ? `${showName(name)} is ${areaText(area)}` : [])),
    ...sorted(mission.actions).flatMap(([name, type]) =>
      defaultsText(type) ? `in ${showName(name)}, by default ${defaultsText(type)}` : [],
    ),
    `readings may be off by ${position} m and ${speed} m/s, for ${durationText(lasting)}, and ${durationText(stale)} old`,
  ];
}

export interface Section {
  readonly title: string;
  readonly lines: readonly string[];
}

export function sectionsOf(mission: Mission): Section[] {
  const { name, id, version, robot, starts, expires, steps, allow } = mission;
  return [
    {
      title: `Mission ${showText(name)} (${showName(id)}, version ${version})`,
      lines: [
        `for the robot ${showName(robot)}`,
        `from ${timeText(starts)} until ${timeText(expires)} (${durationText(Math.max(0, expires - starts))})`,
        steps.length > 0
          ? 'ends as soon as every step is done'
          : 'has no steps, so it lasts until it expires or is closed',
      ],
    },
    {
      title: 'The robot may do each of these steps once:',
      lines: steps.map((step, at) => stepLine(step, at, mission)),
    },
    {
      title: `It may ${steps.length > 0 ? 'also' : 'do this'}:`,
      lines: allow.map((grant) => standingLine(grant, mission)),
    },
    { title: 'Bounds:', lines: boundLines(mission) },
    { title: 'Where:', lines: meaningLines(mission) },
  ].filter(({ lines }) => lines.length > 0);
}

/** A mission in plain words. */
export function summarise(mission: Mission): string {
  const sections = sectionsOf(mission).map(({ title, lines }) => [title, ...lines].join('\n  '));
  return [...sections, "Everything else is denied, except stop and the site's emergency grants."].join('\n');
}
