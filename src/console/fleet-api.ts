import querystring from 'node:querystring';
import { CONDITIONS, type FleetReceipt, type FleetRow, type FleetView } from '../service/fleet/view.ts';
import type { Host } from '../service/host.ts';
import { EVERY_ROBOT } from '../signing/trust.ts';
import { entranceRoutes, type Gates, identityOf } from './entrance.ts';
import { type GateApi, type GateApiOptions, openGateApi } from './gate-api.ts';
import { shown } from './lines.ts';
import { emptyApi, ROBOT_PATH } from './page.ts';
import { refuse } from './requests.ts';
import { type Identity, viewerOf } from './sessions.ts';
import type { FleetFrame, Viewer } from './wire.ts';

/** What one identity may see and halt. */
interface Reach {
  readonly name: string;
  /** Robots of other replicas are included. */
  readonly isWhole: boolean;
  /** By robot, for those held here that trust the identity. */
  readonly viewers: ReadonlyMap<string, Viewer>;
}

function reachOf(identity: Identity, hosts: readonly Host[]): Reach {
  const viewers = new Map<string, Viewer>();
  let isWhole = identity === 'administrator';
  for (const { gate } of hosts) {
    const viewer = viewerOf(identity, gate.trusted, gate.robot);
    if (!viewer) continue;
    viewers.set(gate.robot, viewer);
    isWhole ||= gate.trusted.people.some(({ name, robots }) => name === viewer.name && robots.includes(EVERY_ROBOT));
  }
  const [first] = viewers.values();
  if (!first && !isWhole) refuse(401, 'No robot here trusts your passkey.');
  return { name: first?.name ?? 'Administrator', isWhole, viewers };
}

function summaryOf(receipts: readonly FleetReceipt[]): { accepted: boolean; message: string } {
  const failed = receipts.filter(({ accepted }) => !accepted).map(({ robot }) => robot);
  if (failed.length === 0) return { accepted: true, message: `${receipts.length} halted, each until a signed resume.` };
  const named = failed.slice(0, 10).join(', ') + (failed.length > 10 ? ' and others' : '');
  return { accepted: false, message: `${failed.length} of ${receipts.length} did not confirm the halt: ${named}.` };
}

/** The table of a fleet, and under `/robots/NAME/` the console of each robot that this process holds. */
export function openFleetApi(fleet: FleetView, options: GateApiOptions): GateApi {
  const opened = new Map<string, { readonly host: Host; readonly api: GateApi }>();
  /** Kept from the last table, so that a halt waits for no other replica to answer. */
  let known: readonly FleetRow[] | undefined;
  const readRows = async (): Promise<readonly FleetRow[]> => {
    known = await fleet.rows();
    return known;
  };
  const all = async (): Promise<Host[]> =>
    (known ?? (await readRows())).flatMap(({ robot }) => fleet.hostOf(robot) ?? []);
  const gates: Gates = { isFleet: true, all, of: (robot) => fleet.hostOf(robot) };

  const { fetch } = emptyApi()
    .route('/', entranceRoutes(gates, options.sessions, options.origin))
    .get('/fleet', async (c) => {
      const identity = identityOf(c, options.sessions);
      const { name, isWhole, viewers } = reachOf(identity, await all());
      const rows = (await readRows()).flatMap(({ robot, condition, detail, mission, alerts, battery, replica }) => {
        const viewer = viewers.get(robot);
        // The reason for a halt is a private field of its record.
        const isHidden = condition === 'halted' && identity !== 'administrator' && !viewer?.seesPrivate;
        const row = { robot, condition, alerts, battery, replica, isHere: fleet.hostOf(robot) !== undefined };
        const words = {
          detail: isHidden ? '' : shown(detail, 200),
          mission: mission && { ...mission, name: shown(mission.name) },
        };
        return isWhole || viewer ? [{ ...row, ...words }] : [];
      });
      return c.json({ name: fleet.name, viewer: name, conditions: CONDITIONS, rows } satisfies FleetFrame);
    })
    .post('/halt', async (c) => {
      const identity = identityOf(c, options.sessions);
      const hosts = identity === 'administrator' ? [] : await all();
      const { name, isWhole, viewers } = reachOf(identity, hosts);
      const why = `${name} halted the fleet from the console.`;
      if (isWhole) return c.json(summaryOf(await fleet.halt(why)));
      const theirs = hosts.map(({ gate }) => gate).filter(({ robot }) => viewers.has(robot));
      return c.json(
        summaryOf(await Promise.all(theirs.map(async (gate) => ({ ...(await gate.halt(why)), robot: gate.robot })))),
      );
    });

  /** A robot's console opens when it is first asked for, and again after a takeover. */
  function apiOf(robot: string): GateApi | undefined {
    const [host, last] = [fleet.hostOf(robot), opened.get(robot)];
    if (last?.host === host) return last?.api;
    last?.api.close();
    opened.delete(robot);
    return host && opened.set(robot, { host, api: openGateApi(host, options) }).get(robot)?.api;
  }

  return {
    fetch(request) {
      const robot = ROBOT_PATH.exec(new URL(request.url).pathname)?.[1];
      if (robot === undefined) return fetch(request);
      const message = 'This process does not hold that robot. The table of the fleet says which does.';
      return apiOf(querystring.unescape(robot))?.fetch(request) ?? Response.json({ message }, { status: 503 });
    },
    close() {
      for (const { api } of opened.values()) api.close();
    },
  };
}
