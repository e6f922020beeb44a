import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type Checkpoint, checkCheckpoint, signCheckpoint } from '../../audit/checkpoint.ts';
import { beginsWith, headAt, MissingRecords, type TreeSource } from '../../audit/stored-tree.ts';
import { EMPTY_HEAD, type Head, rootOf } from '../../audit/tree.ts';
import type { Anchor } from '../../gate/anchor.ts';
import { Turns } from '../../gate/turns.ts';
import type { SigningKey } from '../../signing/keys.ts';
import { InputError } from '../../world/input-error.ts';
import { abandonedPath, originAfter, readNote, restartsOf, rolledBack, witnessedPath } from './anchor-file.ts';
import { writeDurably } from './durable-file.ts';
import { Witness, type WitnessSettings } from './witness.ts';

export interface AnchorOptions {
  /** The path of the anchor file, outside the gate folder. */
  readonly target: string;
  /** The name of the log, unique to this gate, without spaces or `+`. */
  readonly origin: string;
  readonly key: SigningKey;
  readonly log: TreeSource;
  readonly witness?: WitnessSettings;
}

const MAX_WAITING = 16;

/** Anchors a new gate's empty log, so that a missing anchor can count against the log from then on. */
export async function createAnchor({
  target,
  origin,
  key,
}: Pick<AnchorOptions, 'target' | 'origin' | 'key'>): Promise<void> {
  if (existsSync(target))
    throw new InputError({ file: target, message: "it exists, and may be another gate's anchor" });
  await writeCheckpoint(target, checkpointOf(origin, EMPTY_HEAD), key);
}

/** The file always holds the latest checkpoint. A witness, if there is one, is asked as well. */
export function openAnchor(options: AnchorOptions): Anchor {
  const anchor = new LogAnchor(options);
  const turns = new Turns(MAX_WAITING);
  const inTurn = <T>(work: () => Promise<T>): Promise<T> =>
    turns.take(work) ?? Promise.reject(new Error('too many checkpoints are waiting'));
  return {
    contradicts: (head) => inTurn(() => anchor.contradicts(head)),
    send: (head) => inTurn(() => anchor.send(head)),
    restart: (head) => inTurn(() => anchor.restart(head)),
  };
}

const checkpointOf = (origin: string, { size, frontier }: Head): Checkpoint => ({
  origin,
  size,
  root: rootOf(frontier),
});

async function writeCheckpoint(target: string, checkpoint: Checkpoint, key: SigningKey): Promise<string> {
  const note = signCheckpoint(checkpoint, key);
  await mkdir(dirname(target), { recursive: true });
  await writeDurably(target, note);
  return note;
}

class LogAnchor implements Anchor {
  readonly #options: AnchorOptions;
  readonly #witness: Witness | undefined;
  /** The file as it was last seen. If it vanishes under a running gate, that gate still knows what it said. */
  #note: string | undefined;
  #held: Checkpoint | undefined;
  /** The file is what this owner of the log last wrote, so its next head follows from it, and no record need be read. */
  #isOwn = false;
  #isLatestOrigin = false;

  constructor(options: AnchorOptions) {
    this.#options = options;
    this.#witness = options.witness && new Witness(options.witness, options.key, options.log);
  }

  async contradicts(head: Head): Promise<string | undefined> {
    this.#isOwn = false;
    return (await this.#askFile(head)) ?? (await this.#askWitness(head));
  }

  async send(head: Head): Promise<string | undefined> {
    const contradiction = await this.#askFile(head);
    if (contradiction) return contradiction;
    await this.#write(this.#restarts, head);
    return this.#tellWitness(head);
  }

  /** The head ends in records that no backup holds, so the new checkpoint contradicts every backup of either history. */
  async restart(head: Head): Promise<void> {
    if (!(await this.contradicts(head))) return;
    const { target } = this.#options;
    let next = this.#restarts + 1;
    while (existsSync(abandonedPath(target, next)) || (await this.#isWitnessed(next).catch(() => false))) next++;
    if (this.#note !== undefined) await writeDurably(abandonedPath(target, next), this.#note);
    await this.#write(next, head);
    // The witness must first be told of the new origin. Until then each `send` rejects, and says so.
    await this.#tellWitness(head).catch(() => undefined);
  }

  get #restarts(): number {
    return restartsOf(this.#held?.origin ?? '');
  }

  get #origin(): string {
    return originAfter(this.#options.origin, this.#restarts);
  }

  async #write(restarts: number, head: Head): Promise<void> {
    const { target, origin, key } = this.#options;
    const checkpoint = checkpointOf(originAfter(origin, restarts), head);
    this.#note = await writeCheckpoint(target, checkpoint, key);
    this.#held = checkpoint;
    this.#isOwn = true;
  }

  #see(note: string | undefined): void {
    if (note === undefined || note === this.#note) return;
    this.#note = note;
    this.#isOwn = false;
    this.#held = checkCheckpoint(note, this.#options.key.public);
  }

  async #askFile(head: Head): Promise<string | undefined> {
    const { target, log } = this.#options;
    this.#see(await readNote(target));
    const held = this.#held;
    if (this.#note === undefined) return `the anchor ${target} is missing, so a rollback cannot be ruled out`;
    if (held?.origin !== this.#origin) return `the anchor ${target} is damaged, or is another gate's`;
    if (this.#isOwn && head.size > held.size) return undefined;
    const agrees = await beginsWith(log, head, held).catch((error) => {
      if (error instanceof MissingRecords) return false;
      throw error;
    });
    return agrees ? undefined : rolledBack(held.size, 'its anchor');
  }

  /** Offers the witness no more than it has seen, so that asking anchors nothing. */
  async #askWitness(head: Head): Promise<string | undefined> {
    if (!this.#witness) return undefined;
    const abandoned = await this.#askIfAbandoned();
    if (abandoned) return abandoned;
    const seen = await this.#witness.sizeOf(this.#origin);
    const offered = seen < head.size ? await headAt(this.#options.log, seen) : head;
    const result = await this.#witness.submit(this.#origin, offered);
    return 'contradiction' in result ? result.contradiction : undefined;
  }

  async #tellWitness(head: Head): Promise<string | undefined> {
    if (!this.#witness) return undefined;
    const abandoned = await this.#askIfAbandoned();
    if (abandoned) return abandoned;
    const result = await this.#witness.submit(this.#origin, head);
    if ('contradiction' in result) return result.contradiction;
    await writeDurably(witnessedPath(this.#options.target), result.cosigned);
    return undefined;
  }

  /** The anchor file may have been restored along with the log. Then only the witness knows of the restart. */
  async #askIfAbandoned(): Promise<string | undefined> {
    this.#isLatestOrigin ||= !(await this.#isWitnessed(this.#restarts + 1));
    return this.#isLatestOrigin ? undefined : 'the witness has seen this history abandoned for another';
  }

  async #isWitnessed(restarts: number): Promise<boolean> {
    return ((await this.#witness?.sizeOf(originAfter(this.#options.origin, restarts))) ?? 0) > 0;
  }
}
