import { hash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Decision } from '../../gate/decision.ts';
import { Fault } from './exchange.ts';

/** Keys that are remembered: of requests that started something, and apart from those, of denials. */
export const REMEMBERED_KEYS = 10_000;
const REMEMBERED_DENIALS = 1000;
/** Of each, for a robot of a fleet: a process holds a thousand robots' keys, and a takeover must read them all back. */
export const FLEET_KEYS = 64;
/** Plans have long answers, so fewer of those are kept. Their keys are kept like any other. */
const REMEMBERED_PLANS = 16;
const MAX_KEY_LENGTH = 255;
/** Characters of each half of a label: 132 bits. */
const HALF = 22;

interface Attempt<Answer> {
  readonly label: string;
  readonly answer: Promise<Answer> | Answer;
}

const REUSED = new Fault('key_reused', 'That Idempotency-Key was used for another request.');
const RUNNING = new Fault('conflict', 'The plan with that Idempotency-Key is still running. Ask again for its answer.');
const RAN = new Fault(
  'conflict',
  'The plan with that Idempotency-Key has started before. Read /v1/mission to see how far it got.',
);
/** Nothing was decided, so a retry may do better. */
const PASSING = new Set<Decision['reason']>(['overloaded', 'storage_failed', 'internal_error']);

/** A map that forgets its oldest entry. */
class Recent<Value> extends Map<string, Value> {
  readonly #order: string[] = [];
  #next = 0;

  keep(key: string, value: Value, most: number): void {
    if (!this.has(key)) {
      this.delete(this.#order[this.#next] ?? '');
      this.#order[this.#next] = key;
      this.#next = (this.#next + 1) % most;
    }
    this.set(key, value);
  }
}

/**
 * Idempotency keys. A request's label is a keyed hash of its key and one of its body. The label goes into the
 * decision's record, in the commit that allows the action, so a restart finds it again.
 */
export class Retries {
  readonly #secret: string;
  readonly #most: number;
  readonly #deciding = new Map<string, Attempt<Decision>>();
  readonly #started = new Recent<Attempt<Decision>>();
  readonly #denied = new Recent<Attempt<Decision>>();
  readonly #plans = new Recent<Attempt<unknown>>();

  /** `secret` keeps a reader of the log from testing guesses at a body. */
  constructor(secret: string, most = REMEMBERED_KEYS) {
    this.#most = most;
    this.#secret = secret;
  }

  /** Nothing for a request without a key. */
  labelOf({ headers }: IncomingMessage, route: string, body: string): string | undefined {
    const key = headers['idempotency-key'] as string | undefined;
    if (key === undefined) return undefined;
    if (key === '' || key.length > MAX_KEY_LENGTH) {
      throw new Fault('bad_request', `An Idempotency-Key has 1 to ${MAX_KEY_LENGTH} characters.`);
    }
    const half = (text: string): string => hash('sha256', this.#secret + text, 'base64url').slice(0, HALF);
    const name = half(key);
    return name + half(name + route + body);
  }

  /** The first decision under this label's key, even one that is still being made. */
  action(label: string, decide: () => Promise<Decision>): Promise<Decision> {
    const name = label.slice(0, HALF);
    const earlier = this.#earlier(label);
    if (earlier) return Promise.resolve(earlier.answer);
    if (this.#plans.has(name)) throw REUSED;
    const answer = decide().then((decision) => {
      this.#deciding.delete(name);
      this.remember(label, decision);
      return decision;
    });
    this.#deciding.set(name, { label, answer });
    return answer;
  }

  /** The answer of the first run of this plan. `run` must `remember` the plan's first decision. */
  plan<Answer>(label: string, run: () => Promise<Answer>): Promise<Answer> {
    const name = label.slice(0, HALF);
    const earlier = this.#plans.get(name);
    if (earlier && earlier.label !== label) throw REUSED;
    // Retries that all waited for a long plan would pile up.
    if (earlier) return earlier.answer ? Promise.resolve(earlier.answer as Answer) : Promise.reject(RUNNING);
    if (this.#earlier(label) && this.#started.has(name)) throw RAN;
    const answer = run();
    this.#plans.keep(name, { label, answer: undefined }, REMEMBERED_PLANS);
    answer.then(
      (ended) => this.#plans.keep(name, { label, answer: ended }, REMEMBERED_PLANS),
      () => this.#plans.delete(name),
    );
    return answer;
  }

  /** For a key that the log holds. Its record is opened only if the key comes again. */
  recall(label: string, read: () => Decision): void {
    const attempt = {
      label,
      get answer(): Decision {
        return read();
      },
    };
    this.#started.keep(label.slice(0, HALF), attempt, this.#most);
  }

  /** A flood of denials cannot push out the key of an action that ran. */
  remember(label: string, answer: Decision): void {
    const name = label.slice(0, HALF);
    if (answer.decision !== 'deny') this.#started.keep(name, { label, answer }, this.#most);
    else if (!PASSING.has(answer.reason))
      this.#denied.keep(name, { label, answer }, Math.min(this.#most, REMEMBERED_DENIALS));
  }

  #earlier(label: string): Attempt<Decision> | undefined {
    const name = label.slice(0, HALF);
    const earlier = this.#deciding.get(name) ?? this.#started.get(name) ?? this.#denied.get(name);
    if (earlier && earlier.label !== label) throw REUSED;
    return earlier;
  }
}
