import { setTimeout as sleep } from 'node:timers/promises';
import type { LogRecord } from '../audit/chain.ts';
import type { Provenance } from '../mission/provenance.ts';
import { centreOf, frameOf, type Point, pointSchema } from '../world/geometry.ts';
import { own } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import { actionOf, causeOf, lineOf } from './lines.ts';
import type { Line, Refusal, Spot } from './wire.ts';

/** Reads up to `limit` records from `first`, with their private fields. */
export type ReadRecords = (first: number, limit: number) => Promise<LogRecord[]>;

const KEPT = 128;
/** Records that are decrypted and put into words between two turns of the gate's thread. */
const PIECE = 16;
const KEPT_REFUSALS = 4;
/** Milliseconds. A hung store is just when the rest of the view matters most. */
const PATIENCE = 100;

export const spotOf = (point: Point): Spot => ({ x: point.x, y: point.y, yaw: point.yaw, frame: frameOf(point) });

/** Where a denied action would have sent the robot. */
function refusalIn(record: LogRecord, site: Site): Refusal | undefined {
  const action = record.decision === 'deny' ? actionOf(record) : undefined;
  const types = action && own(site.actions, action.action)?.args;
  const arg = Object.keys(types ?? {}).find((name) => types?.[name]?.type === 'place');
  if (!action || arg === undefined) return undefined;
  const goal = action.args[arg];
  const place = typeof goal === 'string' ? own(site.places, goal) : undefined;
  const pose = causeOf(record).facts?.state.pose;
  const point = place ? centreOf(place) : pointSchema.safeParse(goal).data;
  if (!point) return undefined;
  const at = spotOf(place ? point : { frame: pose?.frame, ...point });
  return { seq: record.seq, at, from: pose && spotOf(pose), label: place ? String(goal) : `${at.x}, ${at.y}` };
}

/**
 * The end of the log. It is read when a viewer asks, once for all of them, so the gate does nothing for a viewer and
 * holds nothing for one who is slow.
 */
export class Tail {
  refusals: readonly Refusal[] = [];
  readonly #site: Site;
  readonly #read: ReadRecords;
  #kept: { readonly open: Line; readonly whole: Line }[] = [];
  #last = 0;
  #reading: Promise<void> | undefined;
  #labels = new Map<number, Provenance>();

  constructor(site: Site, read: ReadRecords) {
    this.#site = site;
    this.#read = read;
  }

  /** Catches up to record `last`, and finds the labels of the decisions numbered `open`, however old they are. */
  async follow(last: number, open: readonly number[]): Promise<void> {
    if (last === this.#last && open.every((seq) => this.#labels.has(seq))) return;
    this.#reading ??= this.#catchUp(last, open)
      .catch(() => {})
      .finally(() => {
        this.#reading = undefined;
      });
    await Promise.race([this.#reading, sleep(PATIENCE, undefined, { ref: false })]);
  }

  linesAfter(seq: number, seesPrivate: boolean): Line[] {
    return this.#kept.filter(({ open }) => open.seq > seq).map(({ open, whole }) => (seesPrivate ? whole : open));
  }

  labelsOf(seq: number): Provenance | undefined {
    return this.#labels.get(seq);
  }

  async #catchUp(last: number, open: readonly number[]): Promise<void> {
    for (let first = Math.max(this.#last, last - KEPT) + 1; first <= last; first += PIECE) {
      const records = await this.#read(first, PIECE);
      for (const record of records) this.#take(record);
      this.#kept = this.#kept.slice(-KEPT);
    }
    const labels = new Map<number, Provenance>();
    for (const seq of open.filter((each) => each <= this.#last)) {
      labels.set(seq, this.#labels.get(seq) ?? ((await this.#read(seq, 1))[0]?.provenance as Provenance) ?? {});
    }
    this.#labels = labels;
  }

  #take(record: LogRecord): void {
    this.#last = Math.max(this.#last, record.seq);
    if (record.kind === 'meter') return;
    this.#kept.push({ open: lineOf(record, false), whole: lineOf(record, true) });
    if (record.kind === 'mission') this.refusals = [];
    const refusal = refusalIn(record, this.#site);
    if (!refusal) return;
    this.refusals = [...this.refusals.filter(({ label }) => label !== refusal.label), refusal].slice(-KEPT_REFUSALS);
  }
}
