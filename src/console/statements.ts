import { Hono } from 'hono';
import * as z from 'zod';
import { sectionsOf } from '../authoring/summary.ts';
import type { Gate } from '../gate/gate.ts';
import { authenticate, type Body, payloadOf, payloadTypeOf } from '../gate/statements.ts';
import { canonical, MAX_ENVELOPE_BYTES, readEnvelope } from '../signing/envelope.ts';
import { printable } from '../world/names.ts';
import { atMost, bodyOf, refuse, type SignedIn } from './requests.ts';
import type { Draft, Preview } from './wire.ts';

const KINDS = ['approval', 'resumption', 'settlement', 'closure'] as const;
const large = atMost(MAX_ENVELOPE_BYTES);

/** The body is what the viewer was shown, not what is true by now: the gate refuses it if the two differ. */
function draftOf(kind: (typeof KINDS)[number], body: unknown, now: number): Draft {
  const payload = Buffer.from(canonical(payloadOf(kind, body as Body<typeof kind>, now))).toString('base64');
  const unsigned = { payload, payloadType: payloadTypeOf(kind) };
  const read = readEnvelope(JSON.stringify({ ...unsigned, signatures: [{ keyid: '-', sig: '' }] }));
  return read.ok
    ? { ...unsigned, challenge: read.envelope.digest }
    : refuse(400, `That cannot be signed: ${read.problem}.`);
}

function previewOf(gate: Gate, text: string): Preview {
  const statement = authenticate(gate.trusted, text);
  if ('refusal' in statement) refuse(400, statement.message);
  const fields = (): string[] =>
    Object.entries(statement.payload).map(([key, value]) => printable(`${key}: ${JSON.stringify(value)}`));
  const sections =
    statement.kind === 'mission' ? sectionsOf(statement.payload) : [{ title: 'It says:', lines: fields() }];
  return { kind: statement.kind, by: statement.signer.name, sections };
}

/** Carries statements to the gate. Whether a person may sign one is for the gate to say. */
export function statementRoutes(gate: Gate): Hono<SignedIn> {
  return new Hono<SignedIn>()
    .post('/halt', async (c) => c.json(await gate.halt(`${c.var.viewer.name} halted the robot from the console.`)))
    .post('/drafts', large, async (c) => {
      const { kind, body } = await bodyOf(c, z.object({ kind: z.enum(KINDS), body: z.looseObject({}) }));
      return c.json(draftOf(kind, body, gate.glance().now));
    })
    .post('/previews', large, async (c) => c.json(previewOf(gate, await c.req.text())))
    .post('/statements', large, async (c) => {
      const { accepted, message, decided } = await gate.submit(await c.req.text());
      const ending =
        decided && ` The action is ${decided.decision === 'allow' ? 'allowed' : `denied (${decided.reason})`}.`;
      return c.json({ accepted, message: message + (ending ?? '') });
    });
}
