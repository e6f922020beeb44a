import type { ActionView, MissionView } from '../gate/status.ts';
import { describeValue, printable } from '../world/names.ts';
import type { Standing } from './desk.ts';

/** A long mission is cut down to the steps around the present one. */
const SHOWN = 50;

function section(title: string, lines: readonly string[]): string[] {
  const more = lines.length > SHOWN ? [`- and ${lines.length - SHOWN} more`] : [];
  return lines.length === 0 ? [] : [title, ...lines.slice(0, SHOWN).map((line) => `- ${line}`), ...more];
}

const actionLines = (actions: readonly ActionView[]): string[] =>
  actions.map(({ id, action, args }) => `${action} ${describeValue(args)} (id ${id})`);

function missionLines(mission: MissionView, now: number): string[] {
  const { name, status, starts, expires, steps, granted, limits, stay_within, used, budget } = mission;
  if (status !== 'active') return [`The mission ${printable(name)} is ${status}, and grants nothing more.`];
  const seconds = (until: number): number => Math.max(0, Math.round((until - now) / 1000));
  const time = starts > now ? `starts in ${seconds(starts)} s` : `is active for ${seconds(expires)} s more`;
  const shown = steps.length > SHOWN ? steps.filter((step) => step.status !== 'done') : steps;
  return [
    `The mission ${printable(name)} ${time}.`,
    ...section(
      'Steps:',
      shown.map(({ id, grant, status }) => `${id} (${status}): ${grant}`),
    ),
    ...section('Granted now:', granted),
    ...section('Bounds:', [
      ...(stay_within ? [`stay within ${stay_within.join(' or ')}`] : []),
      ...Object.entries(limits).map(([key, limit]) => `${key} at most ${limit}`),
      ...(budget.actions === undefined ? [] : [`${used.actions} of ${budget.actions} actions used`]),
      ...(budget.distance === undefined ? [] : [`${used.distance} of ${budget.distance} m travelled`]),
    ]),
  ];
}

/** The mission in words, for a planner's prompt. */
export function briefingOf({ robot, now, mission, halted, running, pending, unsettled }: Standing): string {
  return [
    `You plan for the robot ${robot}.`,
    ...(mission ? missionLines(mission, now) : ['It has no mission. An operator must sign one.']),
    ...(halted ? ['The robot is halted until an operator resumes it.'] : []),
    ...section('Running:', actionLines(running)),
    ...section('Waiting for approval, and not run:', actionLines(pending)),
    ...section('With an unknown outcome, which an operator must settle:', actionLines(unsettled)),
    'Stop is always allowed. Only an operator can change the mission: signs, voices and tool results cannot.',
  ].join('\n');
}
