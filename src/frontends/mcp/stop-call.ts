import { isStop } from '../../world/action.ts';
import { isObject } from '../../world/strict-json.ts';

/** Whether a JSON-RPC message calls a tool that stops the robot. */
export function isStopCall(message: unknown): boolean {
  if (!isObject(message) || message.method !== 'tools/call' || !isObject(message.params)) return false;
  const { name, arguments: args } = message.params;
  return typeof name === 'string' && isStop({ action: name, args: isObject(args) ? args : {} });
}

export const CANCELLED = 'notifications/cancelled';

/** No rate holds for these. */
export const mayStop = (message: unknown): boolean =>
  isStopCall(message) || (isObject(message) && message.method === CANCELLED);
