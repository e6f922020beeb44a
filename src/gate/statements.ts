import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { requestSchema } from '../approval/approval.ts';
import { type Mission, missionSchema, nonceSchema, timeSchema } from '../mission/mission.ts';
import { type Envelope, readEnvelope, seal } from '../signing/envelope.ts';
import type { SigningKey } from '../signing/keys.ts';
import { ROLES, type Signer, signerOf, type Trust } from '../signing/trust.ts';
import { valueSchema } from '../world/action-types.ts';
import { nameSchema } from '../world/name-schema.ts';
import { printable, quote } from '../world/names.ts';
import { READ_ONCE } from '../world/read-once.ts';
import type { Refusal } from './decision.ts';

const header = z.strictObject({ schema: z.literal(1), nonce: nonceSchema, issued: timeSchema });
const forRobot = header.extend({ robot: nameSchema });

/** Everything that a person can sign. Each kind has a payload type of its own, so none can pass as another. */
const SCHEMAS = {
  mission: missionSchema,
  revocation: header.extend({ mission: nameSchema }),
  closure: forRobot.extend({ mission: nameSchema }),
  answer: forRobot.extend({
    mission: nameSchema,
    action: nameSchema,
    arg: nameSchema,
    value: valueSchema,
    expires: timeSchema,
  }),
  approval: header.extend({ request: requestSchema, verdict: z.enum(['approve', 'reject']) }),
  resumption: forRobot.extend({ halt: z.string() }),
  settlement: forRobot.extend({ gate: z.string(), id: z.int().positive(), outcome: z.enum(['succeeded', 'failed']) }),
  invitation: forRobot.extend({ person: nameSchema, roles: z.array(z.enum(ROLES)).min(1), expires: timeSchema }),
  'key-rotation': header.extend({ next: z.string().max(1000) }),
  'key-revocation': header.extend({ key: z.string().max(200) }),
} as const;

export type StatementKind = keyof typeof SCHEMAS;
export type Payload<Kind extends StatementKind> = z.infer<(typeof SCHEMAS)[Kind]>;
export type Body<Kind extends StatementKind> = Omit<Payload<Kind>, keyof z.infer<typeof header>>;

export type Statement = {
  [Kind in StatementKind]: { readonly kind: Kind; readonly payload: Payload<Kind>; readonly digest: string };
}[StatementKind];

/** A statement whose signature a trusted key made. Whether that person may say it is still to be checked. */
export type Authentic<Kind extends StatementKind = StatementKind> = Extract<Statement, { kind: Kind }> & {
  readonly signer: Signer;
};

export interface Rejection {
  readonly refusal: Refusal;
  readonly message: string;
}

export const payloadTypeOf = (kind: StatementKind): string => `application/vnd.authguard.${kind}+json`;
const KINDS = new Map(
  Object.keys(SCHEMAS).map((kind) => [payloadTypeOf(kind as StatementKind), kind as StatementKind]),
);

export function signMission(mission: Mission, key: SigningKey): string {
  return seal(payloadTypeOf('mission'), missionSchema.parse(mission, READ_ONCE), key);
}

/** Adds the schema version, a fresh nonce and the time. */
export function payloadOf<Kind extends Exclude<StatementKind, 'mission'>>(
  kind: Kind,
  body: Body<Kind>,
  issued: number,
): Payload<Kind> {
  const nonce = randomBytes(16).toString('base64url');
  return SCHEMAS[kind].parse({ ...body, schema: 1, nonce, issued }, READ_ONCE) as Payload<Kind>;
}

export function signStatement<Kind extends Exclude<StatementKind, 'mission'>>(
  kind: Kind,
  body: Body<Kind>,
  key: SigningKey,
  issued: number = Date.now(),
): string {
  return seal(payloadTypeOf(kind), payloadOf(kind, body, issued), key);
}

/** Reads a statement without checking its signature: to show it, never to act on it. */
export function readStatement(text: string): Statement | Rejection {
  const read = readEnvelope(text);
  return read.ok ? statementIn(read.envelope, READ_ONCE) : malformed(read.problem);
}

const DISTRUST = {
  unknown_key: 'This gate does not trust the key that signed it.',
  key_ended: 'The key that signed it was retired or revoked.',
  bad_signature: 'Its signature is wrong: it was changed after signing, or forged.',
} as const;

export function authenticate(trust: Trust, text: string): Authentic | Rejection {
  const read = readEnvelope(text);
  if (!read.ok) return malformed(read.problem);
  const signer = signerOf(trust, read.envelope);
  if (typeof signer === 'string') return { refusal: signer, message: DISTRUST[signer] };
  const statement = statementIn(read.envelope);
  return 'refusal' in statement ? statement : { ...statement, signer };
}

function statementIn({ type, payload, digest }: Envelope, how?: typeof READ_ONCE): Statement | Rejection {
  const kind = KINDS.get(type);
  if (!kind) return malformed(`its payload type ${quote(type)} is unknown`);
  const parsed = SCHEMAS[kind].safeParse(payload, how);
  if (parsed.success) return { kind, payload: parsed.data, digest } as Statement;
  const [issue] = parsed.error.issues;
  return malformed(printable(`${issue?.path.join('.') || kind}: ${issue?.message}`.slice(0, 200)));
}

function malformed(problem: string): Rejection {
  return { refusal: 'malformed', message: `It is not a signed statement: ${problem}.` };
}
