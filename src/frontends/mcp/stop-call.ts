import { isStop } from '../../world/action.ts';
import { MAX_ACTION_BYTES } from '../../world/parse-action.ts';
import { isObject, parseStrictJson } from '../../world/strict-json.ts';

/** Whether a JSON-RPC message calls a tool that stops the robot. */
export function isStopCall(message: unknown): boolean {
  if (!isObject(message) || message.method !== 'tools/call' || !isObject(message.params)) return false;
  const { name, arguments: args } = message.params;
  return typeof name === 'string' && isStop({ action: name, args: isObject(args) ? args : {} });
}

export const CANCELLED = 'notifications/cancelled';

/** Whether the text of a message is a stop, or a cancel that may lead to one. No rate holds for these. */
export function mayStop(text: string): boolean {
  const parsed = parseStrictJson(text, MAX_ACTION_BYTES);
  return parsed.ok && (isStopCall(parsed.value) || (isObject(parsed.value) && parsed.value.method === CANCELLED));
}
