import type { LogRecord } from '../audit/chain.ts';
import type { Safety } from '../safety/safety.ts';
import { canonical } from '../signing/envelope.ts';
import type { Site } from '../world/site.ts';
import { decide } from './decide.ts';
import type { Setting } from './inputs.ts';
import type { Cause } from './journal.ts';
import { EMPTY_LEDGER, type Ledger } from './ledger.ts';
import type { Entry } from './records.ts';
import { marksOf } from './spending.ts';
import { authenticate } from './statements.ts';

export interface Difference {
  readonly seq: number;
  readonly message: string;
}

export interface Replayed {
  /** How many records were decided again and agreed. */
  readonly records: number;
  /** The first that did not. After it the two histories cannot be compared. */
  readonly difference?: Difference;
  /** After the record `at`, or after the last that agreed if that is earlier. */
  readonly ledger: Ledger;
}

/**
 * Decides a whole log again from the inputs and facts that its records hold, and compares. The records must come
 * with their private fields. `safetyFor` builds the safety check for a site as it was recorded.
 */
export async function replay(
  records: AsyncIterable<LogRecord> | Iterable<LogRecord>,
  safetyFor: (site: Site) => Safety | Promise<Safety>,
  at = Infinity,
): Promise<Replayed> {
  const spent = new Set<string>();
  let ledger = EMPTY_LEDGER;
  let kept = ledger;
  let setting: Setting | undefined;
  let expected: Entry[] = [];
  let agreed = 0;
  const differs = (message: string): Replayed => ({
    records: agreed,
    difference: { seq: agreed + 1, message },
    ledger: kept,
  });

  for await (const { seq, time, secret: { cause, ...secret } = {}, ...open } of records) {
    if (seq !== agreed + 1) return differs(`the log goes on with record ${seq}`);
    if (cause) {
      if (expected.length > 0) return differs(`a record of kind ${expected[0]?.kind} should have come here`);
      const { input, facts } = cause as Cause;
      if (input.type === 'start')
        setting = { site: input.site, abilities: input.abilities, safety: await safetyFor(input.site) };
      if (!setting) return differs('the log does not begin with a start');
      // What was spent is worked out from the log, not believed.
      const statement = input.type === 'statement' ? authenticate(ledger.trust, input.text) : undefined;
      const marks = statement && !('refusal' in statement) ? marksOf(statement) : [];
      const decided = decide(ledger, input, { ...facts, spent: marks.filter((mark) => spent.has(mark)) }, setting);
      expected = [...decided.entries];
      ledger = decided.ledger;
    }
    const entry = expected.shift();
    if (!entry || time !== ledger.time) return differs('nothing that the log holds leads to it');
    const { secret: decidedSecret = {}, ...decidedOpen } = entry;
    const field = differingField(open, decidedOpen);
    if (field) return differs(field);
    if (differingField(secret, { ...decidedSecret }))
      return differs('its private fields differ from those decided again');
    if ('spends' in entry) for (const mark of entry.spends ?? []) spent.add(mark);
    if (++agreed <= at) kept = ledger;
  }
  return expected.length > 0
    ? differs(`a record of kind ${expected[0]?.kind} is missing`)
    : { records: agreed, ledger: kept };
}

function differingField(logged: Record<string, unknown>, decided: Record<string, unknown>): string | undefined {
  if (JSON.stringify(logged) === JSON.stringify(decided)) return undefined;
  const show = (value: unknown): string => (value === undefined ? 'nothing' : canonical(value));
  const key = Object.keys({ ...logged, ...decided }).find((name) => show(logged[name]) !== show(decided[name]));
  return key && `it has ${key} ${show(logged[key])}, and deciding again gives ${show(decided[key])}`;
}
