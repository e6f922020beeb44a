import { stepWindow } from '../authoring/step-window.ts';
import type { ActionView, MissionView, RequestView, Status } from '../gate/status.ts';
import type { Action } from '../world/action.ts';
import { describeValue, quote } from '../world/names.ts';
import { parseAction } from '../world/parse-action.ts';

const SHOWN_STEPS = 20;

export function actionText({ action, args }: Action): string {
  const pairs = Object.entries(args).filter(([, value]) => !Array.isArray(value) || value.length > 0);
  return `${describeValue(action)}(${pairs.map(([name, value]) => `${describeValue(name)}: ${describeValue(value)}`).join(', ')})`;
}

/** A planner's proposal, however broken, on one short line. */
export function proposalText(proposal: string): string {
  const parsed = parseAction(proposal);
  const text = parsed.ok ? actionText(parsed.value) : quote(proposal);
  return text.length > 200 ? `${text.slice(0, 199)}…` : text;
}

const timeText = (time: number): string => new Date(time).toISOString().replace(/\.\d+/, '');

export function requestText({ request, rules, signed, missing }: RequestView): string {
  const { counter, robot, risk, state, expires } = request;
  const place = [
    state.at?.join(', '),
    state.pose && `x ${state.pose.x.toFixed(2)}, y ${state.pose.y.toFixed(2)}`,
  ].filter(Boolean);
  return [
    `Request ${counter}: ${robot} asks to ${actionText(request)}, a ${risk}-risk action`,
    `  The robot is at ${place.join('; ') || 'an unknown place'}${state.holding ? `, holding ${state.holding}` : ''}.`,
    `  It needs ${rules.map(({ need, of }) => `${need} of ${of.join(', ')}`).join('; and ')}.`,
    `  Signed by ${signed.join(', ') || 'nobody yet'}; ${missing} more by ${timeText(expires)}.`,
  ].join('\n');
}

function missionLines({ id, name, version, status, expires, steps, used, budget }: MissionView): string[] {
  const shown = stepWindow(steps, SHOWN_STEPS);
  const width = Math.max(0, ...shown.map((step) => step.id.length));
  const of = (limit: number | undefined): string => (limit === undefined ? '' : ` of ${limit}`);
  const noun = (budget.actions ?? used.actions) === 1 ? 'action' : 'actions';
  return [
    `Mission ${name} (${id}, version ${version}): ${status}${status === 'active' ? ` until ${timeText(expires)}` : ''}`,
    ...shown.map((step) => `  ${step.status.padEnd(7)}  ${step.id.padEnd(width)}  ${step.grant}`),
    ...(shown.length < steps.length ? [`  and ${steps.length - shown.length} other steps (see --json)`] : []),
    `  Used: ${used.actions}${of(budget.actions)} ${noun}, ${used.distance.toFixed(1)}${of(budget.distance)} m`,
  ];
}

export function statusText(status: Status): string {
  const { robot, records, trouble, halt, mission } = status;
  const listed = (label: string, actions: readonly ActionView[]): string[] =>
    actions.map((action) => `${label} ${action.id}: ${actionText(action)}`);
  return [
    `Robot ${robot}: ${records} records in the log`,
    ...(trouble ? [`STORAGE FAILING: ${trouble}`] : []),
    ...(halt ? [`HALTED: ${describeValue(halt.message)} (lift it with \`authguard resume\`)`] : []),
    ...(mission ? missionLines(mission) : ['No mission has been activated.']),
    ...listed('Running', status.running),
    ...listed('Unsettled', status.unsettled),
    ...status.pending.map(requestText),
    ...status.alerts.map(({ alert, message }) => `ALERT (${alert}): ${message}`),
    ...(status.petitions.length > 0 ? ['The planner asks for more authority: see `authguard mission requests`.'] : []),
  ].join('\n');
}
