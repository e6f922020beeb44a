import { EMPTY_HEAD, type Head, LOWEST_STORED_LEVEL, readRecord, recordStart } from '../audit/chain.ts';
import { leafHash, Tree } from '../audit/tree.ts';
import type { Mission } from '../mission/mission.ts';
import type { Trust } from '../signing/trust.ts';
import { apply } from './apply.ts';
import { copyOfEngagement, copyOfLedger, EMPTY_LEDGER, type Engagement, type Ledger } from './ledger.ts';
import type { GateRecord } from './records.ts';
import type { Commit, LogReader } from './store.ts';

const SNAPSHOT_VERSION = 1;
/** Each stored tree node comes with a snapshot. */
const SPACING = 2 ** LOWEST_STORED_LEVEL;

export interface Snapshot {
  readonly head: Head;
  readonly ledger: Ledger;
  /** It was written in a burst, so records may follow it without another. */
  readonly open?: true;
}

/** The last record that the log may hold while this is its snapshot. */
export function reachOf({ head: { size }, open }: Pick<Snapshot, 'head' | 'open'>): number {
  return open ? size - (size % SPACING) + SPACING - 1 : size;
}

/** The trust store and the mission are large, so they are kept apart, and written only when they change. */
export function largeValues({ trust, engagement }: Ledger, stored: Ledger): Commit['values'][number][] {
  const values: [string, unknown][] = [];
  if (trust !== stored.trust) values.push(['trust', trust]);
  if (engagement?.mission !== stored.engagement?.mission) values.push(['mission', engagement?.mission]);
  return values;
}

/** All the rest. */
export function snapshotValue({ head, ledger, open }: Snapshot): Commit['values'][number] {
  const { engagement } = ledger;
  const small: Record<keyof Ledger, unknown> = copyOfLedger(ledger);
  const progress: Record<keyof Engagement, unknown> | null = engagement && copyOfEngagement(engagement);
  if (progress) progress.mission = null;
  small.trust = null;
  small.engagement = progress;
  return ['snapshot', { version: SNAPSHOT_VERSION, head, ledger: small, open }];
}

/** The snapshot's head alone, which one read gives whole even while the gate is writing. */
export async function readHead(log: LogReader): Promise<Head> {
  return (await readStored(log)).head;
}

async function readStored(log: LogReader): Promise<Snapshot> {
  const stored = (await log.get('snapshot')) as (Snapshot & { version: number }) | undefined;
  if (stored && stored.version !== SNAPSHOT_VERSION) {
    throw new Error(`The gate's state is in format ${stored.version}, and this program reads ${SNAPSHOT_VERSION}.`);
  }
  return stored ?? { head: EMPTY_HEAD, ledger: EMPTY_LEDGER };
}

/** The state after the last record, in the same time however long the log is. Only the owner gets a consistent answer. */
export async function readSnapshot(log: LogReader, sealKey: Buffer): Promise<Snapshot> {
  const [stored, trust, mission, { last }] = await Promise.all([
    readStored(log),
    log.get('trust'),
    log.get('mission'),
    log.span(),
  ]);
  const { head, ledger: small, open } = stored;
  if (last < head.size || last > reachOf(stored)) {
    throw new Error(`The log is damaged: it ends at record ${last}, and the gate last wrote record ${head.size}.`);
  }
  const engagement = small.engagement && { ...small.engagement, mission: mission as Mission };
  let ledger: Ledger = { ...small, trust: (trust as Trust | undefined) ?? EMPTY_LEDGER.trust, engagement };
  const tree = new Tree(head);
  const later = last > head.size ? await log.read(head.size + 1, last - head.size) : [];
  while (tree.size < last) {
    const text = later[tree.size - head.size];
    if (!text?.startsWith(recordStart(tree.size + 1, tree.last))) {
      throw new Error(`The log is damaged: record ${tree.size + 1} does not follow the one before it.`);
    }
    const record = readRecord(text, sealKey) as GateRecord;
    ledger = apply(ledger, record, record.time);
    tree.add(leafHash(text));
  }
  return { head: tree.head(), ledger, open };
}
