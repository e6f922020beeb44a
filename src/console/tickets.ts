import { createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';

const MAX_TICKETS = 10_000;

/** Secrets that stand for a value until they lapse. They are looked up by their hash, so timing reveals nothing. */
export class Tickets<Value> {
  readonly #lifetime: number;
  /** In the order in which they lapse. */
  readonly #held = new Map<string, { readonly value: Value; readonly until: number }>();

  constructor(lifetime: number) {
    this.#lifetime = lifetime;
  }

  issue(value: Value, ticket: string = randomBytes(32).toString('base64url')): string {
    const now = performance.now();
    for (const [key, { until }] of this.#held) {
      if (until > now && this.#held.size < MAX_TICKETS) break;
      this.#held.delete(key);
    }
    this.#held.set(hash('sha256', ticket), { value, until: now + this.#lifetime });
    return ticket;
  }

  /** The ticket is good no more. */
  spend(ticket: string): Value | undefined {
    const key = hash('sha256', ticket);
    const held = this.#held.get(key);
    this.#held.delete(key);
    return held && held.until > performance.now() ? held.value : undefined;
  }

  /** The ticket's lifetime starts again. */
  renew(ticket: string): Value | undefined {
    const value = this.spend(ticket);
    if (value !== undefined) this.issue(value, ticket);
    return value;
  }
}

const CHALLENGE_LIFETIME = 5 * 60_000;
const STAMP_BYTES = 24;

/** Anyone may ask for a challenge, so none is stored until it is answered: a flood cannot push out another's. */
export class Challenges {
  readonly #key = randomBytes(32);
  readonly #answered = new Tickets<true>(CHALLENGE_LIFETIME);

  /** Longer than a SHA-256 digest, so that signing in can never be signing a statement. */
  issue(): string {
    const stamp = randomBytes(STAMP_BYTES);
    stamp.writeDoubleBE(performance.now() + CHALLENGE_LIFETIME);
    return this.#sealed(stamp);
  }

  /** Whether it is ours, fresh and not answered before. */
  spend(challenge: string): boolean {
    const stamp = Buffer.from(challenge, 'base64url').subarray(0, STAMP_BYTES);
    const [given, expected] = [Buffer.from(challenge), Buffer.from(this.#sealed(stamp))];
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return false;
    if (stamp.readDoubleBE() <= performance.now() || this.#answered.renew(challenge)) return false;
    this.#answered.issue(true, challenge);
    return true;
  }

  #sealed(stamp: Buffer): string {
    return Buffer.concat([stamp, createHmac('sha256', this.#key).update(stamp).digest()]).toString('base64url');
  }
}
