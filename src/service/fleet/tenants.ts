import type { DeskOptions } from '../../frontends/desk.ts';
import { FLEET_KEYS } from '../../frontends/http/retries.ts';
import type { StandIn } from '../../frontends/vda5050/stand-in.ts';
import { messageOf } from '../../world/input-error.ts';
import { inUse } from '../control-socket.ts';
import { type Host, hostIfFree } from '../host.ts';
import type { ServiceLog } from '../serve-log.ts';
import { listenForMcp } from '../serve-mcp.ts';
import { type ServedRobot, serveRobot } from '../serve-robot.ts';
import { Commons, type Hold } from './commons.ts';
import type { DispatcherOptions } from './dispatcher.ts';
import { FleetClocks } from './fleet-clock.ts';
import type { FleetFolder } from './fleet-folder.ts';
import { limitTo } from './limit.ts';

const OPENING_AT_ONCE = 64;
/** Milliseconds before a gate that could not be opened is tried again. */
const RETRY_AFTER = 1000;

export interface TenantOptions extends DeskOptions, DispatcherOptions {
  readonly log?: ServiceLog;
}

/** A gate that this process serves. */
export interface Tenant {
  readonly host: Host;
  readonly served: ServedRobot;
  readonly hold: Hold | undefined;
  readonly standIn: StandIn | undefined;
  readonly closeMcp: () => void;
}

/** Opens and closes the gates of one process. One robot's fault keeps no other from being served. */
export class Tenants {
  /** Why each robot that should be served here is not. */
  readonly troubles = new Map<string, { readonly error: unknown; readonly at: number }>();
  readonly #fleet: FleetFolder;
  readonly #options: TenantOptions;
  readonly #commons = new Commons((robot, error) => this.#warn('driver', robot, error));
  readonly #clocks = new FleetClocks();
  readonly #open = new Map<string, Tenant>();
  /** Those that are being opened or closed. */
  readonly #changing = new Map<string, Promise<void>>();
  readonly #inTurn = limitTo(OPENING_AT_ONCE);
  #isClosed = false;

  constructor(fleet: FleetFolder, options: TenantOptions) {
    this.#fleet = fleet;
    this.#options = options;
  }

  get(robot: string): Tenant | undefined {
    return this.#open.get(robot);
  }

  all(): ReadonlyMap<string, Tenant> {
    return this.#open;
  }

  /** Whether it could move to another replica with nothing cut short. */
  isIdle(robot: string): boolean {
    const tenant = this.#open.get(robot);
    if (!tenant || tenant.standIn?.hasOrder) return false;
    const { running, pending, trouble } = tenant.host.gate.glance();
    return running.length + pending.length === 0 && !trouble;
  }

  /** Does nothing if it is open, changing, or has only just failed. */
  admit(robot: string, hold?: Omit<Hold, 'isLost'>): void {
    const failedAt = this.troubles.get(robot)?.at ?? -Infinity;
    if (this.#open.has(robot) || this.#changing.has(robot) || performance.now() - failedAt < RETRY_AFTER) return;
    const opening = this.#inTurn(() => this.#start(robot, hold && { ...hold, isLost: false })).catch((error) => {
      const before = this.troubles.get(robot);
      if (!before || messageOf(before.error) !== messageOf(error)) this.#warn('not_served', robot, error);
      this.troubles.set(robot, { error, at: performance.now() });
    });
    this.#track(robot, opening);
  }

  /** Stops the robot and closes its gate. `lost`: another replica has it already, so the robot is left alone. */
  async evict(robot: string, why: 'closed' | 'moved' | 'lost'): Promise<void> {
    const tenant = this.#open.get(robot);
    if (!tenant) return;
    const { host, served, hold, standIn, closeMcp } = tenant;
    this.#open.delete(robot);
    if (hold && why === 'lost') hold.isLost = true;
    const closing = Promise.allSettled([host.close(), standIn?.close(why !== 'closed')]);
    closeMcp();
    await this.#track(robot, closing.then(served.close).catch(process.emitWarning));
  }

  async settled(): Promise<void> {
    await Promise.all(this.#changing.values());
  }

  /** Every robot is told to stop before anything is waited for. */
  async close(): Promise<void> {
    this.#isClosed = true;
    while (this.#open.size + this.#changing.size > 0) {
      for (const robot of [...this.#open.keys()]) void this.evict(robot, 'closed');
      await this.settled();
    }
    await this.#commons.close();
  }

  async #start(robot: string, hold: Hold | undefined): Promise<void> {
    if (this.#isClosed) return;
    // Opening a gate stops its robot, which may be another replica's by now.
    if (hold && !hold.lease.isValid) throw new Error("this replica's lease has run out");
    const folder = this.#fleet.gate(robot);
    const host = await hostIfFree(folder, 'serve', {
      clock: this.#clocks.next(),
      tenancy: this.#commons.tenancyOf(folder, hold),
    });
    if (!host) throw inUse(folder);
    try {
      const served = await serveRobot(host, { ...this.#options, keys: FLEET_KEYS });
      const standIn = this.#options.vda5050
        ? (await import('./dispatcher.ts')).standInFor(folder, served.desk, this.#options).standIn
        : undefined;
      const tenant = { host, served, hold, standIn, closeMcp: await listenForMcp(host, served) };
      standIn?.start().catch((error) => this.#warn('dispatcher', robot, error));
      this.#open.set(robot, tenant);
      this.troubles.delete(robot);
      void host.gate.fenced.then(async () => {
        await this.#changing.get(robot);
        if (this.#open.get(robot) === tenant) await this.evict(robot, 'lost');
      });
    } catch (error) {
      await host.close();
      throw error;
    }
  }

  #track(robot: string, change: Promise<void>): Promise<void> {
    const tracked = change.finally(() => this.#changing.get(robot) === tracked && this.#changing.delete(robot));
    this.#changing.set(robot, tracked);
    return tracked;
  }

  #warn(event: string, robot: string, error: unknown): void {
    this.#options.log?.write('warn', event, { robot, message: messageOf(error) });
  }
}
