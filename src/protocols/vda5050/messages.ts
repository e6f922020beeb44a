import * as z from 'zod';
import { MAX_COORDINATE } from '../../world/geometry.ts';
import { printable } from '../../world/names.ts';
import { type Parsed, parseStrictJson } from '../../world/strict-json.ts';

export const MAX_MESSAGE_BYTES = 256 * 1024;
const MAX_NODES = 256;
const MAX_ACTIONS = 32;

/** The four levels that all of a vehicle's topics start with. */
export interface Address {
  readonly interface: string;
  readonly manufacturer: string;
  readonly serialNumber: string;
}

export type Topic = 'order' | 'instantActions' | 'state' | 'visualization' | 'connection';

export const topicOf = (address: Address, topic: Topic): string =>
  `${address.interface}/v2/${address.manufacturer}/${address.serialNumber}/${topic}`;

const id = z.string().max(256);
const coordinate = z.number().min(-MAX_COORDINATE).max(MAX_COORDINATE);
const sequenceId = z.int().nonnegative();
const header = z.object({ version: z.string().max(32).optional(), manufacturer: id, serialNumber: id });

// What a vehicle says. Only the fields that are read are listed, since vehicles add their own.

export const visualizationSchema = header.partial().extend({
  agvPosition: z
    .object({ x: coordinate, y: coordinate, theta: z.number(), mapId: id, positionInitialized: z.boolean() })
    .nullish(),
  velocity: z.object({ vx: z.number().nullish(), vy: z.number().nullish() }).nullish(),
});

const errorSchema = z.object({
  errorType: z.string(),
  errorLevel: z.string(),
  errorDescription: z.string().nullish(),
  errorReferences: z.array(z.object({ referenceKey: z.string(), referenceValue: z.string() })).nullish(),
});

export const stateSchema = visualizationSchema.extend({
  ...header.shape,
  orderId: z.string(),
  lastNodeId: z.string(),
  lastNodeSequenceId: z.number(),
  driving: z.boolean(),
  paused: z.boolean().nullish(),
  nodeStates: z.array(z.unknown()),
  actionStates: z.array(
    z.object({
      actionId: z.string(),
      actionType: z.string().nullish(),
      actionStatus: z.string(),
      resultDescription: z.string().nullish(),
    }),
  ),
  batteryState: z.object({ batteryCharge: z.number(), charging: z.boolean() }),
  loads: z.array(z.object({ loadId: id.nullish() })).nullish(),
  errors: z.array(errorSchema),
});

export const connectionSchema = header.extend({ connectionState: z.string() });

// What a dispatcher says. A field that the gate would not pass on is refused, so that none is dropped in silence.

export const actionSchema = z.strictObject({
  actionId: id,
  actionType: id,
  actionDescription: z.string().optional(),
  blockingType: z.enum(['NONE', 'SOFT', 'HARD']),
  actionParameters: z
    .array(z.strictObject({ key: id, value: z.unknown() }))
    .max(MAX_ACTIONS)
    .optional(),
});
const actions = z.array(actionSchema).max(MAX_ACTIONS);

const nodeSchema = z.strictObject({
  nodeId: id,
  sequenceId,
  released: z.boolean(),
  nodeDescription: z.string().optional(),
  nodePosition: z
    .strictObject({
      x: coordinate,
      y: coordinate,
      theta: z.number().optional(),
      mapId: id,
      mapDescription: z.string().optional(),
      allowedDeviationXY: z.number().optional(),
      allowedDeviationXy: z.number().optional(),
      allowedDeviationTheta: z.number().optional(),
    })
    .optional(),
  actions,
});

const edgeSchema = z.strictObject({
  edgeId: id,
  sequenceId,
  released: z.boolean(),
  edgeDescription: z.string().optional(),
  startNodeId: id,
  endNodeId: id,
  maxSpeed: z.number().positive().optional(),
  length: z.number().optional(),
  trajectory: z
    .strictObject({
      degree: z.int(),
      knotVector: z.array(z.number()),
      controlPoints: z
        .array(z.strictObject({ x: coordinate, y: coordinate, weight: z.number().optional() }))
        .min(2)
        .max(MAX_NODES),
    })
    .optional(),
  actions,
});

/** Published examples often lack these two. */
const dispatched = { ...header.shape, headerId: z.number().optional(), timestamp: z.string().optional() };

export const orderSchema = z.strictObject({
  ...dispatched,
  orderId: id.min(1),
  orderUpdateId: z.int().nonnegative(),
  nodes: z.array(nodeSchema).min(1).max(MAX_NODES),
  edges: z.array(edgeSchema).max(MAX_NODES),
});

export const instantActionsSchema = z.strictObject({
  ...dispatched,
  actions: actions.optional(),
  instantActions: actions.optional(),
});

export type Visualization = z.infer<typeof visualizationSchema>;
export type VehicleState = z.infer<typeof stateSchema>;
export type VehicleError = z.infer<typeof errorSchema>;
export type VdaAction = z.infer<typeof actionSchema>;
export type Node = z.infer<typeof nodeSchema>;
export type Edge = z.infer<typeof edgeSchema>;
export type Order = z.infer<typeof orderSchema>;

/** The broker vouches for the topic alone, so a header that names another vehicle is refused. */
export function readMessage<Message extends Partial<z.infer<typeof header>>>(
  text: string,
  schema: z.ZodType<Message>,
  { manufacturer, serialNumber }: Address,
): Parsed<Message> {
  const json = parseStrictJson(text, MAX_MESSAGE_BYTES);
  if (!json.ok) return json;
  const { data, error } = schema.safeParse(json.value);
  if (error) {
    const { path, message } = error.issues[0] as z.core.$ZodIssue;
    return { ok: false, problem: printable(`${path.join('.') || 'the message'}: ${message}`.slice(0, 200)) };
  }
  return (data.manufacturer ?? manufacturer) === manufacturer && (data.serialNumber ?? serialNumber) === serialNumber
    ? { ok: true, value: data }
    : { ok: false, problem: 'its header names another vehicle than its topic does' };
}

/** Writes the messages of one sender. Header ids count up for each topic. */
export class Headers {
  readonly #address: Address;
  readonly #counts = new Map<Topic, number>();

  constructor(address: Address) {
    this.#address = address;
  }

  write(topic: Topic, version: string, body: object): string {
    const headerId = this.#counts.get(topic) ?? 0;
    this.#counts.set(topic, (headerId + 1) >>> 0);
    const { manufacturer, serialNumber } = this.#address;
    const timestamp = new Date().toISOString();
    return JSON.stringify({ headerId, timestamp, version, manufacturer, serialNumber, ...body });
  }
}
