import { LOWEST_STORED_LEVEL, nodeKey } from '../../audit/chain.ts';
import { checkProof, type RecordProof } from '../../audit/proof-file.ts';
import { proveInclusion } from '../../audit/stored-tree.ts';
import { leafHash } from '../../audit/tree.ts';
import { seqOf } from '../../audit/verifier.ts';
import type { LogReader } from '../../gate/store.ts';
import { InputError } from '../../world/input-error.ts';
import { AuditFailure, anchorsOf, type GateLog } from './gate-log.ts';
import { describeMissing, findArchives, pagesOfLog } from './pages.ts';

/** Proves that a record is under the witness's checkpoint if that covers it, else under the latest anchor. */
export async function proveRecord(gate: GateLog, seq: number, archives?: readonly string[]): Promise<RecordProof> {
  const { log, key } = gate;
  const { latest, witnessed } = await anchorsOf(gate);
  const { last } = await log.span();
  if (seq < 1 || seq > last) throw new InputError(`there is no record ${seq}: the log has ${last}`);
  const { size, note } = witnessed && witnessed.size >= seq ? witnessed : latest;
  if (seq > size) throw new AuditFailure(`record ${seq} is not anchored yet: the latest anchor covers ${size} records`);

  const texts = await neighboursOf(log, seq, archives);
  const leaves = new Map([...texts].map(([at, text]) => [nodeKey(0, at - 1), leafHash(text)]));
  const source = {
    get: async (name: string) => leaves.get(name) ?? log.get(name),
    read: (first: number, limit: number) => log.read(first, limit),
    span: () => log.span(),
  };
  const proof = { seq, text: texts.get(seq) ?? '', hashes: await proveInclusion(source, seq - 1, size), note };
  if (!checkProof(proof, key))
    throw new AuditFailure('the log does not match its anchor: run `authguard audit verify`');
  return proof;
}

/** The records in the smallest stored subtree around one. The store cannot hash them again if they are archived. */
async function neighboursOf(log: LogReader, seq: number, moved?: readonly string[]): Promise<Map<number, string>> {
  const width = 2 ** LOWEST_STORED_LEVEL;
  const span = await log.span();
  const start = seq - ((seq - 1) % width);
  const [first, last] = seq >= span.first ? [seq, seq] : [start, start + width - 1];
  const { found, missing } = await findArchives(log, moved);
  const needed = missing.find((archive) => archive.first <= last && archive.last >= first);
  if (needed) throw new InputError(describeMissing(needed));

  const texts = new Map<number, string>();
  for await (const page of pagesOfLog(log, found, first, last)) {
    for (const text of page) {
      const at = seqOf(text) ?? 0;
      if (at > last) return texts;
      if (at >= first) texts.set(at, text);
    }
  }
  return texts;
}
