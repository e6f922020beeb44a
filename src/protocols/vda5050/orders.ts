import type { FilledAction } from '../../world/action.ts';
import type { Point } from '../../world/geometry.ts';
import { own } from '../../world/names.ts';
import { type Dialect, mapIdOf, mappingOf, RESERVED_TYPES, thetaOf } from './dialect.ts';
import type { Edge, Node, Order, VdaAction } from './messages.ts';

/** Metres that a vehicle may have drifted since its last report, and still take an order that starts there. */
const START_DEVIATION = 0.5;

export type OrderBody = Pick<Order, 'orderId' | 'orderUpdateId' | 'nodes' | 'edges'>;

/** Where the vehicle stands. One that follows a line has only its last node. */
export interface Start {
  readonly pose: Point | undefined;
  readonly lastNodeId: string;
}

/** Whether the action is carried out by driving to its targets, and not as a VDA action. */
export function isRoute({ action, type, targets }: FilledAction, { actions }: Dialect): boolean {
  return targets.length > 0 && (type.motion === true || type.sets?.at !== undefined) && !own(actions, action);
}

/** Why no vehicle can be told to do this, if none can. */
export function unsendable(action: FilledAction, dialect: Dialect): string | undefined {
  if (action.action === 'drive') return 'VDA 5050 has no command for a velocity. Use navigate.';
  const { type } = mappingOf(dialect, action.action);
  if (RESERVED_TYPES.includes(type)) return `The gate never sends ${type} for a planner.`;
  if (!isRoute(action, dialect)) return undefined;
  // A vehicle that keeps orders in ROS messages cannot tell a `maxSpeed` of 0 from none, which is no limit.
  const { speed } = action.args;
  if (speed !== undefined && !((speed as number) > 0)) return 'An order needs a speed above 0.';
  const lost = Object.keys(action.args).find(
    (name) => name !== 'speed' && !['place', 'route'].includes(action.type.args[name]?.type as string),
  );
  return lost && `An order cannot carry the argument ${lost}.`;
}

export function vdaActionOf({ action, args, type }: FilledAction, actionId: string, dialect: Dialect): VdaAction {
  const { type: actionType, args: keys = {}, parameters } = mappingOf(dialect, action);
  const values = {
    ...parameters,
    ...Object.fromEntries(Object.entries(args).map(([name, value]) => [own(keys, name) ?? name, value])),
  };
  return {
    actionId,
    actionType,
    blockingType: type.concurrent ? 'NONE' : 'HARD',
    actionParameters: Object.entries(values).map(([key, value]) => ({ key, value })),
  };
}

/**
 * One action as one order, built from checked values alone. A place's coordinates are the signed mission's: a vehicle
 * drives to the coordinates that it is given, whatever the node is called.
 */
export function orderOf(
  action: FilledAction,
  orderId: string,
  { pose, lastNodeId }: Start,
  dialect: Dialect,
): OrderBody {
  const drives = isRoute(action, dialect);
  const first: Node = {
    nodeId: pose ? `${orderId}.0` : lastNodeId,
    sequenceId: 0,
    released: true,
    nodePosition: pose && {
      x: pose.x,
      y: pose.y,
      mapId: mapIdOf(dialect, pose.frame),
      allowedDeviationXY: START_DEVIATION,
    },
    actions: drives ? [] : [vdaActionOf(action, orderId, dialect)],
  };
  const stops = (drives ? action.targets : []).map(
    ({ name, point }, at): Node => ({
      nodeId: name ?? `${orderId}.${at + 1}`,
      sequenceId: 2 * (at + 1),
      released: true,
      nodePosition: point && {
        x: point.x,
        y: point.y,
        theta: point.yaw === undefined ? undefined : thetaOf(point.yaw),
        mapId: mapIdOf(dialect, point.frame ?? (name === undefined ? pose?.frame : undefined)),
      },
      actions: [],
    }),
  );
  const nodes = [first, ...stops];
  const edges = stops.map(
    ({ nodeId, sequenceId }, at): Edge => ({
      edgeId: `${orderId}.e${at + 1}`,
      sequenceId: sequenceId - 1,
      released: true,
      startNodeId: (nodes[at] as Node).nodeId,
      endNodeId: nodeId,
      maxSpeed: action.args.speed as number | undefined,
      actions: [],
    }),
  );
  return { orderId, orderUpdateId: 0, nodes, edges };
}
