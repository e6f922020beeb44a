import { readRecord } from '../../src/audit/chain.ts';
import { EMPTY_HEAD } from '../../src/audit/tree.ts';
import { Verifier } from '../../src/audit/verifier.ts';
import { gateLogOf } from '../../src/service/audit/open.ts';
import { replayLog } from '../../src/service/audit/replay.ts';
import { verifyGate } from '../../src/service/audit/verify.ts';

const repeated = (items) => items.filter((item, index) => items.indexOf(item) !== index);

/** Compares what a crew noted with the log that is left. Returns each broken promise. */
export function brokenPromises(notes, records) {
  const broken = notes.flatMap(({ fault }) => fault ?? []);
  const outcomes = new Map(records.filter(({ kind }) => kind === 'outcome').map(({ id, outcome }) => [id, outcome]));
  const lastSent = new Map();
  for (const { record, fields, succeeded, sent, job } of notes) {
    if (record && !Object.entries(fields).every(([key, value]) => records[record - 1]?.[key] === value)) {
      broken.push(`record ${record} was acknowledged as ${JSON.stringify(fields)}, and is lost`);
    }
    if (succeeded && outcomes.get(succeeded) !== 'succeeded') broken.push(`the outcome of ${succeeded} is lost`);
    if (!sent) continue;
    const { decision, secret } = records[sent - 1] ?? {};
    if (decision !== 'allow' || secret.args.job !== job) broken.push(`${job} was sent with no record`);
    // Only a step that is known to have been stopped may be tried again.
    const before = lastSent.get(job);
    if (before === sent || (before && !['cancelled', 'halted'].includes(outcomes.get(before)))) {
      broken.push(`${job} was sent twice`);
    }
    lastSent.set(job, sent);
  }
  for (const accepted of [notes.map(({ fields }) => fields), records]) {
    const tokens = accepted.filter((one) => one?.kind === 'mission').map((one) => `${one.mission} v${one.version}`);
    broken.push(...repeated(tokens).map((token) => `the token ${token} was accepted twice`));
  }
  const ended = new Set();
  for (const { kind, mission, decision } of records) {
    if (kind === 'end') ended.add(mission);
    if (ended.has(mission) && (kind === 'mission' || decision === 'allow')) broken.push(`${mission} came back`);
  }
  return broken;
}

/** The same, and the log must hold together and replay. */
export async function inquest(notes, log, sealKey) {
  const texts = await log.read(1, 10 ** 7);
  const verifier = new Verifier(EMPTY_HEAD, []);
  for (const text of texts) verifier.add(text);
  const fault = verifier.finish();
  const { difference } = await replayLog(log, sealKey);
  const records = texts.map((text) => readRecord(text, sealKey));
  return { records, broken: [...brokenPromises(notes, records), ...[fault, difference].filter(Boolean)] };
}

/** The same for a gate folder, whose log must also agree with its anchor. */
export async function inquestOnFolder(notes, folder) {
  const log = await folder.openReader();
  try {
    const { records, broken } = await inquest(notes, log, folder.sealKey());
    const { problem } = await verifyGate(gateLogOf(folder, log));
    return { records, broken: problem ? [...broken, problem] : broken };
  } finally {
    await log.close();
  }
}
