import * as z from 'zod';
import { actionTypeSchema } from '../world/action-types.ts';
import { areaSchema, circleSchema } from '../world/geometry.ts';
import { nameSchema } from '../world/name-schema.ts';
import { approvalsSchema, grantSchema, toleranceSchema } from '../world/site.ts';

export const MAX_GRANTS = 5000;
export const DEFAULT_ATTEMPTS = 3;
export const DEFAULT_MARGIN = 0.5;

/** Milliseconds since 1970, before the year 10000. */
export const timeSchema = z.int().min(0).max(253_402_300_799_999);
export const nonceSchema = z.string().regex(/^[\w-]{16,64}$/);
const stepIds = z.array(nameSchema);

const stepSchema = grantSchema.extend({
  id: nameSchema,
  after: stepIds,
  attempts: z.int().positive(),
  within: z.number().positive().optional(),
});

const standingGrantSchema = grantSchema.extend({
  id: nameSchema.optional(),
  max_uses: z.int().positive().optional(),
  /** Good only once all of these steps are done. */
  after: stepIds.optional(),
  /** Good only until all of these steps are done. */
  until: stepIds.optional(),
});

/** The signed payload of a token. `repeat` and defaults are already expanded, and durations are milliseconds. */
export const missionSchema = z.strictObject({
  schema: z.literal(1),
  id: nameSchema,
  version: z.int().positive(),
  nonce: nonceSchema,
  name: z.string().min(1).max(200),
  /** The id of the signing key. */
  issuer: z.string(),
  robot: nameSchema,
  issued: timeSchema,
  starts: timeSchema,
  expires: timeSchema,

  steps: z.array(stepSchema).max(MAX_GRANTS),
  allow: z.array(standingGrantSchema).max(MAX_GRANTS),
  limits: z.record(nameSchema, z.number().nonnegative()),
  budget: z.strictObject({ actions: z.int().nonnegative().optional(), distance: z.number().nonnegative().optional() }),
  stay_within: z.array(nameSchema).min(1).optional(),
  margin: z.number().nonnegative(),
  max_idle: z.number().positive().optional(),
  /** What the operator accepts that the driver cannot enforce: `stop`, `stay_within`, `distance`, a limit or a state key. */
  unenforced: z.array(nameSchema),

  places: z.record(nameSchema, circleSchema.nullable()),
  regions: z.record(nameSchema, areaSchema),
  objects: z.array(z.string()).optional(),
  actions: z.record(nameSchema, actionTypeSchema),
  approvals: approvalsSchema,
  tolerance: toleranceSchema,
});

export type Mission = z.infer<typeof missionSchema>;
export type Step = z.infer<typeof stepSchema>;
export type StandingGrant = z.infer<typeof standingGrantSchema>;
export type MissionStatus = 'active' | 'completed' | 'expired' | 'revoked' | 'closed';
