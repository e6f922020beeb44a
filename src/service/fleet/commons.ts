import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Vda5050Driver } from '../../drivers/vda5050/driver.ts';
import type { Anchor } from '../../gate/anchor.ts';
import type { Driver } from '../../gate/driver.ts';
import type { Safety } from '../../safety/safety.ts';
import type { Lease } from '../../store/postgres-leases.ts';
import { SqliteThread } from '../../store/sqlite-thread.ts';
import type { Site } from '../../world/site.ts';
import { atSocket, listenAsOwner } from '../control-socket.ts';
import type { GateFolder } from '../folder.ts';
import { FILES } from '../gate-files.ts';
import type { Tenancy } from '../host.ts';
import { openSafety } from '../safety.ts';
import { limitTo } from './limit.ts';

const SQLITE_THREADS = 4;
/** Each costs two syncs. Node has four threads for files and names, and a reconnection must find one free. */
const ANCHOR_WRITES = 2;
/** Milliseconds for which a gate's opening waits to hear from a vehicle. */
const GREETING = 100;

/** A replica's hold on one robot. */
export interface Hold {
  readonly lease: Lease;
  /** Just after a freeze: settles when the replica has learnt which robots it lost, or has given up asking. */
  doubt(): Promise<void> | undefined;
  /** Another replica has the robot, has stopped it, and may have started it again. */
  isLost: boolean;
}

const isSure = (hold: Hold | undefined): boolean => !hold || (!hold.isLost && hold.lease.isValid && !hold.doubt());

/** What the gates of one process share: safety rules with their maps, storage threads, and turns to write anchors. */
export class Commons {
  readonly #safeties = new Map<Site, Promise<Safety>>();
  readonly #threads = Array.from({ length: SQLITE_THREADS }, () => new SqliteThread());
  readonly #anchoring = limitTo(ANCHOR_WRITES);
  readonly #warn: (robot: string, error: unknown) => void;
  #opened = 0;

  constructor(warn: (robot: string, error: unknown) => void = () => {}) {
    this.#warn = warn;
  }

  tenancyOf(folder: GateFolder, hold?: Hold): Tenancy {
    const thread = this.#threads[this.#opened++ % SQLITE_THREADS];
    return {
      lock: () => (hold ? seize(folder, hold.lease.id) : listenAsOwner(folder)),
      store: () => folder.openStore({ thread, replica: hold?.lease.id }),
      safety: () => this.#safetyOf(folder.site()),
      anchor: (own) => this.#paced(own, hold),
      driver: (own) => guarded(own, hold, (error) => this.#warn(folder.config.robot, error)),
    };
  }

  /** For when every gate has closed. */
  async close(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.end()));
  }

  #safetyOf(site: Site): Promise<Safety> {
    return this.#safeties.getOrInsertComputed(site, () => openSafety(site));
  }

  /** A replica that was replaced would find its successor's checkpoint, and take it for a rollback. */
  #paced(own: Anchor, hold: Hold | undefined): Anchor {
    return {
      ...own,
      send: (head) =>
        this.#anchoring(async () => {
          if (!isSure(hold)) throw new Error('the lease has run out');
          return own.send(head);
        }),
    };
  }
}

/** The database cannot fence a robot, so a replica looks at its own lease just before it sends. */
function guarded(own: Driver, hold: Hold | undefined, warn: (error: unknown) => void): Driver {
  const vehicle = 'reconnects' in own ? (own as Vda5050Driver) : undefined;
  if (vehicle) vehicle.isSoleMaster = () => isSure(hold);
  // A replica that wakes finds all its state stale. It must not answer that by stopping what its successor has started.
  const unlessLost = (stop: () => void | Promise<void>): void | Promise<void> => {
    const attempt = (): void | Promise<void> => (hold?.isLost ? undefined : stop());
    return hold?.doubt()?.then(attempt) ?? attempt();
  };
  return {
    abilities: own.abilities,
    async start(link) {
      const starting = Promise.resolve(own.start(link));
      // A takeover, and the latch of a halt, must not depend on the broker.
      await (vehicle ? Promise.race([starting.catch(warn), sleep(GREETING)]) : starting);
    },
    send(command) {
      if (!isSure(hold)) throw new Error("this replica's lease has run out");
      return own.send(command);
    },
    cancel: (id) => unlessLost(() => own.cancel(id)),
    stop: () => unlessLost(() => own.stop()),
    close: () => own.close(),
  };
}

/** The lease is the lock. A frozen replica on this machine may still be listening on the control socket. */
async function seize(folder: GateFolder, replica: string): Promise<Server> {
  const name = `${replica.slice(0, 8)}.new`;
  const server = createServer();
  await atSocket(folder, (path) => once(server.listen(path), 'listening'), name);
  renameSync(folder.locate(name), folder.locate(FILES.control));
  return server;
}
