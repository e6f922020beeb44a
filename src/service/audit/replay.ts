import { type LogRecord, readRecord } from '../../audit/chain.ts';
import { EMPTY_LEDGER } from '../../gate/ledger.ts';
import { type Difference, replay } from '../../gate/replay.ts';
import { largeValues, type Snapshot, snapshotValue } from '../../gate/snapshot.ts';
import type { LogReader } from '../../gate/store.ts';
import { canonical } from '../../signing/envelope.ts';
import { InputError, messageOf } from '../../world/input-error.ts';
import { openSafety } from '../safety.ts';
import { describeMissing, findArchives, pagesOfLog } from './pages.ts';
import type { Progress } from './verify.ts';

export interface ReplayResult {
  readonly ok: boolean;
  /** How many records were decided again and agreed. */
  readonly records: number;
  readonly difference: Difference | null;
}

/** Decides the whole log again, and compares each record and the state that the gate would start from. */
export async function replayLog(
  log: LogReader,
  sealKey: Buffer,
  options: { readonly archives?: readonly string[]; readonly onProgress?: Progress } = {},
): Promise<ReplayResult> {
  const { found, missing } = await findArchives(log, options.archives);
  if (missing[0]) throw new InputError(describeMissing(missing[0]));
  const stored = await storedState(log);
  const snapshot = stored.snapshot as Snapshot | undefined;
  const size = snapshot?.head?.size ?? 0;
  const last = snapshot?.open ? Math.max(size, (await log.span()).last) : size;

  let unreadable: string | undefined;
  async function* readAll(): AsyncIterable<LogRecord> {
    for await (const page of pagesOfLog(log, found, 1, last)) {
      let record: LogRecord | undefined;
      for (const text of page) {
        try {
          record = readRecord(text, sealKey);
        } catch (error) {
          unreadable = messageOf(error);
          return;
        }
        yield record;
      }
      if (record) options.onProgress?.(record.seq, last);
    }
  }

  const { records, difference, ledger } = await replay(readAll(), (site) => openSafety(site), size);
  const differs = (message: string, seq = records + 1): ReplayResult => ({
    ok: false,
    records,
    difference: { seq, message },
  });
  if (unreadable) return differs(unreadable);
  if (difference) return differs(difference.message, difference.seq);
  if (!snapshot?.head || records === 0 || records < last) return differs('it is missing');
  const values = [snapshotValue({ ...snapshot, ledger }), ...largeValues(ledger, EMPTY_LEDGER)];
  const changed = values.find(([key, value]) => !isSame(value, stored[key]));
  if (changed) return differs(`the gate's stored ${changed[0]} is not what the records add up to`, size);
  return { ok: true, records, difference: null };
}

const isSame = (a: unknown, b: unknown): boolean => canonical(a ?? null) === canonical(b ?? null);

/** A running gate may write between two reads. The large values seldom change, so they are read until they hold still. */
async function storedState(log: LogReader): Promise<Record<string, unknown>> {
  const readLarge = async (): Promise<object> => ({ trust: await log.get('trust'), mission: await log.get('mission') });
  for (;;) {
    const [large, snapshot] = [await readLarge(), await log.get('snapshot')];
    if (isSame(large, await readLarge())) return { ...large, snapshot };
  }
}
