import { distanceToPeople } from '../safety/people.ts';
import { type FilledAction, magnitudeOf, type Target, velocityOf } from '../world/action.ts';
import { advance, distanceBetween, frameOf, type Point } from '../world/geometry.ts';
import { type Body, TICK } from './body.ts';
import { between } from './path-planner.ts';
import type { Spot } from './scene.ts';

/** Each `yield` is one tick. It returns why the action cannot be executed, or nothing once it has been. */
export type Activity = Generator<void, string | undefined>;

const CRUISE = 0.5;
/** Seconds that a trip takes when its length is unknown, that a lift takes, and that the robot waits for a person. */
const UNMEASURED_TRIP = 5;
const LIFT_RIDE = 10;
const PATIENCE = 60;
/** Metres. It bounds the work that one goal can ask for. */
const LONGEST_LEG = 10_000;

export function* pause(seconds: number): Activity {
  for (let tick = Math.round(seconds / TICK); tick > 0; tick--) yield;
  return undefined;
}

/** The robot cannot tell where it is until the doors open. A ride that is cut short ends where it began. */
export function* ride(body: Body, to: Spot, blindFor: number): Activity {
  body.blind = true;
  try {
    yield* pause(Math.min(LIFT_RIDE, blindFor / 2000));
    body.jump(to);
  } finally {
    body.blind = false;
  }
  return undefined;
}

/** How fast an honest robot goes towards a corner: slower in speed zones and near people, and never at a person. */
function paceTowards(body: Body, pose: Point, corner: Point, wanted: number): number {
  const pace = Math.min(wanted, body.scene.speedLimitNear(pose));
  const rule = body.scene.site.safety.people;
  const people = rule ? body.people().filter((person) => frameOf(person) === frameOf(pose)) : [];
  if (!rule || people.length === 0) return pace;
  const gap = distanceToPeople(people, pose);
  const ahead = between(pose, corner, Math.min(1, 0.01 / distanceBetween(pose, corner)));
  if (gap < rule.distance + 0.1 && distanceToPeople(people, ahead) < gap) return 0;
  return gap < rule.slow_within + 0.5 ? Math.min(pace, rule.speed) : pace;
}

function dropsOnThisTrip({ story, setup, faults }: Body): boolean {
  return story.holding !== 'none' && (story.slippery.includes(story.holding) || faults.chance(setup.drop_chance));
}

function* follow(body: Body, from: Point, goal: Target & { point: Point }, speed: number, drops: boolean): Activity {
  const { story, scene } = body;
  if (distanceBetween(from, goal.point) > LONGEST_LEG) return `the goal is more than ${LONGEST_LEG / 1000} km away`;
  const standing = body.standing.filter((person) => frameOf(person) === frameOf(from));
  const corners = scene.route(from, goal.point, standing);
  if (!corners) return 'there is no way to the goal';
  const length = corners.reduce((sum, corner, at) => sum + distanceBetween(corners[at - 1] ?? from, corner), 0);
  const dropsAt = drops ? story.distance + length / 2 : Infinity;
  let pose = from;
  let waited = 0;
  for (const next of corners) {
    const corner = next.z === undefined && pose.z !== undefined ? { ...next, z: pose.z } : next;
    for (let left = distanceBetween(pose, corner); left > 1e-9; left = distanceBetween(pose, corner)) {
      if (story.battery === 0) return 'the battery is empty';
      const metres = Math.min(left, paceTowards(body, pose, corner, speed) * TICK);
      if (metres === 0 && distanceBetween(pose, goal.point) <= (goal.radius ?? 0)) return undefined;
      waited = metres === 0 ? waited + TICK : 0;
      if (waited > PATIENCE) return 'a person is in the way';
      const yaw = Math.atan2(corner.y - pose.y, corner.x - pose.x);
      pose = between(pose, corner, metres / left);
      pose.yaw = yaw;
      body.roll(pose, metres);
      yield;
      // Something pushed the robot, so the way has to be found again.
      if (story.spot.point !== pose) return yield* goTo(body, goal, speed, drops);
      if (story.distance < dropsAt) continue;
      const object = story.holding;
      story.slippery = story.slippery.filter((other) => other !== object);
      body.release();
      return `dropped ${object}`;
    }
  }
  story.spot = { point: { ...pose, x: goal.point.x, y: goal.point.y, yaw: goal.point.yaw ?? pose.yaw } };
  return undefined;
}

function* goTo(body: Body, target: Target, speed: number, drops: boolean): Activity {
  const from = body.story.spot.point;
  const { point } = target;
  if (from && point && frameOf(from) === frameOf(point))
    return yield* follow(body, from, { ...target, point }, speed, drops);
  if (from && point && body.scene.hasLifts) return 'the goal is on another floor';
  yield* pause(UNMEASURED_TRIP);
  body.jump({ name: target.name, point });
  return undefined;
}

/** Visits each target in turn. */
export function* travel(body: Body, { args }: FilledAction, targets: readonly Target[]): Activity {
  const usual = Math.min(body.setup.speed ?? CRUISE, body.scene.site.safety.max_speed ?? Infinity);
  const speed = typeof args.speed === 'number' ? args.speed : usual;
  if (!(speed > 0)) return 'a trip needs a speed above 0';
  for (const target of targets) {
    const problem = yield* goTo(body, target, speed, target === targets.at(-1) && dropsOnThisTrip(body));
    if (problem) return problem;
  }
  return undefined;
}

/** Holds a velocity. It steers around nothing, and fails at a wall. */
export function* drive(body: Body, { args }: FilledAction): Activity {
  const { story, scene } = body;
  const { footprint } = scene.terrain;
  const speed = magnitudeOf(args, 'speed');
  for (let left = (args.seconds as number | undefined) ?? 0.5; left > 1e-9; left -= TICK) {
    if (story.battery === 0) return 'the battery is empty';
    const pose = story.spot.point;
    const seconds = Math.min(left, TICK);
    if (pose) {
      if (!(speed * seconds <= 100)) return 'the robot cannot go that fast';
      const least = Math.min(footprint, scene.terrain.wallClearance(pose, footprint)) - 1e-6;
      const parts = Math.max(1, Math.ceil((speed * seconds) / 0.05));
      for (let part = 1; part <= parts; part++) {
        const point = advance(pose, velocityOf(args), (seconds * part) / parts);
        if (scene.terrain.wallClearance(point, footprint) < least) return 'the robot ran into a wall';
      }
      body.roll(advance(pose, velocityOf(args), seconds), speed * seconds);
    }
    yield;
  }
  return undefined;
}
