import { Agent, type IncomingMessage, request as plainRequest, type RequestOptions } from 'node:http';
import { request as secureRequest, Agent as TlsAgent } from 'node:https';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import type { Receipt } from '../../gate/decision.ts';
import type { FleetRow } from './view.ts';

export const CALL_PATH = '/fleet/calls';

/** All that the fleet's token can ask. None of it grants anything without a signature. */
export const jobsSchema = z.array(
  z.strictObject({ robot: z.string(), call: z.enum(['status', 'halt', 'submit']), text: z.string().optional() }),
);
export type Job = z.infer<typeof jobsSchema>[number];
/** `null` where no gate answered. */
export type Answer = FleetRow | Receipt | null;

// No cap on connections: a stop must not wait behind streams that never end.
const KEPT = { keepAlive: true, maxFreeSockets: 64 };
const AGENTS = { 'http:': new Agent(KEPT), 'https:': new TlsAgent(KEPT) };

/** `target` is a replica's URL, or the path of its socket. `answer` resolves with the head of the answer. */
export function exchange(
  target: URL | string,
  options: RequestOptions,
  body: string,
): { answer: Promise<IncomingMessage>; cut(): void } {
  const call =
    typeof target === 'string'
      ? plainRequest({ ...options, socketPath: target, agent: false })
      : (target.protocol === 'https:' ? secureRequest : plainRequest)(target, {
          ...options,
          agent: AGENTS[target.protocol as keyof typeof AGENTS],
        });
  const answer = new Promise<IncomingMessage>((resolve, reject) => {
    call.on('response', resolve).on('error', reject).end(body);
  });
  return { answer, cut: () => void call.destroy() };
}

/** With `isOwnOnly`, the replica answers for the robots that it holds, and asks no other. */
export async function callReplica(
  target: URL | string,
  jobs: readonly Job[],
  { token, signal, isOwnOnly }: { token: string; signal: AbortSignal; isOwnOnly?: boolean },
): Promise<Answer[]> {
  const path = isOwnOnly ? `${CALL_PATH}?own` : CALL_PATH;
  const headers = { authorization: `Bearer ${token}` };
  const response = await exchange(target, { method: 'POST', path, headers, signal }, JSON.stringify(jobs)).answer;
  const answers = await json(response);
  if (Array.isArray(answers) && answers.length === jobs.length) return answers;
  throw new Error((answers as { message?: string }).message ?? 'the replica gave no answers');
}
