import type { Head } from '../audit/chain.ts';

/** Keeps checkpoints of the log out of the gate's reach. Each method gets a head that is already durable. */
export interface Anchor {
  /** Says how the anchor contradicts this log, if it does. Asked whenever the log is loaded. Rejects if out of reach. */
  contradicts(head: Head): Promise<string | undefined>;
  /** Anchors the head, or says how the anchor contradicts it. Rejects if it cannot be reached. */
  send(head: Head): Promise<string | undefined>;
  /** An operator has accepted the contradiction: go on from this head, and keep refusing the abandoned history. */
  restart(head: Head): Promise<void>;
}
