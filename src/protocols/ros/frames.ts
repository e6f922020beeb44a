import { own, quote } from '../../world/names.ts';
import { isObject, type Parsed, parseStrictJson } from '../../world/strict-json.ts';
import { type Message, Misfit } from './message.ts';
import { GOAL } from './names.ts';

/** Room for a route of 1,000 poses. */
export const MAX_FRAME_BYTES = 512 * 1024;
const MAX_ID = 256;

/** One operation of the rosbridge protocol. The client controls all of it. */
export interface Frame extends Message {
  readonly op: string;
  readonly id?: string | number;
}

/** The operations that a client may use, with the keys that each may carry. */
const KEYS = {
  advertise: ['topic', 'type', 'queue_size'],
  unadvertise: ['topic'],
  publish: ['topic', 'type', 'msg', 'queue_size'],
  subscribe: ['topic', 'type', 'throttle_rate', 'queue_length', 'compression', 'qos'],
  unsubscribe: ['topic'],
  call_service: ['service', 'type', 'args', 'timeout', 'compression'],
  send_action_goal: ['action', 'action_type', 'args', 'feedback', 'compression'],
  cancel_action_goal: ['action'],
} as const satisfies Record<string, readonly string[]>;
export type Operation = keyof typeof KEYS;

const FRAGMENTS = 'send each operation whole, as one text frame';
const SERVER = /^((un)?advertise_(service|action)|service_response|action_(feedback|result))$/;

/** rosbridge pieces operations together from junk, fragments and binary frames. Here a frame is one, or is refused. */
export function parseFrame(text: string, isBinary: boolean): Parsed<Frame> {
  if (isBinary) return { ok: false, problem: FRAGMENTS };
  const parsed = parseStrictJson(text, MAX_FRAME_BYTES);
  if (!parsed.ok) return parsed;
  const { value } = parsed;
  if (!isObject(value) || typeof value.op !== 'string') return { ok: false, problem: 'it has no op' };
  const id = value.id ?? '';
  const isId = typeof id === 'number' || (typeof id === 'string' && id.length <= MAX_ID);
  return isId ? { ok: true, value: value as Frame } : { ok: false, problem: 'its id is not a short text' };
}

/** Throws `Misfit` unless the frame is a plain use of an operation that a client may use. */
export function operationOf(frame: Frame): Operation {
  const { op } = frame;
  const keys = own<readonly string[]>(KEYS, op);
  if (!keys) {
    if (SERVER.test(op)) throw new Misfit('a planner may not act as a server');
    throw new Misfit(op === 'fragment' ? FRAGMENTS : `there is no op ${quote(op)}`);
  }
  for (const key in frame) {
    if (key === 'op' || key === 'id' || keys.includes(key) || frame[key] === null || frame[key] === false) continue;
    if (key === 'latch') throw new Misfit('a latched command would reach the robot again later, unchecked');
    throw new Misfit(key === 'fragment_size' ? FRAGMENTS : `${op} takes no ${quote(key)}`);
  }
  return op as Operation;
}

export function serviceResponse({ id, service }: Frame, result: boolean, values: Message): Frame {
  return { op: 'service_response', id, service, result, values };
}

export function actionResult({ id, action }: Frame, status: number, values: Message): Frame {
  return { op: 'action_result', id, action, status, result: status !== GOAL.aborted, values };
}

/**
 * A failure in the one shape that clients take for a failure of that operation. ros-mcp reads only `values` of a
 * result, and raises if it is not an object. It takes a parameter for set unless `successful` is false.
 */
export function failure(frame: Frame | undefined, message: string, details?: object): Frame {
  const values = { ...details, success: false, message };
  if (frame?.op === 'call_service') {
    return serviceResponse(frame, false, { reason: message, ...values, successful: false });
  }
  if (frame?.op === 'send_action_goal') return actionResult(frame, GOAL.aborted, values);
  return { op: 'status', id: frame?.id, level: 'error', msg: message };
}
