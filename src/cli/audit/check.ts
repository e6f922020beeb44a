import { readFileSync, statSync } from 'node:fs';
import { checkCosignature, LOG_SIGNATURE, type NamedKey, writeVerifierKey } from '../../audit/checkpoint.ts';
import { checkProof, PROOF_HEADER, readProof, writeProof } from '../../audit/proof-file.ts';
import { counted } from '../../authoring/reader/quantities.ts';
import type { Store } from '../../gate/store.ts';
import { asWritten, restartsOf } from '../../service/anchors/anchor-file.ts';
import { writeDurably } from '../../service/anchors/durable-file.ts';
import { readWitnessKey } from '../../service/anchors/witness.ts';
import { AuditFailure, anchorsOf, readAnchored } from '../../service/audit/gate-log.ts';
import { gateLogOf } from '../../service/audit/open.ts';
import { type Archive, firstLineOf } from '../../service/audit/pages.ts';
import { proveRecord } from '../../service/audit/prove.ts';
import { readLeniently } from '../../service/audit/query.ts';
import { failed, type Verdict, verifyExport, verifyGate } from '../../service/audit/verify.ts';
import type { PublicKey } from '../../signing/keys.ts';
import { InputError, messageOf } from '../../world/input-error.ts';
import { EXIT, report } from '../output.ts';
import { loadPublicKey } from '../signing-key.ts';
import { type AuditOptions, refuseToOverwrite, withLog, withServer } from './gate.ts';
import { recordText, verdictText, withProgress } from './text.ts';

interface VerifyOptions extends AuditOptions {
  readonly key?: string;
  readonly anchor?: readonly string[];
  readonly witness?: string;
  readonly skipArchived?: boolean;
}

const NOT_COSIGNED = 'the witness has not cosigned the checkpoint';

export async function verify(files: readonly string[], options: VerifyOptions): Promise<void> {
  // A mistyped path is bad usage, and no finding about the log.
  for (const file of [...files, ...(options.anchor ?? [])]) statSync(file);
  const verdict: Verdict & { record?: object; text?: string } = await (files.length > 0
    ? verifyFiles(files, options)
    : verifyFolder(options)
  ).catch((error) => {
    if (error instanceof InputError || 'path' in error) throw error;
    return failed(messageOf(error));
  });
  const { text = verdictText(verdict), ...result } = verdict;
  if (!verdict.ok) process.exitCode = EXIT.refused;
  report(options, result, text);
}

function verifyFolder(options: VerifyOptions): Promise<Verdict> {
  const { anchor: anchors, archive: archives, skipArchived } = options;
  return withLog(options, (folder, log) => {
    if (options.witness) throw new InputError("--witness goes with files: a gate's witness is named in its gate.yaml");
    const gate = { ...gateLogOf(folder, log), ...(options.key && { key: loadPublicKey(options.key) }) };
    return withProgress((onProgress) => verifyGate(gate, { anchors, archives, skipArchived, onProgress }));
  });
}

async function verifyFiles(files: readonly string[], options: VerifyOptions): Promise<Verdict> {
  if (!options.key) throw new InputError("checking a file needs --key, the gate's log.pub; for a gate, give --gate");
  const key = loadPublicKey(options.key);
  const witness = options.witness === undefined ? undefined : readWitnessKey(options.witness);
  const [first] = files as [string];
  if ((await firstLineOf(first)) === PROOF_HEADER) {
    if (files.length > 1 || options.anchor)
      throw new InputError('a proof holds its own checkpoint: check it by itself');
    return verifyProof(first, key, witness);
  }

  if (!options.anchor) throw new InputError('checking an export needs --anchor: without one, any chain would pass');
  const anchors = await Promise.all(options.anchor.map((file) => readAnchored(file, key, witness)));
  if (witness && !anchors.some(({ cosigned, size }) => cosigned !== undefined && size > 0))
    throw new AuditFailure(NOT_COSIGNED);
  return withProgress((onProgress) => verifyExport([...files, ...(options.archive ?? [])], anchors, onProgress));
}

function verifyProof(file: string, key: PublicKey, witness?: NamedKey): Verdict & { record: object; text: string } {
  const proof = readProof(asWritten(readFileSync(file, 'utf8')));
  const checkpoint = proof && checkProof(proof, key);
  if (!checkpoint) throw new AuditFailure(`${file} does not prove its record under the key ${key.id}`);
  if (witness && checkCosignature(proof.note, witness) === undefined) throw new AuditFailure(NOT_COSIGNED);
  const record = readLeniently(proof.text);
  const text = `OK: this is record ${proof.seq} of the ${checkpoint.size} that ${checkpoint.origin} signed.\n${recordText(record)}`;
  const restarts = restartsOf(checkpoint.origin);
  const counts = { records: 1, skipped: 0, anchored: 1, witnessed: witness ? 1 : 0, unanchored: 0, restarts };
  return { ok: true, ...counts, problem: null, notes: [], record, text };
}

export async function prove(seq: number, options: AuditOptions): Promise<void> {
  const { out } = options;
  if (out) refuseToOverwrite(out);
  const proof = await withLog(options, async (folder, log) => {
    const gate = gateLogOf(folder, log);
    if ((await anchorsOf(gate)).latest.size < seq) await withServer(folder, async (server) => server?.checkpoint());
    return proveRecord(gate, seq, options.archive);
  });
  const file = writeProof(proof);
  if (out) await writeDurably(out, file);
  const result = { seq, record: proof.text, hashes: proof.hashes, checkpoint: proof.note, file: out ?? null };
  report(options, result, out ? `Wrote the proof of record ${seq} to ${out}.` : file.trimEnd());
}

export async function replay(options: AuditOptions): Promise<void> {
  const { replayLog } = await import('../../service/audit/replay.ts');
  const result = await withLog(options, (folder, log) =>
    withProgress((onProgress) => replayLog(log, folder.sealKey(), { archives: options.archive, onProgress })),
  );
  const { difference, records } = result;
  if (difference) process.exitCode = EXIT.refused;
  const agreed = `OK: ${counted(records, 'record')} decided again, all with the same result.`;
  report(options, result, difference ? `FAILED at record ${difference.seq}: ${difference.message}.` : agreed);
}

export async function archive(options: AuditOptions & { readonly to?: number }): Promise<void> {
  const { archiveRecords } = await import('../../service/audit/archive.ts');
  const moved = await withLog(options, async (folder, log) => {
    const robot = encodeURIComponent(folder.config.robot);
    const fileFor = (first: number, last: number): string => options.out ?? `${robot}-${first}-${last}.jsonl`;
    const gate = gateLogOf(folder, log);
    const moveFrom = (store: Pick<Store, 'drop'>): Promise<Archive | undefined> =>
      withProgress((onProgress) => archiveRecords(gate, store, { fileFor, to: options.to, onProgress }));
    return withServer(folder, async (server) => {
      if (server) return moveFrom(server);
      const store = await folder.openStore();
      return moveFrom(store).finally(() => store.close());
    });
  });
  if (!moved) return report(options, { records: 0 }, 'No anchored record is left to archive.');
  const text = `Moved records ${moved.first} to ${moved.last} to ${moved.file}. Keep it: verify and replay need it.`;
  report(options, { records: moved.last - moved.first + 1, ...moved }, text);
}

export function showKey(options: AuditOptions): Promise<void> {
  return withLog(options, async (folder, log) => {
    const gate = gateLogOf(folder, log);
    const { origin } = (await anchorsOf(gate)).latest;
    const key = writeVerifierKey({ name: origin, key: gate.key }, LOG_SIGNATURE);
    report(options, { origin, key, anchor: gate.anchor }, `origin  ${origin}\nkey     ${key}\nanchor  ${gate.anchor}`);
  });
}
