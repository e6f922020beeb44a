import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { Document } from '../../authoring/reader/document.ts';
import * as field from '../../authoring/reader/fields.ts';
import { Names } from '../../authoring/reader/spelling.ts';
import { readText } from '../../authoring/reader/text-file.ts';
import type { BrokerOptions } from '../../drivers/vda5050/broker.ts';
import { isLocal } from '../../protocols/loopback.ts';
import {
  type ActionMapping,
  type Dialect,
  INSTANT_KEYS,
  mappingOf,
  RESERVED_TYPES,
  STANDARD_DIALECT,
  VERSIONS,
} from '../../protocols/vda5050/dialect.ts';
import type { Address } from '../../protocols/vda5050/messages.ts';
import { InputError } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';

const LEVEL = /^[^/+#$\p{C}]+$/u;
const level = field.text.pipe(z.string().regex(LEVEL, 'a topic level has no / + # or $'));
/** The settings are copied into the gate folder, and secrets are not. */
const secretFile = field.text.refine(isAbsolute, 'give the whole path, from the root').optional();

const settingsSchema = z.strictObject({
  version: z.literal(1, 'this program reads settings of version 1').optional(),
  interface: level.default('uagv'),
  dispatcher_interface: level.default('authguard'),
  protocol: field.oneOf(VERSIONS).optional(),
  instant_actions_key: field.oneOf(INSTANT_KEYS).optional(),
  username: field.text.optional(),
  password_file: secretFile,
  plain_password: field.flag.optional(),
  tls: z.strictObject({ ca: secretFile, cert: secretFile, key: secretFile }).optional(),
  maps: field.table(field.text).default({}),
  names_loads: field.flag.default(false),
  actions: field
    .table(
      z.strictObject({
        type: field.text.optional(),
        args: field.table(field.text).optional(),
        parameters: field.table(field.scalar).optional(),
      }),
    )
    .default({}),
});
type Settings = z.infer<typeof settingsSchema>;

export interface Vehicle {
  readonly broker: BrokerOptions;
  readonly address: Address;
  /** Where a dispatcher finds the gate, which stands in for the vehicle. */
  readonly standIn: Address;
  readonly dialect: Dialect;
}

export interface VehicleSource {
  /** `mqtt://HOST:PORT/MANUFACTURER/SERIAL`. The serial number defaults to the robot's name. */
  readonly url: string;
  readonly robot: string;
  readonly site: Site;
  readonly settings: string | undefined;
}

/** A fleet's robots share a site and a settings file. */
const known = new WeakMap<Site, Map<string | undefined, { settings: Settings; dialect: Dialect }>>();

export function readVehicle({ url: written, robot, site, settings: file }: VehicleSource): Vehicle {
  const url = URL.parse(written);
  const levels = url?.pathname.split('/').filter(Boolean).map(decodeURIComponent) ?? [];
  const [manufacturer, serialNumber = robot] = levels;
  if (!url?.hostname || !/^mqtts?:$/.test(url.protocol) || !manufacturer || levels.length > 2 || url.search)
    throw new InputError(
      "A vehicle's address is mqtt://HOST:PORT/MANUFACTURER, or that and /SERIAL. For TLS, mqtts://.",
    );
  const bad = [manufacturer, serialNumber].find((each) => !LEVEL.test(each));
  if (bad) throw new InputError(`${quote(bad)} cannot be part of an MQTT topic.`);
  const files = known.getOrInsertComputed(site, () => new Map());
  const { settings, dialect } = files.getOrInsertComputed(file, () => readSettings(file, site));
  return {
    broker: brokerOf(url, settings),
    address: { interface: settings.interface, manufacturer, serialNumber },
    standIn: { interface: settings.dispatcher_interface, manufacturer, serialNumber },
    dialect,
  };
}

function readSettings(file: string | undefined, site: Site): { settings: Settings; dialect: Dialect } {
  const document = file === undefined ? Document.of({}) : Document.read(file);
  const settings = document.parse(settingsSchema);
  const { protocol, instant_actions_key: key, maps, names_loads: namesLoads } = settings;
  if (settings.interface === settings.dispatcher_interface)
    document.at('dispatcher_interface').fault('it must differ from `interface`, or orders would pass the gate by');
  if (new Set(Object.values(maps)).size < Object.keys(maps).length)
    document.at('maps').fault('two frames have one mapId');
  const names = new Names(Object.keys(site.actions));
  const actions: Record<string, ActionMapping> = { ...STANDARD_DIALECT.actions };
  for (const [written, given] of Object.entries(settings.actions)) {
    const at = document.at('actions', written);
    const name = names.find(written) ?? at.fail(names.unknown('action', written));
    const standard = mappingOf(STANDARD_DIALECT, name);
    const args = { ...standard.args, ...given.args };
    actions[name] = { type: given.type ?? standard.type, args, parameters: given.parameters };
    if (RESERVED_TYPES.includes(given.type ?? name)) at.fault('the gate never sends that for a planner');
    const own = Object.keys(site.actions[name]?.args ?? {});
    for (const arg of Object.keys(given.args ?? {}).filter((each) => !own.includes(each)))
      at.at('args', arg).fault(`${name} has no such argument`);
  }
  document.finish();
  return { settings, dialect: { protocol, instantKeys: key ? [key] : INSTANT_KEYS, maps, actions, namesLoads } };
}

function brokerOf(url: URL, { tls = {}, password_file: passwordFile, ...settings }: Settings): BrokerOptions {
  const read = (file: string | undefined): string | undefined => file && readText(file, 2 ** 20);
  const username = decodeURIComponent(url.username) || settings.username;
  const password =
    decodeURIComponent(url.password) || read(passwordFile)?.trim() || process.env.AUTHGUARD_MQTT_PASSWORD;
  const isPlain = url.protocol === 'mqtt:';
  if (isPlain && Object.keys(tls).length > 0) throw new InputError('The settings name TLS files, so use mqtts://.');
  if (isPlain && password && !settings.plain_password && !isLocal(url)) {
    throw new InputError(
      "The broker's password would cross the network in the clear. Use mqtts://, or set `plain_password: true`.",
    );
  }
  return {
    ...{ url: `${url.protocol}//${url.host}`, username, password: username && password },
    ...{ ca: read(tls.ca), cert: read(tls.cert), key: read(tls.key) },
  };
}
