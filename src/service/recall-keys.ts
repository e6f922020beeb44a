import { readRecord } from '../audit/chain.ts';
import { REMEMBERED_KEYS, Retries } from '../frontends/http/retries.ts';
import type { Decision } from '../gate/decision.ts';
import { EMPTY_LEDGER } from '../gate/ledger.ts';
import type { DecisionEntry } from '../gate/records.ts';
import { decisionOf } from '../gate/reply.ts';
import { startedByKey } from '../store/keyed.ts';
import type { PostgresStore } from '../store/postgres.ts';
import { pagesOfStore } from './audit/pages.ts';
import type { Host } from './host.ts';

/** Records that are searched: an action makes two, and there are others between. The least is a minute of denials. */
const searched = (keys: number): number => Math.max(3 * keys, 2000);

const LABEL = /"key":"([\w-]{44})"/;

function decisionIn(text: string, sealKey: Buffer): Decision {
  const record = readRecord(text, sealKey);
  return decisionOf(record as unknown as DecisionEntry, record.seq, EMPTY_LEDGER);
}

/** Finds the latest idempotency keys that started something in the log. A denial did nothing, and can be decided again. */
export async function retriesOf({ folder, store }: Host, secret: string, keys = REMEMBERED_KEYS): Promise<Retries> {
  const { first, last } = await store.span();
  const from = Math.max(first, last - searched(keys) + 1);
  const indexed = (store as Partial<PostgresStore>).keyed?.(from, keys);
  const texts: string[] = [];
  for await (const page of indexed ? [indexed] : pagesOfStore(store, from, last))
    texts.push(...page.filter(startedByKey));
  const [retries, sealKey] = [new Retries(secret, keys), folder.sealKey()];
  for (const text of texts.slice(-keys)) {
    const label = LABEL.exec(text)?.[1];
    if (label) retries.recall(label, () => decisionIn(text, sealKey));
  }
  return retries;
}
