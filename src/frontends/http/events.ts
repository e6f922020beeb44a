import type { ServerResponse } from 'node:http';
import { feedback } from '../../gate/decision.ts';
import { EMPTY_LEDGER } from '../../gate/ledger.ts';
import type { GateRecord } from '../../gate/records.ts';
import { decisionOf } from '../../gate/reply.ts';
import type { Desk } from '../desk.ts';

const MAX_STREAMS = 32;
/** A reader that falls this far behind is cut off, so that it never slows the gate. */
const MAX_UNREAD_BYTES = 256 * 1024;
const HEARTBEAT = 15_000;

/** What a planner may know of a record. Each field is named, so that a new one in a record stays private. */
function eventOf(desk: Desk, record: GateRecord): [name: string, data: object] | undefined {
  switch (record.kind) {
    case 'decision': {
      const told = feedback(decisionOf(record, record.seq, EMPTY_LEDGER), desk.level);
      return ['decision', { action: record.action, request: record.request, ...told }];
    }
    case 'outcome': {
      const { id, outcome, cause, secret, action } = record;
      return ['outcome', { action, ...desk.reportOf(id, { outcome, cause, message: secret?.message }) }];
    }
    case 'mission':
      return ['mission', { id: record.mission, version: record.version, status: 'active' }];
    case 'end':
      return ['mission', { id: record.mission, status: record.status }];
    case 'stop':
    case 'halt':
    case 'resumption':
      return [record.kind, {}];
    default:
      return undefined;
  }
}

/** Server-sent events for a planner. It listens to the gate only while someone reads. */
export class EventStream {
  readonly #desk: Desk;
  readonly #readers = new Set<ServerResponse>();
  #quit: (() => void) | undefined;

  constructor(desk: Desk) {
    this.#desk = desk;
  }

  add(response: ServerResponse): void {
    if (this.#readers.size >= MAX_STREAMS) this.#drop(this.#readers.values().next().value as ServerResponse);
    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' }).write(': open\n\n');
    this.#readers.add(response.on('close', () => this.#drop(response)));
    if (this.#quit) return;
    const timer = setInterval(() => this.#write(': alive\n\n'), HEARTBEAT).unref();
    const unsubscribe = this.#desk.gate.subscribe((record) => {
      const [name, data] = eventOf(this.#desk, record) ?? [];
      if (name) this.#write(`event: ${name}\ndata: ${JSON.stringify({ time: record.time, ...data })}\n\n`);
    });
    this.#quit = () => {
      clearInterval(timer);
      unsubscribe();
    };
  }

  close(): void {
    for (const response of this.#readers) response.end();
    this.#readers.clear();
    this.#quit?.();
  }

  #write(text: string): void {
    for (const response of this.#readers) {
      if (response.writableLength > MAX_UNREAD_BYTES) this.#drop(response);
      else response.write(text);
    }
  }

  #drop(response: ServerResponse): void {
    if (!this.#readers.delete(response)) return;
    response.destroy();
    if (this.#readers.size > 0) return;
    this.#quit?.();
    this.#quit = undefined;
  }
}
