import { EMPTY_HEAD, type Head } from '../audit/chain.ts';
import type { Mission } from '../mission/mission.ts';
import type { Trust } from '../signing/trust.ts';
import { copyOfEngagement, copyOfLedger, EMPTY_LEDGER, type Engagement, type Ledger } from './ledger.ts';
import type { Commit, LogReader } from './store.ts';

const SNAPSHOT_VERSION = 1;

export interface Snapshot {
  readonly head: Head;
  readonly ledger: Ledger;
}

/** What to store with a commit. The trust store and the mission are large, so they are written only when they change. */
export function snapshotValues({ head, ledger }: Snapshot, stored: Ledger): Commit['values'][number][] {
  const { trust, engagement } = ledger;
  const small: Record<keyof Ledger, unknown> = copyOfLedger(ledger);
  const progress: Record<keyof Engagement, unknown> | null = engagement && copyOfEngagement(engagement);
  if (progress) progress.mission = null;
  small.trust = null;
  small.engagement = progress;
  const values: [string, unknown][] = [['snapshot', { version: SNAPSHOT_VERSION, head, ledger: small }]];
  if (trust !== stored.trust) values.push(['trust', trust]);
  if (engagement?.mission !== stored.engagement?.mission) values.push(['mission', engagement?.mission]);
  return values;
}

/** The head alone, which one read gives whole even while the gate is writing. */
export async function readHead(log: LogReader): Promise<Head> {
  return (await readStored(log))?.head ?? EMPTY_HEAD;
}

async function readStored(log: LogReader): Promise<Snapshot | undefined> {
  const stored = (await log.get('snapshot')) as (Snapshot & { version: number }) | undefined;
  if (stored && stored.version !== SNAPSHOT_VERSION) {
    throw new Error(`The gate's state is in format ${stored.version}, and this program reads ${SNAPSHOT_VERSION}.`);
  }
  return stored;
}

/** Takes the same time however long the log is. Only the owner gets a consistent answer. */
export async function readSnapshot(log: LogReader): Promise<Snapshot> {
  const [stored, trust, mission, { last }] = await Promise.all([
    readStored(log),
    log.get('trust'),
    log.get('mission'),
    log.span(),
  ]);
  const { head, ledger } = stored ?? { head: EMPTY_HEAD, ledger: EMPTY_LEDGER };
  if (head.size !== last) {
    throw new Error(`The log is damaged: it ends at record ${last}, and the gate last wrote record ${head.size}.`);
  }
  const engagement = ledger.engagement && { ...ledger.engagement, mission: mission as Mission };
  return { head, ledger: { ...ledger, trust: (trust as Trust | undefined) ?? EMPTY_LEDGER.trust, engagement } };
}
