import { existsSync, readFileSync, renameSync } from 'node:fs';
import { parseDocument } from 'yaml';
import type { Commit } from '../../gate/store.ts';
import { openPostgresStore, type PostgresStore } from '../../store/postgres.ts';
import { openFileToWrite, type SqliteFile } from '../../store/sqlite-file.ts';
import { InputError } from '../../world/input-error.ts';
import { writeDurably } from '../anchors/durable-file.ts';
import { gateLogOf } from '../audit/open.ts';
import { verifyGate } from '../audit/verify.ts';
import { listenAsOwner } from '../control-socket.ts';
import { GateFolder } from '../folder.ts';
import { FILES } from '../gate-files.ts';
import { FLEET_FILES, type FleetFolder } from './fleet-folder.ts';

const PAGE = 1000;
export const MOVED_LOG = 'log.moved.db';

/** Copies a gate's log to PostgreSQL, checks the copy against the anchor, and only then switches. Returns its length. */
export async function moveStore(folder: GateFolder, url: string): Promise<number> {
  const { store, id } = folder.config;
  const path = folder.locate(FILES.log);
  if (store !== undefined) throw new InputError({ file: folder.path, message: 'keeps its log in PostgreSQL already' });
  if (!existsSync(path)) throw new InputError({ file: path, message: 'is missing' });
  const lock = await listenAsOwner(folder);
  if (!lock) throw new InputError({ file: folder.path, message: 'is being served. Stop that first.' });
  lock.on('connection', (socket) => socket.destroy());
  const opened: (() => unknown)[] = [() => lock.close()];
  try {
    const target = await openPostgresStore(url, id);
    opened.push(() => target.close());
    const source = openFileToWrite(path);
    opened.push(() => source.close());
    // A process that still believes that it owns the file can add nothing after this.
    source.claim();
    await refuseToOverwrite(source, target, id);
    await copy(source, target);
    const { ok, problem } = await verifyGate(gateLogOf(folder, target), { skipArchived: true });
    if (!ok)
      throw new Error(`${folder.config.robot} stays on SQLite, since its log does not verify: ${problem?.message}`);
    const { last } = source.span();
    await opened.pop()?.();
    await setStore(folder.locate(FILES.config), url);
    renameSync(path, folder.locate(MOVED_LOG));
    return last;
  } finally {
    for (const release of opened.reverse()) await release();
  }
}

/** Robots that an earlier try has moved are left as they are. */
export async function moveFleetStore(fleet: FleetFolder, url: string): Promise<{ robots: number; records: number }> {
  const file = fleet.path;
  if (fleet.config.store !== undefined) throw new InputError({ file, message: 'keeps its logs in PostgreSQL already' });
  const robots = fleet.robots();
  let records = 0;
  for (const robot of robots) {
    const folder = new GateFolder(fleet.locate(FLEET_FILES.robots, robot), fleet.sites);
    if (folder.config.store !== url) records += await moveStore(folder, url);
  }
  await setStore(fleet.locate(FLEET_FILES.config), url);
  return { robots: robots.length, records };
}

/** What an interrupted move left is a part of this log. Anything more is a live log, and this folder an old backup. */
async function refuseToOverwrite(source: SqliteFile, target: PostgresStore, id: string): Promise<void> {
  const { first, last } = await target.span();
  const [theirs] = await target.read(last, 1);
  const isPart = last <= source.span().last && (last < first || theirs === source.read(last, 1)[0]);
  if (!isPart || (await target.isLeased()))
    throw new InputError(`The database holds records of ${id} that this folder lacks. It is left as it is.`);
}

async function copy(source: SqliteFile, target: PostgresStore): Promise<void> {
  let { first } = source.span();
  await target.erase(first - 1);
  const epoch = await target.claim();
  for (let records = source.read(first, PAGE); records.length > 0; records = source.read(first, PAGE)) {
    await target.commit({ epoch, first, records, values: [] });
    first += records.length;
  }
  for (let keys = source.keysAfter('', PAGE); keys.length > 0; keys = source.keysAfter(keys.at(-1) as string, PAGE)) {
    const values: Commit['values'] = keys.map((key) => [key, JSON.parse(source.get(key) as string)]);
    await target.commit({ epoch, first, records: [], values });
  }
}

function setStore(file: string, url: string): Promise<void> {
  const document = parseDocument(readFileSync(file, 'utf8'));
  document.set('store', url);
  return writeDurably(file, document.toString({ lineWidth: 0 }), 0o600);
}
