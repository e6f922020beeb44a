import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Box, Floor, Frame, Refusal, Spot, Zone } from '../wire.ts';
import { Icon } from './icon.tsx';
import type { View } from './use-view.ts';
import { Viewport } from './viewport.ts';

const MAX_ZOOM = 32;
const isPlace = ({ kind }: Zone): boolean => kind.endsWith('place');

/** What does not move, in metres. */
function Ground({ floor }: { floor: Floor }): JSX.Element {
  return useMemo(() => {
    const layers = (isWall: boolean): JSX.Element[] =>
      floor.layers
        .filter(({ kind }) => (kind === 'wall') === isWall)
        .map(({ kind, path, transform }) => <path key={kind} class={`layer ${kind}`} d={path} transform={transform} />);
    return (
      <g>
        {layers(false)}
        {floor.zones.map(({ name, kind, shape }) =>
          'polygon' in shape ? (
            <polygon key={name} class={`zone ${kind}`} points={shape.polygon.join(' ')} />
          ) : (
            <circle key={name} class={`zone ${kind}`} cx={shape.x} cy={shape.y} r={shape.radius} />
          ),
        )}
        {layers(true)}
      </g>
    );
  }, [floor]);
}

function labelOf(zone: Zone, port: Viewport): JSX.Element | undefined {
  const { name, kind, box } = zone;
  const [[left, top], [right, bottom]] = [port.at({ x: box[0], y: box[3] }), port.at({ x: box[2], y: box[1] })];
  const note = kind === 'granted' ? ' (granted)' : kind === 'keep-out' ? ' (keep out)' : '';
  const text = port.widthOf(name + note) < right - left ? name + note : name;
  const heights = isPlace(zone) ? [bottom + port.fontSize + 2, top - 5] : [top + 1.5 * port.fontSize, bottom - 8];
  const spot = port.label(
    text,
    heights.map((y) => [(left + right) / 2, y]),
  );
  return (
    spot && (
      <text key={name} class={`label ${kind}`} {...spot}>
        {text}
      </text>
    )
  );
}

function refusalOf({ seq, at, from, label }: Refusal, port: Viewport): JSX.Element {
  const goal = port.at(at);
  const [x, y] = port.inSight(goal);
  const text = `Refused: ${label}${x === goal[0] && y === goal[1] ? '' : ' (out of view)'}`;
  // The label goes on the side away from the line.
  const heights = from && from.y < at.y ? [y - 19, y + 28] : [y + 28, y - 19];
  const spot = port.label(
    text,
    heights.map((height) => [x, height]),
  );
  return (
    <g key={seq} class="refusal">
      {from?.frame === at.frame && <path class="way" d={`M${port.at(from)}L${x} ${y}`} />}
      <circle cx={x} cy={y} r={11} />
      <path class="cross" d={`M${x - 4} ${y - 4}l8 8m0-8l-8 8`} />
      {spot && (
        <text class="label" {...spot}>
          {text}
        </text>
      )}
    </g>
  );
}

function Robot({ pose, port, isHalted }: { pose: Spot; port: Viewport; isHalted: boolean }): JSX.Element {
  const heading = useRef(0);
  // The shortest turn, so that it does not spin round where the angle wraps.
  const turn = -(pose.yaw ?? 0) - heading.current;
  heading.current += Math.atan2(Math.sin(turn), Math.cos(turn));
  const [x, y] = port.at(pose);
  const mark = isHalted
    ? 'M-4-4h8v8h-8z'
    : pose.yaw === undefined
      ? 'M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0'
      : 'M6.5 0L-4.5 5L-2 0L-4.5-5z';
  return (
    <g
      class={isHalted ? 'robot halted' : 'robot'}
      style={{ transform: `translate(${x}px,${y}px) rotate(${heading.current}rad)` }}
    >
      <circle class="halo" r={19} />
      <circle r={11} />
      <path class="heading" d={mark} />
    </g>
  );
}

/** The line breaks where the robot was on another floor. */
function trailPath(trail: readonly Spot[], frame: string): string {
  return trail
    .map((spot, at) => (spot.frame === frame ? `${trail[at - 1]?.frame === frame ? 'L' : 'M'}${spot.x} ${spot.y}` : ''))
    .join('');
}

/** Without a map's own border there is room for labels. A robot that strays stays in sight. */
function boxOf({ box, layers }: Floor, pose: Spot | undefined): Box {
  const rim = layers.length > 0 ? 0 : 0.1 * Math.max(box[2] - box[0], box[3] - box[1]);
  const { x, y } = pose ?? { x: box[0], y: box[1] };
  return [Math.min(box[0] - rim, x), Math.min(box[1] - rim, y), Math.max(box[2] + rim, x), Math.max(box[3] + rim, y)];
}

function describe({ pose, at, refusals }: Frame): string {
  const where = at.length > 0 ? `at ${at.join(', ')}` : pose ? 'between places' : 'at an unknown position';
  return `Map. The robot is ${where}.${refusals.map(({ label }) => ` Refused goal: ${label}.`).join('')}`;
}

function Drawing({ view, floor, zoom }: { view: View; floor: Floor; zoom: number }): JSX.Element {
  const { frame, trail } = view;
  const holder = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<readonly [number, number]>();
  useLayoutEffect(() => {
    const element = holder.current as HTMLDivElement;
    const observer = new ResizeObserver(() => setSize([element.clientWidth, element.clientHeight]));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  if (!size) return <div class="drawing" ref={holder} />;

  const pose = frame.pose?.frame === floor.frame ? frame.pose : undefined;
  const port = new Viewport(boxOf(floor, pose), size, zoom, pose);
  const refused = frame.refusals.filter(({ at }) => at.frame === floor.frame);
  // Labels are placed in order of importance.
  const refusals = refused.map((refusal) => refusalOf(refusal, port));
  const labels = floor.zones
    .filter(({ name }) => !refused.some(({ label }) => label === name))
    .sort((a, b) => Number(b.kind.startsWith('granted')) - Number(a.kind.startsWith('granted')))
    .map((zone) => labelOf(zone, port));
  const { metres, pixels } = port.ruler();
  return (
    <div class="drawing" ref={holder}>
      <svg role="img" aria-label={describe(frame)} font-size={port.fontSize}>
        <g transform={port.transform}>
          <pattern
            id="hatch"
            patternUnits="userSpaceOnUse"
            width="7"
            height="7"
            patternTransform={`scale(${1 / port.scale}) rotate(45)`}
          >
            <path d="M1 0v7" />
          </pattern>
          <Ground floor={floor} />
          <path class="trail" d={trailPath(pose ? [...trail, pose] : trail, floor.frame)} />
        </g>
        {refusals}
        {labels}
        {pose && (
          <Robot
            key={`${frame.epoch} ${floor.frame} ${zoom} ${size}`}
            pose={pose}
            port={port}
            isHalted={frame.halt !== null}
          />
        )}
      </svg>
      <span class="ruler" style={{ width: `${pixels}px` }}>
        {metres} m
      </span>
    </div>
  );
}

const KEY = { trail: 'Trail', granted: 'Granted', 'keep-out': 'Keep out', slow: 'Slow', refused: 'Refused goal' };

export function SiteMap({ view }: { view: View }): JSX.Element {
  const { frame, plan } = view;
  const [chosen, setChosen] = useState('');
  const [zoom, setZoom] = useState(1);
  const floor = plan.floors.find((each) => each.frame === (chosen || frame.pose?.frame)) ?? plan.floors[0];
  if (!floor) {
    return (
      <ul class="places" aria-label="Places">
        {plan.names.map((name) => (
          <li key={name} aria-current={frame.at.includes(name) ? 'location' : undefined}>
            {name}
            {frame.at.includes(name) && <small>The robot is here</small>}
          </li>
        ))}
      </ul>
    );
  }
  const refused = frame.refusals.length > 0 && 'refused';
  const drawn = ['trail', refused, ...[...floor.layers, ...floor.zones].map(({ kind }) => kind)];
  return (
    <div class="map">
      <Drawing view={view} floor={floor} zoom={zoom} />
      <div class="map-foot">
        <ul class="key" aria-label="Key to the map">
          {Object.entries(KEY).map(
            ([kind, text]) =>
              drawn.includes(kind) && (
                <li key={kind} class={kind}>
                  {text}
                </li>
              ),
          )}
        </ul>
        {plan.floors.length > 1 && (
          <select aria-label="Floor" value={chosen} onChange={(event) => setChosen(event.currentTarget.value)}>
            <option value="">Robot's floor</option>
            {plan.floors.map((each) => (
              <option key={each.frame}>{each.frame}</option>
            ))}
          </select>
        )}
        <button
          type="button"
          class="button quiet square"
          aria-label="Zoom out"
          onClick={() => setZoom(Math.max(1, zoom / 2))}
        >
          <Icon name="dash" />
        </button>
        <button
          type="button"
          class="button quiet square"
          aria-label="Zoom in"
          onClick={() => setZoom(Math.min(MAX_ZOOM, zoom * 2))}
        >
          <Icon name="plus" />
        </button>
      </div>
    </div>
  );
}
