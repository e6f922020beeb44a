import * as z from 'zod';
import { REASONS, REFUSALS } from '../../gate/decision.ts';
import { TOOL_FORMATS } from '../../protocols/tools.ts';
import { valueSchema } from '../../world/action-types.ts';
import { pointSchema } from '../../world/geometry.ts';
import { stateValueSchema, UNTRUSTED_SOURCES } from '../../world/state.ts';
import { FAULTS, type FaultCode } from './exchange.ts';

const MAX_WAIT_SECONDS = 3600;

const VERDICTS = ['allow', 'deny', 'pending'] as const;
const REPORTED = ['succeeded', 'failed', 'halted', 'unknown'] as const;
const id = z.int().positive();
const args = z.record(z.string(), valueSchema);

export const waitQuery = z.strictObject({
  wait: z.coerce.number().min(0).max(MAX_WAIT_SECONDS).optional().describe('Seconds to wait for the action to end'),
});
export const toolsQuery = z.strictObject({ format: z.enum(TOOL_FORMATS).default('mcp') });
export const missionQuery = z.strictObject({ format: z.enum(['json', 'text']).default('json') });

export const action = z
  .strictObject({ action: z.string(), args: z.record(z.string(), z.unknown()).optional() })
  .meta({ id: 'Action', examples: [{ action: 'navigate', args: { to: 'pharmacy' } }] });
export const petition = z.strictObject({ action, reason: z.string().describe('Why, in words for the operator') });
export const state = z.record(z.string(), stateValueSchema.nullable()).meta({ id: 'State' });
export const outcome = z.strictObject({
  id,
  outcome: z.enum(REPORTED),
  detail: z.string().optional().describe('The planner is told this'),
  state: state.optional().describe('The state that follows, taken first'),
});
export const observation = z.strictObject({ source: z.enum(UNTRUSTED_SOURCES), text: z.string() });
export const text = z.string();
export const anything = z.unknown();

export const report = z
  .strictObject({
    id: z.int(),
    outcome: z.enum([...REPORTED, 'cancelled', 'denied', 'running', 'pending']),
    cause: z.string().optional(),
    message: z.string().optional(),
  })
  .meta({ id: 'Outcome' });

const told = z.strictObject({
  decision: z.enum(VERDICTS),
  reason: z.enum(REASONS).optional(),
  field: z.string().nullable().optional(),
  message: z.string().optional(),
  deviation: z.number().optional(),
  provenance: z.record(z.string(), z.string()).optional(),
  record: id.nullable().optional(),
  id: id.optional().describe('The running action, or the request that waits for approval'),
  outcome: report.optional().describe('If the request waited for it'),
});
export const decision = told.meta({ id: 'Decision', description: 'Which fields are given depends on --feedback' });

export const plan = z
  .strictObject({
    decision: z.enum(VERDICTS),
    result: z.enum(['checked', 'refused', 'done', 'done_with_failures', 'denied', 'stranded', 'interrupted']),
    actions: z.array(told.extend({ line: id })),
  })
  .meta({ id: 'PlanResult' });

export const receipt = z
  .strictObject({
    accepted: z.boolean(),
    reason: z.enum([...REFUSALS, 'accepted']),
    message: z.string(),
    record: id.nullable(),
    decided: decision.optional(),
  })
  .meta({ id: 'Receipt' });

const actions = z.array(z.strictObject({ id, action: z.string(), args }));
const time = z.number().describe('Milliseconds since 1970');
const step = z.strictObject({
  id: z.string(),
  grant: z.string(),
  status: z.enum(['waiting', 'open', 'running', 'done', 'stuck']),
  tries_left: z.int(),
  due: time.optional(),
});
const budget = z.strictObject({ actions: z.int().optional(), distance: z.number().optional() });
const mission = z.strictObject({
  id: z.string(),
  name: z.string(),
  version: id,
  status: z.enum(['active', 'completed', 'expired', 'revoked', 'closed']),
  starts: time,
  expires: time,
  steps: z.array(step),
  granted: z.array(z.string()),
  limits: z.record(z.string(), z.number()),
  stay_within: z.array(z.string()).optional(),
  used: budget,
  budget,
});
export const standing = z
  .strictObject({
    robot: z.string(),
    now: time,
    mission: mission.nullable(),
    halted: z.boolean(),
    running: actions,
    pending: actions,
    unsettled: actions,
    text: z.string().describe('The same in words, for a prompt'),
  })
  .meta({ id: 'Mission' });

export const tools = z.strictObject({ tools: z.array(z.record(z.string(), z.unknown())) });
export const taken = z.strictObject({ accepted: z.literal(true) });
export const health = z.strictObject({ status: z.literal('ok') });

const target = z.strictObject({
  arg: z.string(),
  name: z.string().optional(),
  point: pointSchema.optional(),
  radius: z.number().optional(),
});
export const command = z
  .union([
    z.strictObject({
      type: z.literal('action'),
      id,
      action: z.string(),
      args,
      targets: z.array(target),
      replaces: id.optional(),
    }),
    z.strictObject({ type: z.literal('cancel'), id }),
    z.strictObject({ type: z.enum(['stop', 'heartbeat']) }),
  ])
  .meta({ id: 'Command' });

export const fault = z
  .strictObject({
    decision: z.literal('deny'),
    error: z.enum(Object.keys(FAULTS) as FaultCode[]),
    message: z.string(),
    line: id.optional(),
  })
  .meta({ id: 'Refusal' });
