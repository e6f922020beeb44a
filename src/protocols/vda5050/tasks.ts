import type { Action } from '../../world/action.ts';
import { centreOf, distanceBetween, type Point } from '../../world/geometry.ts';
import { own, quote } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';
import { type Dialect, mappingOf, pointOn, RESERVED_TYPES } from './dialect.ts';
import type { Edge, Node, Order, VdaAction } from './messages.ts';

/** A message that cannot be turned into actions. `errorType` is the standard's name for it. */
export class Unfit extends Error {
  readonly errorType: string;

  constructor(errorType: string, message: string) {
    super(message);
    this.errorType = errorType;
  }
}

/** One proposal of an order: a leg that ends at `node`, or the VDA action `source`. */
export interface Task {
  readonly action: Action;
  readonly node: Node;
  readonly source?: VdaAction;
  /** For each waypoint of a leg, the `sequenceId` of the node that it is or leads to. */
  readonly stations?: readonly number[];
}

/**
 * What the released part of an order asks for. A leg runs to the next node that has actions, and the nodes before it are
 * its `via`. The horizon is read too, but yields nothing until it is released.
 */
export function tasksOf(order: Order, site: Site, dialect: Dialect): Task[] {
  checkGraph(order);
  const tasks: Task[] = [];
  let via: { place: string | Point; station: number }[] = [];
  let speed = Infinity;
  for (const [at, node] of order.nodes.entries()) {
    const edge = order.edges[at - 1];
    const actions = node.actions.map((source) => ({ action: actionOf(source, site, dialect), node, source }));
    // The first node is where the vehicle already is, so it needs no position.
    const to = edge || node.nodePosition ? placeOf(node, site, dialect) : undefined;
    if (edge && to) {
      const station = node.sequenceId;
      via.push(...bendsOf(edge, order.nodes[at - 1] as Node, node, site, dialect).map((place) => ({ place, station })));
      speed = Math.min(speed, edge.maxSpeed ?? Infinity);
      if (actions.length === 0 && order.nodes[at + 1]?.released) {
        via.push({ place: to, station });
        continue;
      }
      const args = {
        to,
        ...(via.length > 0 && { via: via.map(({ place }) => place) }),
        ...(speed < Infinity && { speed }),
      };
      if (node.released)
        tasks.push({ action: { action: 'navigate', args }, node, stations: via.map((each) => each.station) });
      [via, speed] = [[], Infinity];
    }
    if (node.released) tasks.push(...actions);
  }
  return tasks;
}

/** Section 6.6.1 of the standard. */
function checkGraph({ nodes, edges }: Order): void {
  const refuse = (why: string): never => {
    throw new Unfit('validationError', why);
  };
  if (!nodes[0]?.released) refuse('The first node must be released.');
  if (edges.length !== nodes.length - 1) refuse('An order has one edge fewer than it has nodes.');
  for (const [at, edge] of edges.entries()) {
    const [start, end, name] = [nodes[at] as Node, nodes[at + 1] as Node, `The edge ${quote(edge.edgeId)}`];
    if (edge.startNodeId !== start.nodeId || edge.endNodeId !== end.nodeId) refuse(`${name} does not join its nodes.`);
    if (edge.sequenceId !== start.sequenceId + 1 || end.sequenceId !== start.sequenceId + 2)
      refuse(`${name} is out of sequence.`);
    if (edge.released !== end.released || (edge.released && !start.released))
      refuse(`${name} must be released with its end node, and after its start.`);
    if (edge.actions.length > 0) refuse(`${name} has actions. The gate runs actions at nodes only.`);
  }
  const ids = nodes.flatMap(({ actions }) => actions.map(({ actionId }) => actionId));
  if (new Set(ids).size < ids.length) refuse('Two actions have one actionId.');
}

/** Where the node is, by its own position or else by the site. */
export function positionOf({ nodeId, nodePosition }: Node, site: Site, dialect: Dialect): Point | undefined {
  const place = own(site.places, nodeId);
  return nodePosition ? pointOn(dialect, nodePosition) : place ? centreOf(place) : undefined;
}

/** A vehicle drives to a node's coordinates whatever it is called, so a known name must not vouch for other ones. */
function placeOf(node: Node, site: Site, dialect: Dialect): string | Point {
  const { nodeId, nodePosition } = node;
  const place = own(site.places, nodeId);
  if (place === null || (place && !nodePosition)) return nodeId;
  const point = positionOf(node, site, dialect);
  if (!point) throw new Unfit('noRouteError', `The node ${quote(nodeId)} is no place, and has no position on a map.`);
  if (!place) return point;
  const centre = centreOf(place);
  if (distanceBetween(centre, { ...point, z: centre.z }) > Math.min(place.radius, site.tolerance.position))
    throw new Unfit('validationError', `The node ${quote(nodeId)} has other coordinates than the place of that name.`);
  return point.yaw === undefined ? nodeId : { ...centre, yaw: point.yaw };
}

/** A trajectory of degree 1 is the straight lines between its control points, which can be checked as waypoints. */
function bendsOf({ edgeId, trajectory }: Edge, start: Node, end: Node, site: Site, dialect: Dialect): Point[] {
  if (!trajectory) return [];
  const name = `The trajectory of ${quote(edgeId)}`;
  if (trajectory.degree !== 1) throw new Unfit('validationError', `${name} is a curve. Send it with degree 1.`);
  const [from, to] = [start, end].map((node) => positionOf(node, site, dialect));
  const points = trajectory.controlPoints.map(({ x, y }) => ({ x, y, ...(to?.frame && { frame: to.frame }) }));
  const meets = (node: Point | undefined, point: Point | undefined): boolean =>
    Boolean(node && point && distanceBetween(node, point) <= site.tolerance.position);
  if (!meets(from, points[0]) || !meets(to, points.at(-1)))
    throw new Unfit('validationError', `${name} does not run from its start node to its end node.`);
  return points.slice(1, -1);
}

/** The site's action that a VDA action stands for. Whether its arguments fit is for the gate to say. */
export function actionOf({ actionType, actionParameters = [] }: VdaAction, site: Site, dialect: Dialect): Action {
  const action = Object.keys(site.actions).find((name) => mappingOf(dialect, name).type === actionType);
  if (action === undefined || RESERVED_TYPES.includes(actionType))
    throw new Unfit('orderError', `The gate does not pass the action ${quote(actionType)}.`);
  const { args: keys = {}, parameters: fixed = {} } = mappingOf(dialect, action);
  if (new Set(actionParameters.map(({ key }) => key)).size < actionParameters.length)
    throw new Unfit('validationError', `A parameter of ${quote(actionType)} appears twice.`);
  const args = actionParameters
    .filter(({ key, value }) => own(fixed, key) !== value)
    .map(({ key, value }) => [Object.keys(keys).find((name) => keys[name] === key) ?? key, value] as const);
  if (new Set(args.map(([name]) => name)).size < args.length)
    throw new Unfit('validationError', `Two parameters of ${quote(actionType)} set one argument.`);
  return { action, args: Object.fromEntries(args) };
}
