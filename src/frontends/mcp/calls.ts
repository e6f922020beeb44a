import type { CallToolResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Feedback } from '../../gate/decision.ts';
import type { ToolDefinition } from '../../protocols/tools.ts';
import { briefingOf } from '../briefing.ts';
import type { Desk, Report } from '../desk.ts';

/** Milliseconds that a call waits for its action. Clients commonly give up after 60 s. */
export const PATIENCE = 45_000;
/** Shorter, since a person may take minutes and the model may have something better to do. */
const APPROVAL_PATIENCE = 20_000;

export interface CallContext {
  readonly desk: Desk;
  /** Aborted when the client cancels the call or goes away. */
  readonly signal: AbortSignal;
  readonly patience: number;
}

const result = (isError: boolean, text: string, structuredContent: object): CallToolResult => ({
  content: [{ type: 'text', text }],
  structuredContent: structuredContent as Record<string, unknown>,
  isError,
});

interface OwnTool extends ToolDefinition {
  call(args: unknown, context: CallContext): Promise<CallToolResult> | CallToolResult;
}

function ownTool<Args>(
  name: string,
  description: string,
  schema: z.ZodType<Args>,
  call: (args: Args, context: CallContext) => ReturnType<OwnTool['call']>,
): OwnTool {
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(schema);
  return {
    name,
    description,
    inputSchema: { ...inputSchema, type: 'object' },
    call(args, context) {
      const { data, error } = schema.safeParse(args);
      return error ? result(true, z.prettifyError(error), {}) : call(data, context);
    },
  };
}

/** The gateway's own tools. None of them reaches the robot. */
export const OWN_TOOLS: readonly OwnTool[] = [
  ownTool(
    'mission_status',
    'Shows the mission: its steps, how far it has got, and what is granted now.',
    z.object({}),
    (_, { desk }) => {
      const standing = desk.standing();
      return result(false, briefingOf(standing), standing);
    },
  ),
  ownTool(
    'action_status',
    'Waits for an action that is still running, or that waits for approval, and says what became of it.',
    z.object({ id: z.int().min(1).describe('The id that the earlier call gave') }),
    async ({ id }, { desk, patience }) => {
      const first = await desk.report(id, 0);
      const report = await desk.report(
        id,
        first.outcome === 'pending' ? Math.min(patience, APPROVAL_PATIENCE) : patience,
      );
      return reported(desk, report, {});
    },
  ),
  ownTool(
    'request_authority',
    'Asks the operator to grant an action that the mission does not. It grants nothing, and runs nothing.',
    z.object({
      action: z.string(),
      args: z.looseObject({}).optional(),
      reason: z.string().describe('Why it is needed'),
    }),
    async ({ reason, ...action }, { desk }) => {
      const receipt = await desk.gate.request(action, reason);
      return result(!receipt.accepted, receipt.message, receipt);
    },
  ),
];

export function refused(told: Pick<Feedback, 'decision' | 'reason' | 'message'>): CallToolResult {
  const why = told.reason ? ` (${told.reason})` : '';
  return result(
    true,
    `Denied${why}, and not run. ${told.message ?? 'Call mission_status to see what is granted.'}`,
    told,
  );
}

/** Only an action that has succeeded reads as success. */
function reported(desk: Desk, report: Report, told: Partial<Feedback>): CallToolResult {
  const { id, outcome, cause, message } = report;
  const facts = { ...told, outcome: report };
  const later = `Call action_status with id ${id} to wait for it.`;
  if (outcome === 'pending')
    return result(
      true,
      `Not run yet: it waits for approval, and starts when that comes. Do not propose it again. ${later}`,
      facts,
    );
  if (outcome === 'running')
    return result(true, `Not finished yet: it was allowed, and is still running. ${later}`, facts);
  const isError = outcome !== 'succeeded';
  const theirs = cause === undefined || cause === 'robot' ? desk.upstream?.resultOf(id) : undefined;
  if (theirs && theirs.content.length > 0)
    return { content: theirs.content, structuredContent: theirs.structuredContent, isError };
  const head = isError ? `It did not succeed: ${outcome}${cause ? ` (${cause})` : ''}.` : 'Done.';
  return result(isError, message ? `${head} ${message}` : head, facts);
}

/** Any name goes to the gate, listed or not, so that an attempt at something else is denied and recorded. */
async function act(action: string, args: unknown, { desk, patience }: CallContext): Promise<CallToolResult> {
  const told = desk.tell(await desk.gate.propose({ action, args }));
  if (told.decision === 'deny') return refused(told);
  if (told.id === undefined) return result(false, 'The robot was told to stop.', told);
  const { id, decision } = told;
  return reported(desk, decision === 'pending' ? { id, outcome: 'pending' } : await desk.report(id, patience), told);
}

/** Someone who cancels a call, even one that only waits for an action, does not expect the robot to go on. */
export async function callTool(name: string, args: unknown, context: CallContext): Promise<CallToolResult> {
  const { desk, signal } = context;
  if (signal.aborted && name !== 'stop') return refused({ decision: 'deny', message: 'The call was cancelled.' });
  const stop = (): void => void desk.stop();
  signal.addEventListener('abort', stop);
  try {
    const own = OWN_TOOLS.find((tool) => tool.name === name);
    return await (own ? own.call(args, context) : act(name, args, context));
  } finally {
    signal.removeEventListener('abort', stop);
  }
}
