import type { LogReader } from '../../gate/store.ts';
import { openAnchor } from '../anchors/anchor.ts';
import { readWitnessKey } from '../anchors/witness.ts';
import type { GateFiles } from '../gate-files.ts';
import type { GateLog } from './gate-log.ts';

/** What auditing needs of a gate folder. `log` is its reader, or the store of the gate that this process serves. */
export function gateLogOf(folder: GateFiles, log: LogReader): GateLog {
  const {
    id: origin,
    anchor: { file, witness },
  } = folder.config;
  const target = folder.locate(file);
  const gate = { log, key: folder.logPublicKey(), anchor: target };
  if (!witness) return gate;
  return {
    ...gate,
    witness: readWitnessKey(witness.key),
    askWitness: async (head) => openAnchor({ target, origin, key: folder.logKey(), log, witness }).contradicts(head),
  };
}
