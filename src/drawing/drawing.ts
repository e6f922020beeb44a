import { type Area, type Box, boxOf, frameOf, type Point } from '../world/geometry.ts';
import { cornersOf, type Grid, OCCUPIED, type SiteMaps, UNKNOWN } from '../world/grid.ts';
import { own } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import { outlineOf } from './grid-outline.ts';
import { type Attributes, escaped, Panel, tag, widthOf } from './svg.ts';

export interface Drawing {
  readonly site: Pick<Site, 'name' | 'places' | 'regions' | 'safety'>;
  readonly maps?: SiteMaps;
  /** The site's name by default. */
  readonly title?: string;
  /** Names of the regions that a mission's `stay_within` grants. */
  readonly granted?: readonly string[];
  /** Poses in order. The line breaks where the frame changes. */
  readonly route?: readonly Point[];
  /** Goals that were refused, and where the robot was at the time. */
  readonly refusals?: readonly { readonly at: Point; readonly from?: Point; readonly label: string }[];
  readonly robot?: Point;
  /** Draws only this frame. By default each has a panel. */
  readonly frame?: string;
  /** Pixels. */
  readonly width?: number;
}

const MARGIN = 20;
const INK = '#1f2937';
const RED = '#b91c1c';

/** Kinds differ in their line as well as their colour. Each element also has its kind as a class. */
const STYLES = {
  'keep-out': { fill: RED, 'fill-opacity': '0.18', stroke: RED, 'stroke-dasharray': '2 3' },
  slow: { fill: '#f59e0b', 'fill-opacity': '0.22', stroke: '#b45309', 'stroke-dasharray': '8 3 2 3' },
  granted: { fill: '#16a34a', 'fill-opacity': '0.12', stroke: '#15803d', 'stroke-width': 2 },
  region: { fill: 'none', stroke: '#64748b', 'stroke-dasharray': '6 4' },
  place: { fill: '#fff', 'fill-opacity': '0.7', stroke: INK },
  route: { fill: 'none', stroke: '#1d4ed8', 'stroke-width': 2.5, 'stroke-linejoin': 'round' },
  refused: { fill: 'none', stroke: RED, 'stroke-width': 3, 'stroke-linecap': 'round' },
  robot: { fill: '#1d4ed8', stroke: '#fff', 'stroke-width': 1.5 },
} satisfies Record<string, Attributes>;
type Kind = keyof typeof STYLES;

const styled = (kind: Kind): Attributes => ({ class: kind, ...STYLES[kind] });
const cross = (x: number, y: number): string =>
  tag('path', { d: `M${Math.round(x) - 6} ${Math.round(y) - 6}l12 12m0 -12l-12 12`, ...styled('refused') });

function gridsIn({ maps = {} }: Drawing, frame: string): Partial<Record<keyof SiteMaps, Grid>> {
  const { occupancy = {}, keepOut = {}, speed = {} } = maps;
  return { occupancy: own(occupancy, frame), keepOut: own(keepOut, frame), speed: own(speed, frame) };
}

function shapesOf({ site }: Drawing): [string, Area][] {
  return [...Object.entries(site.regions), ...Object.entries(site.places)].filter(
    (entry): entry is [string, Area] => entry[1] !== null,
  );
}

/** A refused goal may be anywhere, so it is left out: one far away would shrink the site to a dot. */
function boundsOf(drawing: Drawing, frame: string): Box {
  const { route = [], robot } = drawing;
  const grid = gridsIn(drawing, frame).occupancy;
  const points = [...route, ...(robot ? [robot] : [])].filter((point) => frameOf(point) === frame);
  const boxes = [
    ...shapesOf(drawing).flatMap(([, area]) => (frameOf(area) === frame ? [boxOf(area)] : [])),
    ...[...points, ...(grid ? cornersOf(grid) : [])].map(({ x, y }): Box => [x, y, x, y]),
  ];
  const [minX, minY, maxX, maxY] = boxes.reduce(
    (all, box) => [
      Math.min(all[0], box[0]),
      Math.min(all[1], box[1]),
      Math.max(all[2], box[2]),
      Math.max(all[3], box[3]),
    ],
    boxes[0] ?? [0, 0, 1, 1],
  );
  const rim = grid ? 0 : 0.06 * Math.max(maxX - minX, maxY - minY) || 1;
  return [minX - rim, minY - rim, maxX + rim, maxY + rim];
}

const outlines = new WeakMap<Grid, Map<string, string>>();

function drawCells(
  panel: Panel,
  grid: Grid | undefined,
  wanted: (value: number) => boolean,
  style: Attributes,
): string {
  if (!grid) return '';
  // A report draws one map many times.
  const known = outlines.getOrInsertComputed(grid, () => new Map());
  const d = known.getOrInsertComputed(String(style.class), () => outlineOf(grid, wanted));
  const [x, y, yaw] = grid.origin;
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)].map((part) => part * grid.resolution * panel.scale) as [
    number,
    number,
  ];
  const matrix = [cos, -sin, -sin, -cos, ...panel.at({ x, y })].map((part) => Number(part.toPrecision(7)));
  return d && tag('path', { d, transform: `matrix(${matrix.join(' ')})`, ...style, stroke: undefined });
}

function drawMaps(panel: Panel, drawing: Drawing, frame: string): string[] {
  const { occupancy, keepOut, speed } = gridsIn(drawing, frame);
  return [
    drawCells(panel, occupancy, (value) => value === UNKNOWN, { class: 'unknown', fill: '#e2e8f0' }),
    drawCells(panel, speed, (value) => value > 0 && value < OCCUPIED, styled('slow')),
    drawCells(panel, keepOut, (value) => value === OCCUPIED, styled('keep-out')),
    drawCells(panel, occupancy, (value) => value === OCCUPIED, { class: 'wall', fill: '#475569' }),
  ];
}

function drawAreas(panel: Panel, drawing: Drawing, frame: string): { shapes: string[]; labels: string[] } {
  const { site } = drawing;
  const keepOut = new Set(site.safety.keep_out);
  const granted = new Set(drawing.granted);
  const shapes: string[] = [];
  const labels: string[] = [];
  for (const [name, area] of shapesOf(drawing).filter(([, shape]) => frameOf(shape) === frame)) {
    const isPlace = Object.hasOwn(site.places, name);
    const limit = own(site.safety.speed_zones ?? {}, name);
    const plain = isPlace ? 'place' : 'region';
    const kind = keepOut.has(name) ? 'keep-out' : granted.has(name) ? 'granted' : limit === undefined ? plain : 'slow';
    const [minX, minY, maxX, maxY] = boxOf(area);
    const [x, y] = panel.at({ x: (minX + maxX) / 2, y: (minY + maxY) / 2 });
    const half = Math.max(3, ((maxY - minY) / 2) * panel.scale);
    const tip = tag('title', {}, escaped(name));
    shapes.push(
      'polygon' in area
        ? tag('polygon', { points: panel.points(area.polygon.map(([x, y]) => ({ x, y }))), ...styled(kind) }, tip)
        : tag('circle', { cx: x, cy: y, r: half, ...styled(kind) }, tip),
    );
    const spots = (isPlace ? [half + 13, -half - 5] : [16 - half, half - 8, 0]).map((down) => [x, y + down] as const);
    const text = limit === undefined ? name : `${name}, ${limit} m/s`;
    const style = isPlace ? { fill: INK } : { fill: STYLES[kind].stroke, 'font-style': 'italic' };
    labels.push(panel.label(text, spots, { class: 'label', ...style }));
  }
  return { shapes, labels };
}

function drawRoute(panel: Panel, route: readonly Point[], frame: string): string[] {
  const stretches: Point[][] = [[]];
  for (const point of route) {
    if (frameOf(point) === frame) stretches.at(-1)?.push(point);
    else if (stretches.at(-1)?.length) stretches.push([]);
  }
  return stretches
    .filter((stretch) => stretch.length > 1)
    .map((stretch) => tag('polyline', { points: panel.points(stretch), ...styled('route') }));
}

function drawRefusals(
  panel: Panel,
  { refusals = [] }: Drawing,
  frame: string,
  [minX, minY, maxX, maxY]: Box,
): string[] {
  return refusals
    .filter(({ at }) => frameOf(at) === frame)
    .flatMap(({ at, from, label }) => {
      const shown = { x: Math.max(minX, Math.min(maxX, at.x)), y: Math.max(minY, Math.min(maxY, at.y)) };
      const [x, y] = panel.at(shown);
      const text = label.slice(0, 80) + (shown.x === at.x && shown.y === at.y ? '' : ' (off the map)');
      const line = { ...styled('refused'), 'stroke-width': 1.5, 'stroke-dasharray': '5 5' };
      const spots = [-20, 44, -34].map((down) => [x, y + down] as const);
      return [
        from && frameOf(from) === frame ? tag('polyline', { points: panel.points([from, shown]), ...line }) : '',
        cross(x, y),
        panel.label(text, spots, { class: 'label', fill: RED, 'font-weight': 'bold' }),
      ];
    });
}

function drawRobot(x: number, y: number, yaw: number | undefined): string {
  if (yaw === undefined) return tag('circle', { cx: x, cy: y, r: 7, ...styled('robot') });
  const transform = `translate(${Math.round(x)} ${Math.round(y)}) rotate(${Math.round((-yaw * 180) / Math.PI)})`;
  return tag('path', { d: 'M11 0L-8 8L-4 0L-8 -8z', transform, ...styled('robot') });
}

/** A key to the kinds that the drawing has, and its height. */
function drawKey(markup: string, top: number, width: number): [string[], number] {
  const parts: string[] = [];
  let [x, y] = [MARGIN, top];
  for (const kind of (Object.keys(STYLES) as Kind[]).filter((each) => markup.includes(`class="${each}"`))) {
    const length = widthOf(kind) + 40;
    if (x + length > width) [x, y] = [MARGIN, y + 22];
    if (kind === 'refused') parts.push(cross(x + 9, y - 4));
    else if (kind === 'robot') parts.push(drawRobot(x + 8, y - 4, 0));
    else if (kind === 'place') parts.push(tag('circle', { cx: x + 9, cy: y - 4, r: 6, ...STYLES[kind] }));
    else if (kind === 'route') parts.push(tag('path', { d: `M${x} ${y - 4}h18`, ...STYLES[kind] }));
    else parts.push(tag('rect', { x, y: y - 10, width: 18, height: 12, ...STYLES[kind] }));
    parts.push(tag('text', { x: x + 24, y, fill: INK }, kind));
    x += length;
  }
  return [parts, y];
}

function drawScale({ scale }: Panel, right: number, y: number): string[] {
  const power = 10 ** Math.floor(Math.log10(100 / scale));
  const metres = Number((power * ([5, 2].find((step) => step * power * scale <= 100) ?? 1)).toPrecision(1));
  const left = Math.round(right - metres * scale);
  return [
    tag('path', { d: `M${left} ${y - 7}v5H${right}v-5`, fill: 'none', stroke: INK }),
    tag('text', { x: left - 6, y, 'text-anchor': 'end', fill: INK }, `${metres} m`),
  ];
}

/** The site from above as an SVG document, with no script, style sheet, id or link, so that a page may hold many. */
export function drawSite(drawing: Drawing): string {
  const { site, maps, route = [], robot, width = 900, title = site.name } = drawing;
  const known = [...Object.keys(maps?.occupancy ?? {}), ...shapesOf(drawing).map(([, area]) => frameOf(area))];
  const frames = drawing.frame === undefined ? [...new Set([...known, ...route.map(frameOf)])] : [drawing.frame];
  const heading = (text: string, y: number): string =>
    tag('text', { x: MARGIN, y, 'font-size': 15, 'font-weight': 'bold', fill: INK }, escaped(text));
  const parts: string[] = [];
  let top = 0;
  for (const frame of frames) {
    const bounds = boundsOf(drawing, frame);
    const panel = new Panel(bounds, width, top + 38, MARGIN);
    const refusals = drawRefusals(panel, drawing, frame, bounds);
    const { shapes, labels } = drawAreas(panel, drawing, frame);
    parts.push(
      heading(frames.length > 1 ? `${title}: ${frame}` : title, top + 26),
      ...drawScale(panel, width - MARGIN, top + 26),
      [...drawMaps(panel, drawing, frame), ...shapes, ...drawRoute(panel, route, frame), ...labels, ...refusals].join(
        '',
      ),
      robot && frameOf(robot) === frame ? drawRobot(...panel.at(robot), robot.yaw) : '',
    );
    top += Math.round(38 + panel.height);
  }
  if (frames.length === 0) {
    parts.push(heading(title, 26), tag('text', { x: MARGIN, y: 50, fill: INK }, 'This site has no coordinates.'));
    top = 30;
  }
  const [key, bottom] = drawKey(parts.join(''), top + 26, width);
  const height = bottom + 16;
  const root = { xmlns: 'http://www.w3.org/2000/svg', viewBox: `0 0 ${width} ${height}`, width, height, role: 'img' };
  const paper = tag('rect', { class: 'paper', width, height, fill: '#fff' });
  const inner = [tag('title', {}, escaped(title)), paper, ...parts, ...key].filter(Boolean).join('\n');
  return `${tag('svg', { ...root, 'font-family': 'system-ui, sans-serif', 'font-size': 12 }, inner)}\n`;
}
