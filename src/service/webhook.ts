import { setTimeout as sleep } from 'node:timers/promises';
import type { GateRecord } from '../gate/records.ts';
import { refusePlainHttp } from '../protocols/loopback.ts';
import { InputError } from '../world/input-error.ts';

export interface WebhookOptions {
  readonly url: string;
  /** Sent as a bearer token. */
  readonly token?: string;
  /** Milliseconds: for each request, before each retry, and for what is left on closing. */
  readonly timeout?: number;
  readonly retries?: readonly number[];
  readonly grace?: number;
  /** Told of each notice that is given up on. */
  readonly warn?: (message: string) => void;
}

export interface Webhook {
  /** For the gate to call with each record. */
  listener(record: GateRecord): void;
  /** Call it after the gate has closed. It waits a moment for notices that are still on their way. */
  close(): Promise<void>;
}

/** Only a record's public fields: the receiver may be a chat service. */
interface Notice {
  readonly event: 'alert' | 'halt' | 'stopped';
  readonly cause: string;
  readonly subject?: string;
  readonly message: string;
}

const MAX_WAITING = 256;

function noticeOf(record: GateRecord): Notice | undefined {
  if (record.kind === 'alert')
    return { event: 'alert', cause: record.alert, subject: record.subject, message: record.message };
  if (record.kind === 'halt')
    return { event: 'halt', cause: 'halt', message: 'The robot is halted until a signed resume.' };
  if (record.kind !== 'outcome' || record.outcome !== 'halted' || ['shutdown', 'robot'].includes(record.cause))
    return undefined;
  const { action, cause } = record;
  return { event: 'stopped', cause, subject: action, message: `The gate stopped ${action}: ${cause}.` };
}

function checkWebhookUrl(url: string): void {
  const parsed = URL.parse(url);
  // The URL may be a secret, so it is never repeated.
  if (!/^https?:$/.test(parsed?.protocol ?? '')) throw new InputError('a webhook needs an http:// or https:// URL');
  if (parsed?.username || parsed?.password) throw new InputError('a webhook URL cannot hold a password; use a token');
}

/** Posts the gate's alerts, halts and stops to a URL, in order. The gate only ever adds to a bounded queue. */
export function startWebhook(robot: string, options: WebhookOptions): Webhook {
  const { url, token, timeout = 5000, retries = [1000, 5000, 30_000], grace = 2000, warn } = options;
  checkWebhookUrl(url);
  if (token) refusePlainHttp(url, 'a webhook with a token');
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const waiting: { readonly record: number }[] = [];
  const closing = new AbortController();
  const closed = new AbortController();
  let missed = 0;
  let sending: Promise<void> | undefined;

  /** Why it was not delivered, and whether another try could help. */
  async function post(body: string): Promise<{ problem: string; retry: boolean } | undefined> {
    const attempt = new AbortController();
    const signal = AbortSignal.any([attempt.signal, closed.signal, AbortSignal.timeout(timeout)]);
    try {
      const { ok, status } = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' });
      return ok
        ? undefined
        : { problem: `it answered ${status}`, retry: status >= 500 || status === 408 || status === 429 };
    } catch {
      return { problem: 'it did not answer', retry: true };
    } finally {
      // The reply's body is never read.
      attempt.abort();
    }
  }

  async function deliver(notice: { readonly record: number }): Promise<void> {
    const told = missed;
    const body = JSON.stringify({ ...notice, missed: told });
    let failure = await post(body);
    for (const delay of retries) {
      if (!failure?.retry || closing.signal.aborted) break;
      await sleep(delay, undefined, { signal: closing.signal }).catch(() => {});
      failure = await post(body);
    }
    missed += failure ? 1 : -told;
    if (failure) warn?.(`The webhook did not take the notice of record ${notice.record}: ${failure.problem}.`);
  }

  async function drain(): Promise<void> {
    // Not a moment of the gate's own turn is spent on the network.
    await sleep(0);
    for (let next = waiting.shift(); next && !closed.signal.aborted; next = waiting.shift()) await deliver(next);
    sending = undefined;
  }

  function listener(record: GateRecord): void {
    const notice = noticeOf(record);
    if (!notice) return;
    const time = new Date(record.time).toISOString();
    const body = { version: 1, robot, record: record.seq, time, ...notice, text: `${robot}: ${notice.message}` };
    // The newest notice says most about the robot as it is now.
    if (waiting.push(body) > MAX_WAITING) missed += waiting.splice(0, 1).length;
    sending ??= drain();
  }

  return {
    listener,
    async close() {
      closing.abort();
      const timer = setTimeout(() => closed.abort(), grace);
      await sending;
      clearTimeout(timer);
    },
  };
}
