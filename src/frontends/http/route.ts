import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Writable } from 'node:stream';
import type * as z from 'zod';
import type { Desk } from '../desk.ts';
import type { EventStream } from './events.ts';
import type { Metrics } from './metrics.ts';
import type { Plans } from './plans.ts';
import type { Retries } from './retries.ts';

export const JSON_TYPE = 'application/json';
export const TEXT_TYPE = 'text/plain; charset=utf-8';
export const json = (schema: z.ZodType): Record<string, z.ZodType> => ({ [JSON_TYPE]: schema });

/** Each has a bearer token of its own. `monitor` reads metrics. */
export const ROLES = ['planner', 'robot', 'monitor'] as const;
export type Role = (typeof ROLES)[number];

/** What the routes of one robot work with. */
export interface RobotParts {
  readonly desk: Desk;
  readonly retries: Retries;
  readonly plans: Plans;
  readonly events: EventStream;
  readonly metrics: Metrics;
  /** Answers a request of MCP's streamable HTTP transport. */
  mcp(request: IncomingMessage, response: ServerResponse, message: unknown): Promise<void>;
  /** A robot's own controller. Absent unless the driver is `http:`. */
  readonly controller?: { connect(commands: Writable): void; ended(id: number): void };
}

export interface Call {
  readonly api: RobotParts;
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly body: string;
  /** What follows the `?`. */
  readonly search: string;
  /** What stands for `{id}` in the path. */
  readonly id: number;
}

/** One table of these serves requests and generates the OpenAPI document. */
export interface Route {
  readonly method: 'GET' | 'POST';
  /** Below the robot's prefix. */
  readonly path: string;
  /** Whose credential opens it. None is needed where the list is empty. */
  readonly roles: readonly Role[];
  /** The most bytes of body that it reads. */
  readonly maxBytes?: number;
  /** The most that it reads from a caller with no credential, where that is less. */
  readonly strangerBytes?: number;
  /** It may carry a stop, so the planner's rate does not apply before its body is read. */
  readonly mayStop?: true;
  /** Absent for a route of another protocol. */
  readonly docs?: {
    readonly name: string;
    readonly summary: string;
    readonly query?: z.ZodObject;
    readonly isKeyed?: true;
    /** By media type. */
    readonly takes?: Readonly<Record<string, z.ZodType>>;
    readonly gives: Readonly<Record<string, z.ZodType>>;
  };
  /** Returns the JSON to answer with, or nothing if it has answered. A `Fault`, or a thrown `InputError`, refuses. */
  handle(call: Call): unknown;
}
