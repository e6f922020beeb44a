import { DEFAULT_FRAME, type Point } from '../../world/geometry.ts';
import { isName, own } from '../../world/names.ts';
import type { StateReport } from '../../world/state.ts';
import type { VehicleState, Visualization } from './messages.ts';

export const VERSIONS = ['2.1.0', '2.0.0'] as const;
export const INSTANT_KEYS = ['actions', 'instantActions'] as const;

/** These rewrite the gate's trusted state, or undo its stop, so no site action may stand for one. */
export const RESERVED_TYPES = ['initPosition', 'cancelOrder', 'startPause', 'stopPause'];

/** How one of the site's actions is written for a vehicle. */
export interface ActionMapping {
  readonly type: string;
  /** The parameter that carries each argument. One that is not listed keeps its name. */
  readonly args?: Readonly<Record<string, string>>;
  /** Parameters that are always sent. */
  readonly parameters?: Readonly<Record<string, string | number | boolean>>;
}

/** What differs between vehicles that all claim VDA 5050. */
export interface Dialect {
  /** Without one, the gate answers in the version that the vehicle speaks. */
  readonly protocol?: string;
  /** The keys under which instant actions are listed. */
  readonly instantKeys: readonly (typeof INSTANT_KEYS)[number][];
  /** The `mapId` of each frame. One that is not listed has the frame's name. */
  readonly maps: Readonly<Record<string, string>>;
  readonly actions: Readonly<Record<string, ActionMapping>>;
  /** Whether `loadId` is the site's name for what the vehicle carries. */
  readonly namesLoads: boolean;
}

export const STANDARD_DIALECT: Dialect = {
  instantKeys: INSTANT_KEYS,
  maps: {},
  actions: {
    pick: { type: 'pick', args: { object: 'loadId' } },
    place: { type: 'drop', args: { object: 'loadId', onto: 'stationName' } },
  },
  namesLoads: false,
};

export const mappingOf = ({ actions }: Dialect, action: string): ActionMapping =>
  own(actions, action) ?? { type: action };

export const mapIdOf = ({ maps }: Dialect, frame = DEFAULT_FRAME): string => own(maps, frame) ?? frame;

/** Nothing for a map that is no frame. A frame that has a `mapId` does not also answer to its own name. */
export function pointOn(
  { maps }: Dialect,
  { x, y, theta, mapId }: { x: number; y: number; theta?: number; mapId: string },
): Point | undefined {
  const frame = Object.keys(maps).find((name) => maps[name] === mapId) ?? (own(maps, mapId) ? undefined : mapId);
  if (!isName(frame)) return undefined;
  return { x, y, ...(theta !== undefined && { yaw: theta }), ...(frame !== DEFAULT_FRAME && { frame }) };
}

/** Within the schema's bounds, which are a hair wider than π. */
export const thetaOf = (yaw: number): number => Math.atan2(Math.sin(yaw), Math.cos(yaw));

export const reportedKeys = ({ namesLoads }: Dialect): string[] =>
  ['pose', 'speed', 'battery', 'charging'].concat(namesLoads ? 'holding' : []);

export function motionOf(dialect: Dialect, { agvPosition: position, velocity }: Visualization): StateReport {
  const { vx, vy } = velocity ?? {};
  return {
    ...(position && { pose: (position.positionInitialized && pointOn(dialect, position)) || null }),
    ...(typeof (vx ?? vy) === 'number' && { speed: Math.hypot(vx ?? 0, vy ?? 0) }),
  };
}

export function reportOf(dialect: Dialect, state: VehicleState): StateReport {
  const { batteryState: battery, loads } = state;
  return {
    ...motionOf(dialect, state),
    battery: Math.min(1, Math.max(0, battery.batteryCharge / 100)),
    charging: battery.charging,
    // The standard leaves `loads` out where the vehicle cannot tell.
    ...(dialect.namesLoads && {
      holding: loads?.length === 0 ? 'none' : (loads?.length === 1 && loads[0]?.loadId) || null,
    }),
  };
}
