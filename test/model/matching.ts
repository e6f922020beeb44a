// What a grant means. Plain and slow on purpose; it imports nothing from src.

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
export const sameArgs = (a, b) => Object.keys({ ...a, ...b }).every((name) => same(a[name], b[name]));
const frame = (thing) => thing.frame ?? 'map';
const isRange = (constraint) => constraint.min !== undefined;
const inRange = ({ min, max = Infinity }, value, slack = 0) =>
  typeof value === 'number' && value >= min - slack && value <= max + slack;

/** Metres from a point to an area. The generated polygons are upright rectangles. */
export function gap(area, point) {
  if (frame(area) !== frame(point)) return Infinity;
  if (!area.polygon) return Math.max(0, Math.hypot(point.x - area.x, point.y - area.y) - area.radius);
  const [[left, bottom], , [right, top]] = area.polygon;
  return Math.hypot(Math.max(0, left - point.x, point.x - right), Math.max(0, bottom - point.y, point.y - top));
}

export const gapTo = (words, names, point) =>
  Math.min(...[names].flat().map((name) => gap(words.places[name] ?? words.regions[name], point)));

/** A point without a frame is in the robot's present one. */
const pointOf = (words, place, state) =>
  typeof place === 'string' ? words.places[place] : { frame: state.pose?.frame, ...place };

export function targetsOf(words, type, args, state) {
  const places = Object.keys(args).filter((name) => ['place', 'route'].includes(type.args[name].type));
  return places.flatMap((name) => args[name]).map((place) => pointOf(words, place, state));
}

export function isWellTyped(words, type, args) {
  const isPlace = (value) => (typeof value === 'string' ? value in words.places : typeof value?.x === 'number');
  const fits = ({ type: kind, min = -Infinity, max = Infinity }, value) => {
    if (kind === 'number') return inRange({ min, max }, value);
    if (kind === 'place') return isPlace(value);
    if (kind === 'route') return Array.isArray(value) && value.every(isPlace);
    return kind === 'object' ? words.objects.includes(value) : typeof value === 'string';
  };
  return (
    Object.keys(args).every((name) => type.args[name] && fits(type.args[name], args[name])) &&
    Object.entries(type.args).every(([name, arg]) => name in args || arg.optional || arg.default !== undefined)
  );
}

export function fillIn(type, given, ...limits) {
  const args = { ...given };
  for (const [name, arg] of Object.entries(type.args)) {
    if (name in given) continue;
    const limit = arg.type === 'number' ? Math.min(...limits.map((table) => table[name] ?? Infinity)) : Infinity;
    if (limit < (arg.default ?? Infinity)) args[name] = limit;
    else if (arg.default !== undefined) args[name] = arg.default;
  }
  return args;
}

export function withinLimits(limits, args) {
  const size = (name) => (name === 'speed' ? Math.hypot(args.speed, args.lateral ?? 0) : Math.abs(args[name]));
  return Object.keys(limits).every((name) => typeof args[name] !== 'number' || size(name) <= limits[name]);
}

/** A command is checked exactly. `vouched` says whether one of some sources gave this value. */
export function satisfies(words, kind, constraint, value, state, vouched) {
  if (constraint.from) return constraint.from === 'any' || vouched(constraint.from);
  if (kind === 'route') return value.every((place) => satisfies(words, 'place', constraint, place, state));
  if (constraint.not !== undefined) return !satisfies(words, kind, constraint.not, value, state);
  if (kind === 'place') return gapTo(words, constraint, pointOf(words, value, state)) === 0;
  return isRange(constraint) ? inRange(constraint, value) : [constraint].flat().includes(value);
}

/** A measurement gets the tolerance, which widens what is allowed and what is excluded. Undefined: state is missing. */
function guardHolds(words, key, constraint, state) {
  const value = key === 'at' ? state.pose : state[key];
  if (value === undefined) return undefined;
  if (constraint.not !== undefined) return !guardHolds(words, key, constraint.not, state);
  if (key === 'at') return gapTo(words, constraint, value) <= words.tolerance.position;
  if (isRange(constraint)) return inRange(constraint, value, key === 'speed' ? words.tolerance.speed : 0);
  return [constraint].flat().includes(value);
}

export const guardsHold = (words, guards, state) =>
  Object.entries(guards ?? {}).every(([key, constraint]) => guardHolds(words, key, constraint, state));

/** Where a held velocity takes the robot. The generated drives that matter here do not turn. */
export function endOfDrive({ x, y, yaw = 0, frame }, { speed, lateral, seconds }) {
  const [cos, sin] = [Math.cos(yaw) * seconds, Math.sin(yaw) * seconds];
  return { x: x + speed * cos - lateral * sin, y: y + speed * sin + lateral * cos, frame };
}
