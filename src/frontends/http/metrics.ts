import { DENIAL_REASONS } from '../../gate/decision.ts';
import type { Gate } from '../../gate/gate.ts';
import type { GateRecord } from '../../gate/records.ts';
import type { Status } from '../../gate/status.ts';

/** Seconds. */
const BUCKETS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, Infinity];
/** Milliseconds. Anyone may ask for health, and a large mission's status takes time. */
const STATUS_AGE = 100;
const DENIALS = new Set<string>(DENIAL_REASONS);

const FAMILIES = {
  decisions_total: ['counter', 'Decisions and stops, through every front end.'],
  outcomes_total: ['counter', 'How actions ended.'],
  alerts_total: ['counter', 'Alerts raised.'],
  http_refusals_total: ['counter', 'Requests turned away before the gate saw them.'],
  http_decision_seconds: ['histogram', 'From a proposal over HTTP to its durable decision.'],
  mission_active: ['gauge', '1 while a mission is active.'],
  halted: ['gauge', '1 while a halt is latched.'],
  storage_ok: ['gauge', '0 while the store fails, and the gate allows nothing.'],
  actions: ['gauge', 'Actions that run, wait for approval, or must be settled.'],
  records: ['gauge', 'The size of the log.'],
} as const;

type Sample = readonly [family: keyof typeof FAMILIES, labels: string, value: number, suffix?: string];

class Counts extends Map<string, number> {
  add(key: string, times = 1): void {
    this.set(key, (this.get(key) ?? 0) + times);
  }
}

const verdictOf = (reason: string): string =>
  DENIALS.has(reason) ? 'deny' : reason === 'approval_needed' ? 'pending' : 'allow';

/** One gate's figures. Every label comes from a closed list, so no planner can make them grow. */
export class Metrics {
  readonly #gate: Gate;
  readonly #reasons = new Counts();
  readonly #outcomes = new Counts();
  readonly #alerts = new Counts();
  readonly #refusals = new Counts();
  readonly #buckets = BUCKETS.map(() => 0);
  #seconds = 0;
  #health: { readonly at: number; readonly isWell: boolean } | undefined;

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  note(record: GateRecord): void {
    if (record.kind === 'decision') this.#reasons.add(record.reason);
    else if (record.kind === 'outcome') this.#outcomes.add(record.outcome);
    else if (record.kind === 'stop' && record.by === 'planner') this.#reasons.add('stop');
    else if (record.kind === 'alert') this.#alerts.add(record.alert);
    else if (record.kind === 'counted') {
      for (const [reason, times] of Object.entries(record.counts)) {
        if (DENIALS.has(reason) || /^(?:stop|already_running|approval_needed)$/.test(reason))
          this.#reasons.add(reason, times);
      }
    }
  }

  refused(error: string): void {
    this.#refusals.add(error);
  }

  decided(milliseconds: number): void {
    const seconds = milliseconds / 1000;
    const bucket = BUCKETS.findIndex((most) => seconds <= most);
    this.#buckets[bucket] = (this.#buckets[bucket] as number) + 1;
    this.#seconds += seconds;
  }

  isWell(): boolean {
    const at = performance.now();
    if (!this.#health || at - this.#health.at > STATUS_AGE) this.#health = { at, isWell: !this.#gate.glance().trouble };
    return this.#health.isWell;
  }

  /** Prometheus's text format, version 0.0.4, for one gate or for a fleet. */
  static exposition(all: readonly Metrics[]): string {
    const lines = new Map(Object.keys(FAMILIES).map((family): [string, string[]] => [family, []]));
    for (const metrics of all) {
      const status = metrics.#gate.status();
      // A robot's name holds nothing that a label must escape.
      for (const [family, labels, value, suffix = ''] of metrics.#samples(status)) {
        lines
          .get(family)
          ?.push(`authguard_${family}${suffix}{robot="${status.robot}"${labels && ','}${labels}} ${value}`);
      }
    }
    const families = Object.entries(FAMILIES).flatMap(([family, [type, help]]) => [
      `# HELP authguard_${family} ${help}`,
      `# TYPE authguard_${family} ${type}`,
      ...(lines.get(family) ?? []),
    ]);
    const memory = 'process_resident_memory_bytes';
    const own = [
      `# HELP ${memory} Resident memory.`,
      `# TYPE ${memory} gauge`,
      `${memory} ${process.memoryUsage.rss()}`,
    ];
    return `${[...families, ...own].join('\n')}\n`;
  }

  *#samples(status: Status): Generator<Sample> {
    for (const [reason, n] of this.#reasons)
      yield ['decisions_total', `decision="${verdictOf(reason)}",reason="${reason}"`, n];
    for (const [outcome, n] of this.#outcomes) yield ['outcomes_total', `outcome="${outcome}"`, n];
    for (const [alert, n] of this.#alerts) yield ['alerts_total', `alert="${alert}"`, n];
    for (const [error, n] of this.#refusals) yield ['http_refusals_total', `error="${error}"`, n];
    let count = 0;
    for (const [index, most] of BUCKETS.entries()) {
      count += this.#buckets[index] as number;
      yield ['http_decision_seconds', `le="${most === Infinity ? '+Inf' : most}"`, count, '_bucket'];
    }
    yield ['http_decision_seconds', '', this.#seconds, '_sum'];
    yield ['http_decision_seconds', '', count, '_count'];
    yield ['mission_active', '', Number(status.mission?.status === 'active')];
    yield ['halted', '', Number(Boolean(status.halt))];
    yield ['storage_ok', '', Number(!status.trouble)];
    for (const state of ['running', 'pending', 'unsettled'] as const)
      yield ['actions', `state="${state}"`, status[state].length];
    yield ['records', '', status.records];
  }
}
