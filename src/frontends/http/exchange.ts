import { isUtf8 } from 'node:buffer';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type * as z from 'zod';
import { InputError, messageOf } from '../../world/input-error.ts';
import { printable } from '../../world/names.ts';
import { parseStrictJson } from '../../world/strict-json.ts';
import { Turnstile } from './turnstile.ts';

/** Why a request was turned away before the gate decided anything, and its HTTP status. */
export const FAULTS = {
  bad_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  too_large: 413,
  key_reused: 422,
  rate_limited: 429,
  internal_error: 500,
  unavailable: 503,
} as const;
export type FaultCode = keyof typeof FAULTS;

/** Not an `Error`: a flood must not cost a stack trace for each request. */
export class Fault {
  readonly error: FaultCode;
  readonly message: string;
  /** Of a plan. */
  readonly line: number | undefined;

  constructor(error: FaultCode, message: string, line?: number) {
    this.error = error;
    this.message = message;
    this.line = line;
  }
}

export const TOO_FAST = new Fault('rate_limited', 'Too many requests. Try again shortly. A stop is always taken.');

/** One for the process, as the event loop is. */
const turnstile = new Turnstile();

export function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, ['content-type', type, 'content-length', `${Buffer.byteLength(body)}`]);
  turnstile.pass(() => response.end(body));
}

export function sendJson(response: ServerResponse, value: unknown, status = 200): void {
  send(response, status, 'application/json', JSON.stringify(value));
}

export function faultOf(error: unknown): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof InputError) return new Fault('bad_request', error.message, error.problems[0]?.line);
  process.emitWarning(`a request failed: ${messageOf(error)}`);
  return new Fault('internal_error', 'The gate failed to handle the request.');
}

/** Every refusal says `deny`, so that a client which reads only `decision` cannot take it for success. */
export function refuse(response: ServerResponse, fault: Fault): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }
  if (fault.error === 'unauthorized') response.setHeader('www-authenticate', 'Bearer');
  if (fault.error === 'rate_limited') response.setHeader('retry-after', '1');
  if (fault.error === 'too_large') response.setHeader('connection', 'close');
  sendJson(response, { decision: 'deny', ...fault }, FAULTS[fault.error]);
}

const EMPTY = Buffer.alloc(0);

/** Calls back once, with the text of the body or with why it was refused. Never, if the client goes away. */
export function readBody(request: IncomingMessage, maxBytes: number, done: (body: string | Fault) => void): void {
  const tooLarge = (): void => done(new Fault('too_large', `This route takes at most ${maxBytes} bytes.`));
  if (Number(request.headers['content-length']) > maxBytes) {
    tooLarge();
    return;
  }
  const decode = (body: Buffer): void =>
    done(isUtf8(body) ? body.toString() : new Fault('bad_request', 'The body is not UTF-8.'));
  // Taken at once if it is all here, so that a stop which was sent after it does not overtake it.
  if (request.complete && request.readableLength <= maxBytes) {
    decode(request.read() ?? EMPTY);
    return;
  }
  const chunks: Buffer[] = [];
  let bytes = 0;
  request.on('data', (chunk: Buffer) => {
    if (bytes > maxBytes) return;
    bytes += chunk.length;
    if (bytes > maxBytes) tooLarge();
    else chunks.push(chunk);
  });
  request.on('end', () => {
    if (bytes <= maxBytes) decode(Buffer.concat(chunks));
  });
}

export function parseBody<Value>(text: string, schema: z.ZodType<Value>): Value {
  const json = parseStrictJson(text, Infinity);
  if (!json.ok) throw new Fault('bad_request', `The body cannot be read: ${json.problem}.`);
  return parseWith(json.value, schema);
}

function parseWith<Value>(value: unknown, schema: z.ZodType<Value>): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const { path, message } = error.issues[0] as z.core.$ZodIssue;
  throw new Fault('bad_request', printable([path.join('.'), message].filter(Boolean).join(': ').slice(0, 300)));
}

export function parseQuery<Value>(search: string, schema: z.ZodType<Value>): Value {
  return parseWith(Object.fromEntries(new URLSearchParams(search)), schema);
}
