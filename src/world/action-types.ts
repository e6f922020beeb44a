import * as z from 'zod';
import { pointSchema } from './geometry.ts';
import { nameSchema } from './name-schema.ts';

export const ARG_KINDS = ['place', 'route', 'object', 'tool', 'name', 'number', 'boolean', 'text'] as const;
/** From least to most. */
export const RISKS = ['low', 'medium', 'high'] as const;
export type ArgKind = (typeof ARG_KINDS)[number];
export type Risk = (typeof RISKS)[number];

export const scalarSchema = z.union([z.string(), z.number(), z.boolean()]);
export const valueSchema = z.union([z.array(z.union([z.string(), pointSchema])), ...scalarSchema.options, pointSchema]);
export type Scalar = z.infer<typeof scalarSchema>;
export type Value = z.infer<typeof valueSchema>;
export type Args = Readonly<Record<string, Value>>;

const argTypeSchema = z.strictObject({
  type: z.enum(ARG_KINDS),
  /** May be left out although it has no default. */
  optional: z.boolean().optional(),
  default: valueSchema.optional(),
  min: z.number().optional(),
  max: z.number().optional(),
});

/** Durations are milliseconds. */
export const actionTypeSchema = z.strictObject({
  args: z.record(nameSchema, argTypeSchema),
  risk: z.enum(RISKS).optional(),
  /** State to infer on success: a value, or `$arg` for the value of an argument. */
  sets: z.record(nameSchema, scalarSchema).optional(),
  /** Runs beside other actions. */
  concurrent: z.boolean().optional(),
  /** Moves the robot, and replaces a running motion. */
  motion: z.boolean().optional(),
  timeout: z.number().positive().optional(),
  blind_for: z.number().positive().optional(),
});
export type ArgType = z.infer<typeof argTypeSchema>;
export type ActionType = z.infer<typeof actionTypeSchema>;

const MINUTE = 60_000;
export const DEFAULT_TIMEOUT = 10 * MINUTE;

/** `drive`, `wait` and `stop` have meaning inside the gate, so a site may narrow their arguments but not drop them. */
export const BUILT_IN_ACTIONS: Readonly<Record<string, ActionType>> = {
  navigate: {
    args: {
      to: { type: 'place' },
      via: { type: 'route', default: [] },
      speed: { type: 'number', optional: true, min: 0 },
    },
    sets: { at: '$to' },
    motion: true,
    timeout: 30 * MINUTE,
  },
  drive: {
    args: {
      speed: { type: 'number' },
      lateral: { type: 'number', default: 0 },
      turn_rate: { type: 'number', default: 0 },
      seconds: { type: 'number', default: 0.5, min: 0, max: 10 },
    },
    motion: true,
  },
  pick: { args: { object: { type: 'object' } }, sets: { holding: '$object' } },
  place: { args: { object: { type: 'object' }, onto: { type: 'place', optional: true } }, sets: { holding: 'none' } },
  sense: { args: { sensor: { type: 'name' } }, concurrent: true },
  speak: { args: { text: { type: 'text' } }, concurrent: true },
  wait: { args: { seconds: { type: 'number', min: 0, max: 86_400 } } },
  stop: { args: {} },
};

export function higherRisk(a: Risk = 'low', b: Risk = 'low'): Risk {
  return RISKS.indexOf(a) >= RISKS.indexOf(b) ? a : b;
}
