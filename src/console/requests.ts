import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type * as z from 'zod';
import { parseStrictJson } from '../world/strict-json.ts';
import type { Viewer } from './wire.ts';

/** Routes that only someone who is signed in can reach. */
export interface SignedIn {
  readonly Variables: { viewer: Viewer };
}

/** The message is for the person at the page. */
export function refuse(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { message });
}

export function atMost(bytes: number): MiddlewareHandler {
  return bodyLimit({ maxSize: bytes, onError: () => refuse(413, `That is larger than ${bytes} bytes.`) });
}

export function checked<Value>(value: unknown, schema: z.ZodType<Value>): Value {
  const { data, error } = schema.safeParse(value);
  const [issue] = error?.issues ?? [];
  return issue ? refuse(400, `${issue.path.join('.') || 'The request'}: ${issue.message}`) : (data as Value);
}

/** For routes behind `atMost`. */
export async function bodyOf<Value>(context: Context, schema: z.ZodType<Value>): Promise<Value> {
  const json = parseStrictJson(await context.req.text(), Infinity);
  return json.ok ? checked(json.value, schema) : refuse(400, `The request cannot be read: ${json.problem}.`);
}
