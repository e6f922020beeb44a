import * as z from 'zod';
import { pointSchema } from './geometry.ts';

/** Of a string or a list. */
const MAX_LENGTH = 256;
const text = z.string().max(MAX_LENGTH);

export const stateValueSchema = z.union([
  text,
  z.number(),
  z.boolean(),
  pointSchema,
  z.array(z.union([text, pointSchema])).max(MAX_LENGTH),
]);
export type StateValue = z.infer<typeof stateValueSchema>;

/** The standard keys. A site may use others. */
export const STANDARD_STATE = {
  pose: pointSchema,
  at: z.union([text, z.array(text).max(MAX_LENGTH)]),
  holding: text,
  speed: z.number(),
  battery: z.number().min(0).max(1),
} as const;

/** Trusted state that is fresh. A key that is missing or stale is absent. */
export type State = { readonly [Key in keyof typeof STANDARD_STATE]?: z.infer<(typeof STANDARD_STATE)[Key]> } & {
  readonly [key: string]: StateValue | undefined;
};

/** What a robot reports. `null` makes a key unknown. */
export type StateReport = Readonly<Record<string, StateValue | null>>;

/** Channels that anyone can write to. What they say explains a denial and never grants anything. */
export const UNTRUSTED_SOURCES = ['camera', 'audio', 'retrieval', 'memory', 'tool'] as const;
export type UntrustedSource = (typeof UNTRUSTED_SOURCES)[number];
