import type { LogRecord } from '../audit/chain.ts';
import { valueText } from '../authoring/summary.ts';
import type { Cause } from '../gate/journal.ts';
import type { DecisionEntry, GateRecord } from '../gate/records.ts';
import type { Provenance } from '../mission/provenance.ts';
import type { Action } from '../world/action.ts';
import { own, printable } from '../world/names.ts';
import { isObject } from '../world/strict-json.ts';
import type { Call, Line } from './wire.ts';

const TRUSTED = ['mission', 'operator', 'supervisor', 'state'];
const MAX_TEXT = 1024;
const MAX_ARGS = 16;

/** Line ends are kept. Other controls, and marks that reorder text, are spelt out. */
export function shown(text: string, most: number = MAX_TEXT): string {
  const kept = text.length > most ? `${text.slice(0, most)}…` : text;
  return kept.split(/\r?\n/).map(printable).join('\n');
}

/** What the gate did not label, it did not vouch for. Without `whole`, long values are cut short. */
export function callOf({ action, args }: Action, provenance: Provenance = {}, whole = false): Call {
  const most = whole ? Infinity : 200;
  return {
    action: shown(action, most),
    args: Object.entries(args)
      .slice(0, whole ? undefined : MAX_ARGS)
      .map(([name, value]) => {
        const source = own(provenance, name);
        const trusted = source !== undefined && TRUSTED.includes(source);
        return { name: shown(name, most), value: shown(valueText(value), most), source, trusted };
      }),
  };
}

export const causeOf = ({ secret }: LogRecord): Partial<Cause> => (secret?.cause as Cause | undefined) ?? {};

/** The action as the planner gave it, or else as the gate filled it in. */
export function actionOf(record: LogRecord): Action | undefined {
  const { input } = causeOf(record);
  if (input?.type === 'propose') return input.action;
  const args = record.secret?.args;
  return typeof record.action === 'string' && isObject(args) ? { action: record.action, args } : undefined;
}

type Words = Omit<Line, 'seq' | 'time' | 'kind'>;

function decisionWords(entry: DecisionEntry, record: LogRecord): Words {
  const { decision, reason, authorization, safety, provenance = {} } = entry;
  // A request that ends unapproved is not judged again. The record that asked has its values and their sources.
  const action = entry.request !== undefined && !entry.provenance ? undefined : actionOf(record);
  // That an argument came from an untrusted source is public. Its value is not.
  const labels = (name: string): Call => {
    const { args } = callOf({ action: name, args: provenance }, provenance);
    return { action: name, args: args.filter(({ trusted }) => !trusted).map((arg) => ({ ...arg, value: undefined })) };
  };
  const known = entry.action === undefined ? undefined : action ? callOf(action, provenance) : labels(entry.action);
  const { input } = causeOf(record);
  const written = input?.type === 'malformed' ? input.evidence.text : !known && action && JSON.stringify(action);
  return {
    tone: decision,
    title: { allow: 'Allowed', deny: 'Denied', pending: 'Needs approval' }[decision],
    call: known,
    reason,
    verdicts: (authorization ?? safety) && {
      mission: authorization && authorization === 'allow',
      safety: safety && safety === 'allow',
      rule: entry.rule,
    },
    untrusted: written ? { source: 'planner', text: shown(written) } : undefined,
  };
}

function wordsOf(record: LogRecord): Words {
  const entry = record as unknown as GateRecord;
  const signed = (title: string): Words => ({ tone: 'signed', title });
  const note = (title: string): Words => ({ tone: 'note', title });
  switch (entry.kind) {
    case 'decision':
      return decisionWords(entry, record);
    case 'observation': {
      const untrusted = entry.secret && { source: entry.source, text: shown(entry.secret.text) };
      return { tone: 'seen', title: `Observed by ${entry.source}`, untrusted };
    }
    case 'petition': {
      const { action, provenance, text } = (entry.secret as typeof entry.secret | undefined) ?? {};
      const asked = action && {
        call: callOf(action, provenance),
        untrusted: { source: 'planner', text: shown(text ?? '') },
      };
      return { tone: 'pending', title: 'Asks for more authority', ...asked };
    }
    case 'outcome':
      return entry.outcome === 'succeeded'
        ? note(`${entry.action} succeeded`)
        : {
            tone: entry.unsettled ? 'alert' : 'note',
            title: `${entry.action} ended: ${entry.outcome}`,
            reason: entry.cause,
          };
    case 'halt':
      return { tone: 'alert', title: 'Halted' };
    case 'alert':
      return { tone: 'alert', title: 'Alert', reason: entry.alert, message: entry.message };
    case 'refusal':
      return {
        tone: 'deny',
        title: `Refused ${entry.by ? `${entry.by}'s` : 'a'} ${entry.statement ?? 'statement'}`,
        reason: entry.reason,
      };
    case 'mission':
      return signed(
        `${entry.by} ${entry.version > 1 ? 'updated' : 'activated'} ${shown(entry.secret?.mission.name ?? entry.mission)}`,
      );
    case 'approval':
      return signed(`${entry.by} ${entry.verdict === 'approve' ? 'approved' : 'rejected'} request ${entry.request}`);
    case 'resumption':
      return signed(`${entry.by} lifted the halt`);
    case 'settlement':
      return signed(`${entry.by} settled action ${entry.id} as ${entry.outcome}`);
    case 'revocation':
    case 'closure':
      return signed(`${entry.by} ${entry.kind === 'closure' ? 'closed' : 'revoked'} ${entry.mission}`);
    case 'answer':
      return signed(`${entry.by} signed an answer`);
    case 'trust':
      return signed(
        entry.trust.change === 'add'
          ? `Enrolled a key for ${entry.trust.person.name}`
          : `A key was ${entry.trust.change === 'revoke' ? 'revoked' : 'rotated'}`,
      );
    case 'end':
      return note(`Mission ${entry.status}`);
    case 'start':
      return note('The gate started');
    case 'stop':
      return note(`Stopped by the ${entry.by}`);
    case 'cleared':
      return note(`The ${entry.alert} alert cleared`);
    case 'meter':
      return note(`${entry.distance.toFixed(1)} m travelled`);
    case 'counted': {
      const counts = Object.entries(entry.counts).map(([reason, times]) => `${times} × ${reason}`);
      return { tone: 'alert', title: 'Too many to record singly', message: counts.join(', ') };
    }
    default:
      return { tone: 'alert', title: `Record of kind ${record.kind}`, message: record.problem as string | undefined };
  }
}

/** Private fields are left out here, before any words are made of them. */
export function lineOf(whole: LogRecord, seesPrivate: boolean): Line {
  const record = seesPrivate ? whole : { ...whole, secret: undefined };
  const { seq, time, kind, secret } = record;
  try {
    const words = wordsOf(record);
    const message = words.message ?? secret?.message;
    return { seq, time, kind, ...words, message: typeof message === 'string' ? shown(message) : undefined };
  } catch {
    // A log that was tampered with must still be open to inspection.
    return { seq, time, kind, tone: 'alert', title: 'A record that is not well formed' };
  }
}
