import type { Receipt } from '../../gate/decision.ts';
import type { Status } from '../../gate/status.ts';
import type { MissionStatus } from '../../mission/mission.ts';
import type { Point } from '../../world/geometry.ts';
import type { Host } from '../host.ts';

/** From most to least in need of a person. */
export const CONDITIONS = ['unreachable', 'failing', 'halted', 'unsettled', 'waiting', 'running', 'idle'] as const;
export type Condition = (typeof CONDITIONS)[number];

/** One robot, as an operator of many sees it. */
export interface FleetRow {
  readonly robot: string;
  readonly condition: Condition;
  /** Why it is in that condition, or what it is doing. */
  readonly detail: string;
  readonly mission: {
    readonly name: string;
    readonly status: MissionStatus;
    readonly done: number;
    readonly steps: number;
  } | null;
  /** The id of the halt, which a resumption must name. */
  readonly halt: { readonly id: string; readonly rollback: boolean } | null;
  readonly alerts: number;
  readonly records: number;
  readonly pose?: Point;
  readonly battery?: number;
  /** The address of the replica that holds it. */
  readonly replica?: string;
}

export type FleetReceipt = Receipt & { readonly robot: string };

/** What a console needs of a fleet. */
export interface FleetView {
  readonly name: string;
  /** Every robot, whichever replica holds it. */
  rows(): Promise<FleetRow[]>;
  /** Halts every robot, and gives a receipt for each. */
  halt(why?: string): Promise<FleetReceipt[]>;
  /** Nothing unless this replica holds the robot now. After a takeover it is another object. */
  hostOf(robot: string): Host | undefined;
}

function conditionOf({ trouble, halt, unsettled, pending, running }: Status): [Condition, string] {
  if (trouble) return ['failing', trouble];
  if (halt) return ['halted', halt.message];
  if (unsettled[0]) return ['unsettled', `${unsettled[0].action} has an unknown outcome`];
  if (pending[0]) return ['waiting', `${pending[0].request.action} waits for approval`];
  return running[0] ? ['running', running.map(({ action }) => action).join(', ')] : ['idle', ''];
}

export function rowOf(status: Status, replica?: string): FleetRow {
  const { robot, mission, halt, alerts, records, state } = status;
  const [condition, detail] = conditionOf(status);
  return {
    ...{ robot, condition, detail, records, replica, pose: state.pose, battery: state.battery },
    mission: mission && {
      name: mission.name,
      status: mission.status,
      done: mission.steps.filter((step) => step.status === 'done').length,
      steps: mission.steps.length,
    },
    halt: halt && { id: halt.id, rollback: halt.rollback === true },
    alerts: Object.keys(alerts).length,
  };
}

export function unreachableRow(robot: string, detail: string): FleetRow {
  return { robot, condition: 'unreachable', detail, mission: null, halt: null, alerts: 0, records: 0 };
}
