import * as z from 'zod';
import { Document, type Source } from '../authoring/reader/document.ts';
import * as field from '../authoring/reader/fields.ts';
import { suggest } from '../authoring/reader/spelling.ts';
import { ESCAPES } from '../protocols/ros/message.ts';
import { type Channel, resolveName, resolveType } from '../protocols/ros/names.ts';
import type { CommandSetting, Role, RosSettings } from '../protocols/ros/settings.ts';
import { STANDARD_NAMES, standardSettings } from '../protocols/ros/settings.ts';
import { own, quote } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import { UNTRUSTED_SOURCES } from '../world/state.ts';

const KINDS = ['topic', 'service', 'action_server'] as const;
const PATH = /^[a-z]\w*(\.\w+)*$/;
/** Whoever may write these decides what the gate believes, or how the robot reads a command. */
const UNMAPPABLE = /\/(initialpose|set_initial_pose|set_param|delete_param|set_parameters(_atomically)?)$/;

const path = field.text.refine((text) => PATH.test(text), 'expected a path such as command.position');
const topic = { topic: field.text, type: field.text };
const channel = { ...topic, topic: field.text.optional(), service: field.text.optional() };
const byPath = <Value>(value: z.ZodType<Value>) => z.record(z.string(), value).default({});
const roles = Object.keys(STANDARD_NAMES).map((role) => [role, field.text.nullish()]);

const mappingsFile = z.strictObject({
  version: field.number.pipe(z.literal(1, 'this program reads mappings of version 1')).optional(),
  namespace: field.text.optional(),
  distro: field.text.refine((text) => /^[a-z]+$/i.test(text), 'expected a name such as jazzy').optional(),
  stamped: field.flag.optional(),
  frame: field.text.optional(),
  site_frame: field.name.optional(),
  base_frame: field.text.optional(),
  names: z.strictObject(Object.fromEntries(roles) as Record<Role, z.ZodType<string | null | undefined>>).optional(),
  commands: field
    .list(
      z.strictObject({
        ...channel,
        action_server: field.text.optional(),
        action: field.name,
        fields: byPath(field.name),
        fixed: byPath(z.json()),
        stop: z.strictObject({ ...channel, message: byPath(z.json()) }).optional(),
      }),
    )
    .default([]),
  state: field
    .table(z.strictObject({ ...topic, field: path, scale: field.number.default(1), lasts: field.duration.default(0) }))
    .default({}),
  sensors: field
    .table(field.list(z.strictObject({ ...topic, source: field.oneOf(UNTRUSTED_SOURCES).optional() })))
    .optional(),
  reads: field.list(z.strictObject(topic)).optional(),
});
type Written = z.infer<typeof mappingsFile>;
type WrittenChannel = Partial<Record<(typeof KINDS)[number], string>> & { readonly type: string };

/** A mappings file, or the standard names if there is none. */
export function readRosSettings(file: string | undefined, site: Pick<Site, 'actions'>): RosSettings {
  return file === undefined ? standardSettings() : parseRosSettings(Document.read(file), site);
}

export function parseRosSettings(source: Source, site: Pick<Site, 'actions'>): RosSettings {
  const document = Document.of(source);
  const written = document.parse(mappingsFile);
  const inner = written.namespace?.replace(/\/$/, '');
  const namespace = inner ? nameAt(document.at('namespace'), inner, '') : '';
  const renamed = Object.entries(written.names ?? {}).map(([role, name]) => [
    role,
    !name || /^(none|false|off|no)$/i.test(name) ? null : nameAt(document.at('names', role), name, namespace),
  ]);
  const standard = standardSettings(namespace, Object.fromEntries(renamed));
  const at = (each: WrittenChannel, ...where: (string | number)[]): Channel =>
    channelAt(document.at(...where), each, namespace);

  const state = Object.entries(written.state).map(([key, each]) => ({ ...each, ...at(each, 'state', key), key }));
  const sensors = Object.entries(written.sensors ?? {}).flatMap(([sensor, topics]) =>
    topics.map((each, index) => ({ ...at(each, 'sensors', sensor, index), sensor, source: each.source })),
  );
  const settings: RosSettings = {
    ...standard,
    stamped: written.stamped,
    site_frame: written.site_frame ?? standard.site_frame,
    distro: written.distro?.toLowerCase(),
    frame: written.frame?.replace(/^\//, '') ?? standard.frame,
    base_frame: written.base_frame?.replace(/^\//, ''),
    commands: written.commands.map((each, index) => commandAt(document.at('commands', index), each, namespace, site)),
    state: [...standard.state.filter(({ key }) => !own(written.state, key)), ...state],
    sensors: written.sensors ? sensors : standard.sensors,
    reads: written.reads?.map((each, index) => at(each, 'reads', index)) ?? standard.reads,
  };
  checkNames(document, settings, standard.reads);
  document.finish();
  return settings;
}

function nameAt(document: Document, written: string, namespace: string): string {
  return resolveName(written, namespace) ?? document.fail(`${quote(written)} is not a plain ROS name`);
}

function channelAt(document: Document, written: WrittenChannel, namespace: string): Channel {
  const [key, ...others] = KINDS.filter((each) => written[each] !== undefined);
  if (!key || others.length > 0) return document.fail('give one of topic, service and action_server');
  const kind = key === 'action_server' ? 'action' : key;
  const example = { topic: 'std_msgs/msg/String', service: 'std_srvs/srv/Trigger', action: 'nav2_msgs/action/Wait' };
  const type = resolveType(written.type, kind) ?? document.at('type').fail(`expected a type such as ${example[kind]}`);
  return { kind, name: nameAt(document.at(key), written[key] as string, namespace), type };
}

function commandAt(
  document: Document,
  written: Written['commands'][number],
  namespace: string,
  site: Pick<Site, 'actions'>,
): CommandSetting {
  const { action, fixed, stop } = written;
  const channel = channelAt(document, written, namespace);
  const type =
    own(site.actions, action) ??
    document.at('action').fail(`the site has no action ${quote(action)}${suggest(action, Object.keys(site.actions))}`);
  const fields: Record<string, string> = {};
  for (const [key, arg] of Object.entries(written.fields)) {
    const here = document.at('fields', key);
    const kind = own(type.args, arg)?.type;
    if (!kind) here.fault(`${action} has no argument ${quote(arg)}${suggest(arg, Object.keys(type.args))}`);
    else if (key === '.' ? kind !== 'place' : !PATH.test(key)) here.fault('expected a path such as command.position');
    else if (own(ESCAPES, key)) here.fault(`a planner may not set this: ${ESCAPES[key]}`);
    else if (Object.values(fields).includes(arg)) here.fault(`another field carries ${arg} already`);
    fields[key === '.' ? '' : key] = arg;
  }
  for (const key of Object.keys(fixed)) {
    const isTaken = Object.keys(fields).some((each) => `${key}.`.startsWith(`${each}.`));
    if (!PATH.test(key)) document.at('fixed', key).fault('expected a path such as command.position');
    else if (isTaken) document.at('fixed', key).fault('this field carries an argument already');
  }
  for (const [name, arg] of Object.entries(type.args)) {
    if (arg.optional || arg.default !== undefined || Object.values(fields).includes(name)) continue;
    document.at('fields').fault(`no field carries the argument ${name}`);
  }
  const hasPlace = Object.values(type.args).some((arg) => arg.type === 'place');
  if (action === 'drive' && channel.kind !== 'topic') document.fault('drive can be mapped only to a topic');
  if (channel.kind === 'topic' && type.motion && action !== 'drive' && !hasPlace) {
    document.fault('a topic has no result, so a motion on one needs a place at which it ends');
  }
  const stopping = stop && { ...channelAt(document.at('stop'), stop, namespace), message: stop.message };
  return { ...channel, action, fields, fixed, stop: stopping };
}

function checkNames(document: Document, { commands, state, names }: RosSettings, standard: readonly Channel[]): void {
  const trusted = [...state, ...standard].map(({ name }) => name).concat(names.speed_limit ?? []);
  for (const [index, { kind, name }] of commands.entries()) {
    const here = document.at('commands', index);
    if (UNMAPPABLE.test(name) || trusted.includes(name)) {
      here.fault(`a planner may not write ${name}: the gate's checks rest on it`);
    } else if (name === names.cmd_vel) here.fault(`${name} is mapped already; set names.cmd_vel to none first`);
    else if (commands.findIndex((other) => other.kind === kind && other.name === name) < index) {
      here.fault(`${name} is mapped twice`);
    }
  }
}
