import { rmSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Anchor } from '../gate/anchor.ts';
import type { Clock } from '../gate/clock.ts';
import type { Driver } from '../gate/driver.ts';
import { Gate } from '../gate/gate.ts';
import { readSnapshot } from '../gate/snapshot.ts';
import type { Store } from '../gate/store.ts';
import type { SafetyOptions } from '../safety/rules.ts';
import type { Safety } from '../safety/safety.ts';
import type { PostgresStore } from '../store/postgres.ts';
import type { SqliteThread } from '../store/sqlite-thread.ts';
import { InputError } from '../world/input-error.ts';
import { openAnchor } from './anchors/anchor.ts';
import { inUse, listenAsOwner, PATIENCE, RETRY } from './control-socket.ts';
import { answerCalls, type Controls, localControls, type Tenure } from './controls.ts';
import { openDriver } from './drivers/registry.ts';
import type { GateFolder } from './folder.ts';
import { FILES } from './gate-files.ts';
import { openSafety } from './safety.ts';
import type { Webhook } from './webhook.ts';

/** A gate that this process owns. Other commands reach it through the folder's control socket. */
export interface Host {
  readonly folder: GateFolder;
  readonly gate: Gate;
  readonly store: Store;
  readonly driver: Driver;
  readonly controls: Controls;
  close(): Promise<void>;
}

export interface HostOptions extends Omit<SafetyOptions, 'maps'> {
  /** In place of the folder's driver. */
  readonly driver?: Driver;
  /** Whether a simulated robot keeps real time. By default it does only for a served gate. */
  readonly realTime?: boolean;
  readonly clock?: Clock;
  readonly tenancy?: Tenancy;
  /** Writes a SQLite log, in place of a thread that the store would start and end. */
  readonly thread?: SqliteThread;
}

/** What a fleet puts in place of the parts that a gate would have to itself. */
export interface Tenancy {
  lock(): Promise<Server | undefined>;
  store(): Promise<Store>;
  safety(): Promise<Safety>;
  anchor(own: Anchor): Anchor;
  driver(own: Driver): Driver;
}

export async function hostGate(folder: GateFolder, tenure: Tenure, options: HostOptions = {}): Promise<Host> {
  for (const start = performance.now(); performance.now() - start < PATIENCE; await sleep(RETRY)) {
    const host = await hostIfFree(folder, tenure, options);
    if (host) return host;
  }
  throw inUse(folder);
}

export async function hostIfFree(
  folder: GateFolder,
  tenure: Tenure,
  options: HostOptions = {},
): Promise<Host | undefined> {
  const lock = await (options.tenancy?.lock() ?? listenAsOwner(folder));
  if (!lock) return undefined;
  const callers = new Set<Socket>();
  let unlocking: Promise<void> | undefined;
  const release = (): Promise<void> => {
    unlocking ??= unlock(folder, lock, callers);
    return unlocking;
  };
  const opening = open(folder, tenure, options, release);
  lock.on('connection', (socket) => {
    callers.add(socket.on('close', () => callers.delete(socket)).on('error', () => socket.destroy()));
    opening.then(
      ({ controls }) => answerCalls(socket, tenure, controls),
      () => socket.destroy(),
    );
  });
  return opening.catch(async (error) => {
    await release();
    throw error;
  });
}

function unlock(folder: GateFolder, lock: Server, callers: ReadonlySet<Socket>): Promise<void> {
  // Node removes the socket by the path that it bound, and that may have been a shortcut. A replica binds another name,
  // since by now the socket may be its successor's.
  const [bound, path] = [lock.address() as string, folder.locate(FILES.control)];
  if (bound !== path && bound.endsWith(FILES.control)) rmSync(path, { force: true });
  for (const socket of callers) socket.end(() => socket.destroy());
  return new Promise((closed) => lock.close(() => closed()));
}

export function driverOf(folder: GateFolder, realTime: boolean): Promise<Driver> {
  const { driver: url, robot, driver_settings: settings } = folder.config;
  return openDriver({
    url,
    site: folder.site(),
    robot,
    folder: folder.path,
    settings: settings && folder.locate(settings),
    realTime,
  });
}

export function anchorOf(folder: GateFolder, log: Store): Anchor {
  const { id: origin, anchor } = folder.config;
  return openAnchor({ target: folder.locate(anchor.file), origin, key: folder.logKey(), log, witness: anchor.witness });
}

async function open(
  folder: GateFolder,
  tenure: Tenure,
  options: HostOptions,
  unlock: () => Promise<void>,
): Promise<Host> {
  const { id, robot, webhook: url } = folder.config;
  const site = folder.site();
  // The store's thread starts while the maps load.
  const { tenancy } = options;
  const opening = tenancy?.store() ?? folder.openStore({ thread: options.thread });
  try {
    const [store, safety, driver] = await Promise.all([
      opening,
      tenancy?.safety() ?? openSafety(site, options),
      options.driver ?? driverOf(folder, options.realTime ?? tenure === 'serve'),
    ]);
    // Opening a gate stops its robot, which must not happen to one that a replica elsewhere is serving.
    if (await (store as Partial<PostgresStore>).isLeased?.()) {
      const message = 'is served by a replica on another machine. Use `authguard fleet`, or run this there.';
      throw new InputError({ file: folder.path, message });
    }
    // A short command leaves a real robot alone, unless the last owner died while it was acting.
    const needsRobot =
      tenure !== 'brief' ||
      driver.abilities.simulated ||
      (await readSnapshot(store, folder.sealKey())).ledger.running.length > 0;
    const { listener, close } = await notifier(robot, url);
    const anchor = anchorOf(folder, store);
    const gate = await Gate.open({
      ...{
        id,
        robot,
        site,
        safety,
        store,
        listener,
        sealKey: folder.sealKey(),
        anchor: tenancy?.anchor(anchor) ?? anchor,
      },
      clock: options.clock,
      driver: needsRobot ? (tenancy?.driver(driver) ?? driver) : unconnected(driver),
      release: () => unlock().then(close),
    });
    return { folder, gate, store, driver, controls: localControls(gate, store), close: () => gate.close() };
  } catch (error) {
    await opening.then((store) => store.close()).catch(() => {});
    throw error;
  }
}

async function notifier(robot: string, url: string | undefined): Promise<Partial<Webhook>> {
  if (url === undefined) return {};
  const { startWebhook } = await import('./webhook.ts');
  return startWebhook(robot, { url, token: process.env.AUTHGUARD_WEBHOOK_TOKEN, warn: process.emitWarning });
}

function unconnected({ abilities }: Driver): Driver {
  const idle = (): void => {};
  const send = (): never => {
    throw new Error('this command has no connection to the robot');
  };
  return { abilities, send, start: idle, cancel: idle, stop: idle, close: idle };
}
