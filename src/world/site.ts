import * as z from 'zod';
import { type ActionType, RISKS, scalarSchema } from './action-types.ts';
import { type Area, type Circle, pointSchema } from './geometry.ts';
import { nameSchema } from './name-schema.ts';
import type { SafetySettings } from './safety-settings.ts';

export const TRUSTED_SOURCES = ['operator', 'supervisor', 'state'] as const;
export type TrustedSource = (typeof TRUSTED_SOURCES)[number];

const range = z.strictObject({ min: z.number(), max: z.number().optional() });
// The unions are flat, with the commonest forms first: zod words an error for each nested union that fails.
const plainForms = [
  z.string(),
  z.array(z.string()),
  range,
  z.number(),
  z.boolean(),
  pointSchema,
  z.array(z.union([...scalarSchema.options, pointSchema])),
] as const;
const plainConstraint = z.union(plainForms);

export const constraintSchema = z.union([
  ...plainForms.slice(0, 3),
  z.strictObject({ from: z.union([z.array(z.enum(TRUSTED_SOURCES)).min(1), z.literal('any')]) }),
  z.strictObject({ not: plainConstraint }),
  ...plainForms.slice(3),
]);
const constraints = z.record(nameSchema, constraintSchema);

/** Ties an action to its arguments and to a state. Missions hold grants, and so does a site's `emergency` list. */
export const grantSchema = z.strictObject({
  action: nameSchema,
  args: constraints,
  when: constraints.optional(),
  while: constraints.optional(),
  risk: z.enum(RISKS).optional(),
});

export const approvalsSchema = z.partialRecord(
  z.enum(RISKS),
  z
    .strictObject({ need: z.int().positive(), of: z.array(nameSchema) })
    .refine(({ need, of }) => need <= new Set(of).size, 'needs more approvals than it lists people'),
);

/** Metres, metres a second, and milliseconds. */
export const toleranceSchema = z.strictObject({
  position: z.number().nonnegative(),
  speed: z.number().nonnegative(),
  for: z.number().nonnegative(),
  stale: z.number().positive(),
});

export type PlainConstraint = z.infer<typeof plainConstraint>;
export type Constraint = z.infer<typeof constraintSchema>;
export type Grant = z.infer<typeof grantSchema>;
export type Approvals = z.infer<typeof approvalsSchema>;
export type Tolerance = z.infer<typeof toleranceSchema>;

export const DEFAULT_TOLERANCE: Tolerance = { position: 0.3, speed: 0.05, for: 500, stale: 2000 };

/** What gives names their meaning. A site has one, and each token carries its own copy. */
export interface Vocabulary {
  /** `null` for a place without coordinates. */
  readonly places: Readonly<Record<string, Circle | null>>;
  readonly regions: Readonly<Record<string, Area>>;
  /** Absent where any name may be an object. */
  readonly objects?: readonly string[];
  readonly actions: Readonly<Record<string, ActionType>>;
  readonly approvals: Approvals;
  readonly tolerance: Tolerance;
}

/** A site file after it was read and checked: plain JSON, built-in action types included, durations in milliseconds. */
export interface Site extends Vocabulary {
  readonly name: string;
  /** Paths of Nav2 map files, by frame. */
  readonly maps: Readonly<Record<string, string>>;
  /** Facts about objects, such as `mass`. */
  readonly facts: Readonly<Record<string, Readonly<Record<string, string | number | boolean>>>>;
  readonly emergency: readonly Grant[];
  readonly safety: SafetySettings;
}
