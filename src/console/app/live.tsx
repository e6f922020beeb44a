import type { JSX } from 'preact';
import type { Frame } from '../wire.ts';
import { DemoPanel } from './demo.tsx';
import { Feed } from './feed.tsx';
import { CallText } from './line.tsx';
import { SiteMap } from './map.tsx';
import { MissionPanel } from './mission.tsx';
import type { View } from './use-view.ts';

const UNKNOWN = <span class="faint">Unknown</span>;

function Readings({ frame }: { frame: Frame }): JSX.Element {
  const { running, halt, at, pose, holding, speed, battery } = frame;
  const doing = running[0] ? (
    <CallText call={{ ...running[0], args: running[0].args.slice(0, 1) }} />
  ) : halt ? (
    'Halted'
  ) : (
    'Idle'
  );
  const readings = {
    Doing: doing,
    At: at.join(', ') || (pose && `${pose.x.toFixed(2)}, ${pose.y.toFixed(2)}`),
    Holding: holding === 'none' ? 'Nothing' : holding,
    Speed: speed === undefined ? undefined : `${speed.toFixed(2)} m/s`,
    Battery: battery === undefined ? undefined : `${Math.round(battery * 100)}%`,
  };
  return (
    <dl class="readings">
      {Object.entries(readings).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value ?? UNKNOWN}</dd>
        </div>
      ))}
    </dl>
  );
}

export function LiveView({ view }: { view: View }): JSX.Element {
  const { frame } = view;
  return (
    <div class="live">
      <div class="live-main">
        <div class="card site">
          <Readings frame={frame} />
          <SiteMap view={view} />
        </div>
        <MissionPanel frame={frame} />
      </div>
      <div class="live-side">
        {frame.demo && <DemoPanel demo={frame.demo} />}
        <Feed view={view} />
      </div>
    </div>
  );
}
