import {
  COSIGNATURE,
  checkCosignature,
  LOG_SIGNATURE,
  MAX_NOTE_LENGTH,
  type NamedKey,
  readVerifierKey,
  signCheckpoint,
  writeVerifierKey,
} from '../../audit/checkpoint.ts';
import { proveConsistency, type TreeSource } from '../../audit/stored-tree.ts';
import { EMPTY_HEAD, type Hash, type Head, rootOf } from '../../audit/tree.ts';
import { refusePlainHttp } from '../../protocols/loopback.ts';
import { KeyError, type SigningKey } from '../../signing/keys.ts';
import { InputError } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import { rolledBack } from './anchor-file.ts';

export interface WitnessSettings {
  /** The witness's submission prefix: `add-checkpoint` is added to it. */
  readonly url: string;
  /** Its verifier key, NAME+ID+KEY. */
  readonly key: string;
}

type Answer =
  | { readonly kind: 'cosigned'; readonly note: string }
  | { readonly kind: 'holds'; readonly size: number }
  | { readonly kind: 'inconsistent' };

export type Submitted = { readonly cosigned: string } | { readonly contradiction: string };

/** Milliseconds for each request. */
const TIMEOUT = 3000;
/** One try to learn the witness's size, one to use it, and one in case that changed meanwhile. */
const TRIES = 3;

class UnknownLog extends Error {}

export function readWitnessKey(key: string): NamedKey {
  try {
    return readVerifierKey(key, COSIGNATURE);
  } catch (error) {
    throw error instanceof KeyError ? new InputError(`the witness's key cannot be used: ${error.message}`) : error;
  }
}

/** A client of c2sp.org/tlog-witness. Each method rejects if the witness cannot be reached or believed. */
export class Witness {
  readonly #url: string;
  readonly #witness: NamedKey;
  readonly #key: SigningKey;
  readonly #log: TreeSource;
  readonly #sizes = new Map<string, number>();

  constructor({ url, key: witnessKey }: WitnessSettings, key: SigningKey, log: TreeSource) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new InputError(`the witness's address must be an http or https URL, not ${quote(url)}`);
    }
    // The protocol signs a witness's agreement, but not its objections.
    refusePlainHttp(url, 'a witness');
    this.#url = `${url.replace(/\/+$/, '')}/add-checkpoint`;
    this.#witness = readWitnessKey(witnessKey);
    this.#key = key;
    this.#log = log;
  }

  /** How many records the witness has seen under the origin. Offering the empty tree asks that, and changes nothing. */
  async sizeOf(origin: string): Promise<number> {
    try {
      const answer = await this.#post(origin, 0, [], EMPTY_HEAD);
      return answer.kind === 'holds' ? answer.size : 0;
    } catch (error) {
      if (error instanceof UnknownLog) return 0;
      throw error;
    }
  }

  async submit(origin: string, head: Head): Promise<Submitted> {
    // A remembered size is only a guess, so it never contradicts by itself.
    let old = Math.min(this.#sizes.get(origin) ?? 0, head.size);
    for (let tries = 0; tries < TRIES; tries++) {
      const answer = await this.#post(origin, old, await proveConsistency(this.#log, old, head.size), head);
      if (answer.kind === 'cosigned') {
        this.#sizes.set(origin, head.size);
        return { cosigned: answer.note };
      }
      const seen = answer.kind === 'holds' ? answer.size : old;
      // A conflict over the very size that was offered means that the roots differ.
      if (seen === old || seen > head.size) return { contradiction: rolledBack(seen, 'the witness') };
      old = seen;
    }
    throw new Error('the witness keeps naming another size: is a second gate using this key?');
  }

  async #post(origin: string, old: number, proof: readonly Hash[], head: Head): Promise<Answer> {
    const note = signCheckpoint({ origin, size: head.size, root: rootOf(head.frontier) }, this.#key);
    const { status, text } = await this.#exchange([`old ${old}`, ...proof, '', note].join('\n'));
    if (status === 200 && checkCosignature(note + text, this.#witness) !== undefined) {
      return { kind: 'cosigned', note: note + text };
    }
    if (status === 200) throw new Error(`the witness's answer is not signed by its key, ${this.#witness.name}`);
    if (status === 409 && /^\d{1,15}\n?$/.test(text)) return { kind: 'holds', size: Number(text) };
    if (status === 422) return { kind: 'inconsistent' };
    if (status === 403 || status === 404) {
      const key = writeVerifierKey({ name: origin, key: this.#key.public }, LOG_SIGNATURE);
      throw new UnknownLog(`the witness does not know this log: give it the origin ${origin} and the key ${key}`);
    }
    throw new Error(`the witness answered ${status}: ${quote(text)}`);
  }

  async #exchange(body: string): Promise<{ status: number; text: string }> {
    try {
      const signal = AbortSignal.timeout(TIMEOUT);
      const response = await fetch(this.#url, { method: 'POST', body, signal, redirect: 'error' });
      let received = Buffer.alloc(0);
      for await (const chunk of response.body ?? []) {
        received = Buffer.concat([received, chunk]);
        if (received.length > MAX_NOTE_LENGTH) throw new Error('its answer is too long');
      }
      return { status: response.status, text: received.toString() };
    } catch (error) {
      const { message } = ((error as Error).cause ?? error) as Error;
      throw new Error(`the witness at ${new URL(this.#url).host} cannot be reached: ${message}`);
    }
  }
}
