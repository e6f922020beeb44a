import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lease, Replica } from '../../store/postgres-leases.ts';
import { messageOf } from '../../world/input-error.ts';
import type { ServiceLog } from '../serve-log.ts';
import type { FleetFolder } from './fleet-folder.ts';
import type { Tenants } from './tenants.ts';

/** Milliseconds between renewals of the lease, and between looks at the fleet folder. */
const BEAT = 250;
const RESCAN = 2000;
/** Milliseconds without a turn of the event loop that count as a freeze, and the longest doubt after one. */
const FREEZE = 750;
/** The most robots that are handed over at a time. */
const HANDOVER = 64;

/** Another replica. */
export interface Peer {
  readonly url: string;
  /** Aborted when its lease runs out, so that nobody goes on waiting for it. */
  readonly gone: AbortSignal;
}

export interface PlacementParts {
  readonly fleet: FleetFolder;
  readonly tenants: Tenants;
  /** Absent on SQLite, where one process serves every robot. */
  readonly lease: Lease | undefined;
  /** Where the other replicas reach this one. */
  readonly url: string;
  readonly log?: ServiceLog;
}

/** Keeps this replica's open gates the same as what the database says it holds, and that near an even share. */
export class Placement {
  robots: ReadonlySet<string> = new Set();
  readonly #parts: PlacementParts;
  readonly #names = new Map<number, string>();
  readonly #peers = new Map<string, Peer & { readonly ending: AbortController }>();
  /** Logs whose gates are closing, so that they can be released. */
  readonly #leaving = new Set<number>();
  readonly #closing = new AbortController();
  #holders = new Map<string, Peer>();
  #scannedAt = -Infinity;
  #wasValid = false;
  #watchedAt = Infinity;
  #doubt: { readonly over: Promise<void>; end(): void } | undefined;
  #trouble = '';
  #running: Promise<void> | undefined;

  constructor(parts: PlacementParts) {
    this.#parts = parts;
  }

  /** The other replica that holds the robot, as far as this one knows. */
  holderOf(robot: string): Peer | undefined {
    return this.#holders.get(robot);
  }

  async start(): Promise<void> {
    await this.#beat();
    this.#running = this.#run();
  }

  /** The lease is renewed until the gates have closed, so that none is taken while it writes its last records. */
  async close(): Promise<void> {
    await this.#parts.tenants.close();
    this.#closing.abort();
    await this.#running;
  }

  async #run(): Promise<void> {
    const { signal } = this.#closing;
    const watch = setInterval(() => this.#watchLease(), BEAT);
    while (await sleep(BEAT, true, { signal }).catch(() => false)) {
      const trouble = await this.#beat().then(() => '', messageOf);
      if (trouble && trouble !== this.#trouble) this.#parts.log?.write('warn', 'lease', { message: trouble });
      this.#trouble = trouble;
    }
    clearInterval(watch);
  }

  /** A robot that another replica may take at any moment is not left moving. */
  #watchLease(): void {
    const { lease, tenants, log } = this.#parts;
    this.#doubting();
    this.#watchedAt = performance.now();
    const isValid = lease?.isValid ?? true;
    if (this.#wasValid && !isValid) {
      log?.write('warn', 'lease', { message: 'It has run out, so moving robots are stopped.' });
      for (const { gate } of [...tenants.all().values()].map(({ host }) => host))
        if (gate.glance().running.some(({ action }) => gate.site.actions[action]?.motion)) gate.stop();
    }
    this.#wasValid = isValid;
  }

  readonly #doubting = (): Promise<void> | undefined => {
    if (this.#parts.lease?.isValid === false && performance.now() - this.#watchedAt > FREEZE) {
      this.#watchedAt = performance.now();
      const ending = new AbortController();
      const over = sleep(FREEZE, undefined, { signal: ending.signal })
        .catch(() => {})
        .then(() => {
          if (this.#doubt?.over === over) this.#doubt = undefined;
        });
      this.#doubt = { over, end: () => ending.abort() };
    }
    return this.#doubt?.over;
  };

  async #beat(): Promise<void> {
    const { lease, tenants, url } = this.#parts;
    this.#doubting();
    const doubt = this.#doubt;
    if (performance.now() - this.#scannedAt >= RESCAN) await this.#scan();
    await lease?.renew(url);
    if (!lease) {
      for (const robot of this.robots) tenants.admit(robot);
      return;
    }
    const replicas = await lease.survey();
    const own = replicas.find(({ id }) => id === lease.id)?.logs.filter((log) => this.#names.has(log));
    this.#notePeers(replicas.filter(({ id }) => id !== lease.id));
    if (!own) return;
    const held = new Set(replicas.flatMap(({ logs }) => logs));
    const free = [...this.#names.keys()].filter((log) => !held.has(log));
    const share = Math.ceil(this.#names.size / replicas.length);
    // A free robot has nobody to stop it, so an uneven share is put right afterwards.
    const others = replicas.filter(({ id }) => id !== lease.id).map(({ logs }) => Math.max(0, share - logs.length));
    const room = Math.max(share - own.length, free.length - others.reduce((sum, each) => sum + each, 0));
    if (free.length > 0 && room > 0 && lease.isSettled) own.push(...(await lease.acquire(free, room)));
    const mine = new Set(own.filter((log) => !this.#leaving.has(log)).map((log) => this.#names.get(log) as string));
    for (const robot of [...tenants.all().keys()]) if (!mine.has(robot)) void tenants.evict(robot, 'lost');
    for (const robot of mine) tenants.admit(robot, { lease, doubt: this.#doubting });
    doubt?.end();
    if (own.length > share && this.#leaving.size === 0) this.#handOver(lease, own, own.length - share);
  }

  async #scan(): Promise<void> {
    const { fleet, lease, tenants, log } = this.#parts;
    this.#scannedAt = performance.now();
    this.robots = new Set(fleet.robots());
    for (const robot of [...tenants.all().keys()]) if (!this.robots.has(robot)) void tenants.evict(robot, 'closed');
    for (const [number, robot] of this.#names) if (!this.robots.has(robot)) this.#names.delete(number);
    const numbered = new Set(this.#names.values());
    const fresh = new Map<string, string>();
    for (const robot of lease ? this.robots : []) {
      try {
        if (numbered.has(robot)) continue;
        // Read now, so that a takeover has less to do.
        fleet.gate(robot).logKey();
        fresh.set(fleet.gate(robot).config.id, robot);
      } catch (error) {
        if (!tenants.troubles.has(robot)) log?.write('warn', 'not_served', { robot, message: messageOf(error) });
        tenants.troubles.set(robot, { error, at: 0 });
      }
    }
    if (!lease || fresh.size === 0) return;
    const numbers = await lease.numbersOf([...fresh.keys()]);
    for (const [id, robot] of fresh) {
      const number = numbers.get(id);
      if (number !== undefined) this.#names.set(number, robot);
      else tenants.troubles.set(robot, { error: new Error(`The database does not hold the log ${id}.`), at: 0 });
    }
  }

  #notePeers(replicas: readonly Replica[]): void {
    for (const [id, { ending }] of this.#peers) {
      if (replicas.some((replica) => replica.id === id)) continue;
      this.#peers.delete(id);
      ending.abort();
    }
    this.#holders = new Map();
    for (const { id, url, logs } of replicas) {
      const ending = new AbortController();
      setMaxListeners(0, ending.signal);
      const peer = this.#peers.getOrInsert(id, { url, ending, gone: ending.signal });
      for (const log of logs) this.#holders.set(this.#names.get(log) ?? '', peer);
    }
  }

  /** Only robots at rest move, so that a new replica interrupts nothing. */
  #handOver(lease: Lease, own: readonly number[], surplus: number): void {
    const { tenants } = this.#parts;
    const closings: Promise<void>[] = [];
    for (const log of own) {
      const robot = this.#names.get(log) as string;
      if (closings.length >= Math.min(surplus, HANDOVER) || !tenants.isIdle(robot)) continue;
      this.#leaving.add(log);
      closings.push(tenants.evict(robot, 'moved'));
    }
    if (closings.length === 0) return;
    // The pause outlasts a survey that was taken before the release, which would have the gates opened again.
    void Promise.all(closings)
      .then(() => lease.release([...this.#leaving]))
      .catch(() => {})
      .then(() => sleep(BEAT))
      .then(() => this.#leaving.clear());
  }
}
