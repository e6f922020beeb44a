import { randomBytes } from 'node:crypto';
import { mayApprove, type StateSummary, summarise } from '../approval/approval.ts';
import { stepWindow } from '../authoring/step-window.ts';
import type { ActionView, MissionView, RequestView, Status } from '../gate/status.ts';
import type { Mission } from '../mission/mission.ts';
import type { Action } from '../world/action.ts';
import type { Point } from '../world/geometry.ts';
import { own } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import type { State } from '../world/state.ts';
import { callOf, shown } from './lines.ts';
import { planOf } from './plan.ts';
import { type ReadRecords, spotOf, Tail } from './tail.ts';
import type { Approval, Call, Frame, MissionCard, Plan, Viewer } from './wire.ts';

/** What the live view watches: a gate, or the demo's baseline. */
export interface Watched {
  readonly site: Site;
  readonly read: ReadRecords;
  status(): Status;
  mission(): Mission | undefined;
  /** Poses are numbered. Those before `first` belong to earlier missions. */
  trail(since: number): { readonly first: number; readonly next: number; readonly poses: readonly Point[] };
}

/** What a viewer has already. */
export interface Cursor {
  readonly epoch?: string;
  readonly line: number;
  readonly trail: number;
}

const MAX_TRAIL = 2000;
const SHOWN_STEPS = 12;
const SHOWN_GRANTS = 8;

/** One robot's live view. Its work does not grow with the log, with the rate of decisions, or with a viewer's delay. */
export class Live {
  readonly #epoch = randomBytes(6).toString('base64url');
  readonly #watched: Watched;
  readonly #tail: Tail;

  constructor(watched: Watched) {
    this.#watched = watched;
    this.#tail = new Tail(watched.site, watched.read);
  }

  plan(): Plan {
    return planOf(this.#watched.site, this.#watched.mission());
  }

  async frame(viewer: Viewer, cursor: Cursor): Promise<Frame> {
    const status = this.#watched.status();
    const { state, halt, mission, pending } = status;
    const { site } = this.#watched;
    const { seesPrivate } = viewer;
    const open = [...status.running, ...status.unsettled].map(({ id }) => id);
    await this.#tail.follow(status.records, [...open, ...pending.map(({ request }) => request.counter)]);
    const { line, trail } = cursor.epoch === this.#epoch ? cursor : { line: 0, trail: 0 };
    const { first, next, poses } = this.#watched.trail(trail);
    const called = (action: ActionView): Call => callOf(inOrder(action, site), this.#tail.labelsOf(action.id));
    return {
      epoch: this.#epoch,
      now: status.now,
      viewer,
      gate: status.gate,
      robot: status.robot,
      site: site.name,
      plan: mission?.status === 'active' ? `${mission.id} ${mission.version}` : '',
      pose: state.pose && spotOf(state.pose),
      at: placesAround(state, site),
      holding: state.holding && shown(state.holding),
      speed: state.speed,
      battery: state.battery,
      mission: mission && cardOf(mission),
      running: status.running.map((action) => (seesPrivate ? called(action) : { action: action.action, args: [] })),
      halt: halt && { ...halt, message: seesPrivate ? shown(halt.message) : undefined },
      trouble: status.trouble,
      alerts: status.alerts,
      approvals: pending
        .filter(({ rules }) => seesPrivate || mayApprove(rules, viewer.name))
        .map((view) => this.#approvalOf(view)),
      unsettled: seesPrivate ? status.unsettled.map((action) => ({ id: action.id, call: called(action) })) : [],
      petitions: (seesPrivate ? status.petitions : []).map(({ record, time, action, provenance, text }) => ({
        id: record,
        time,
        call: callOf(action, provenance),
        text: shown(text, Infinity),
      })),
      records: status.records,
      lines: this.#tail.linesAfter(line, seesPrivate),
      refusals: seesPrivate ? this.#tail.refusals : [],
      trail: { first: Math.max(first, next - MAX_TRAIL), next, points: poses.slice(-MAX_TRAIL).map(spotOf) },
    };
  }

  /** No argument that an approver signs is cut short or rounded. */
  #approvalOf({ request, rules, signed, missing }: RequestView): Approval {
    const { counter: id, risk, expires } = request;
    const state = stateLines(request.state);
    return {
      id,
      call: callOf(request, this.#tail.labelsOf(id), true),
      risk,
      state,
      expires,
      rules,
      signed,
      missing,
      request,
    };
  }
}

/** A signed token's keys are sorted. The site has arguments in the order that people expect, the main one first. */
function inOrder({ action, args }: ActionView, site: Site): Action {
  const order = Object.keys(own(site.actions, action)?.args ?? {});
  return {
    action,
    args: Object.fromEntries(Object.entries(args).sort(([a], [b]) => order.indexOf(a) - order.indexOf(b))),
  };
}

/** The pose is given to the millimetre. */
function stateLines({ at, holding, pose }: StateSummary): Approval['state'] {
  const rounded = ([key, value]: [string, unknown]): string =>
    `${key} ${typeof value === 'number' ? Number(value.toFixed(3)) : value}`;
  const lines = {
    at: at && (at.join(', ') || 'no named place'),
    holding,
    pose: pose && Object.entries(pose).map(rounded).join(', '),
  };
  return Object.entries(lines).flatMap(([key, text]) => (text === undefined ? [] : [[key, shown(text)] as const]));
}

/** Regions are left out: the map shows them. */
export function placesAround(state: State, site: Site): string[] {
  return (summarise(state, { ...site, regions: {} }).at ?? []).map((name) => shown(name));
}

function cardOf(mission: MissionView): MissionCard {
  const { id, name, version, status, starts, expires, steps, granted, used, budget } = mission;
  return {
    ...{ id, name: shown(name), version, status, starts, expires, used, budget },
    steps: stepWindow(steps, SHOWN_STEPS),
    stepsDone: steps.filter((step) => step.status === 'done').length,
    stepsInAll: steps.length,
    granted: granted.slice(0, SHOWN_GRANTS),
    grantedInAll: granted.length,
  };
}
