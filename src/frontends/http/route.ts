import type { IncomingMessage, ServerResponse } from 'node:http';
import type * as z from 'zod';
import type { RobotApi } from './robot-api.ts';

/** Each has a bearer token of its own. `monitor` reads metrics. */
export const ROLES = ['planner', 'robot', 'monitor'] as const;
export type Role = (typeof ROLES)[number];

export interface Call {
  readonly api: RobotApi;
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
  /** Returns the JSON to answer with, or nothing if it has answered. Throws a `Fault` or an `InputError` to refuse. */
  handle(call: Call): unknown;
}
