import { createWriteStream, fstatSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { Rate } from '../frontends/rate.ts';
import type { GateRecord } from '../gate/records.ts';

/** Decisions and outcomes logged in a second. The audit log has them all. */
const ROUTINE_RATE = 100;
const MAX_UNWRITTEN_BYTES = 256 * 1024;
const ROUTINE = new Set<string>(['decision', 'outcome', 'stop', 'observation', 'refusal', 'petition']);
const WARNINGS = new Set<string>(['halt', 'alert', 'refusal']);

/** Node writes to a file or a terminal synchronously, so a hung disk or a Ctrl-S would hold up a stop. */
function standardError(): Writable {
  const stats = fstatSync(2);
  return stats.isFIFO() || stats.isSocket() ? process.stderr : createWriteStream('', { fd: 2, autoClose: false });
}

/** JSON lines with the public fields of records. Lines are dropped, and counted, before the gate is made to wait. */
export class ServiceLog {
  readonly #output: Writable;
  readonly #rate = new Rate(ROUTINE_RATE);
  #dropped = 0;

  constructor(output: Writable = standardError()) {
    this.#output = output.on('error', () => {});
  }

  record(robot: string, record: GateRecord): void {
    // A stream of velocities is one action.
    if (record.kind === 'meter' || (record.kind === 'decision' && record.secret.start?.continues !== undefined)) return;
    if (ROUTINE.has(record.kind) && !this.#rate.take()) {
      this.#dropped++;
      return;
    }
    const { secret: _secret, time: _time, kind, ...open } = record;
    const isWarning = WARNINGS.has(kind) || (kind === 'decision' && record.decision === 'deny');
    this.write(isWarning ? 'warn' : 'info', kind, { robot, ...open });
  }

  write(level: 'info' | 'warn', event: string, fields: object): void {
    if (this.#output.writableLength > MAX_UNWRITTEN_BYTES) {
      this.#dropped++;
      return;
    }
    const line = { time: new Date().toISOString(), level, event, ...fields, dropped: this.#dropped || undefined };
    this.#dropped = 0;
    this.#output.write(`${JSON.stringify(line)}\n`);
  }
}
