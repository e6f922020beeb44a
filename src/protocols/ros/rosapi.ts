import { own } from '../../world/names.ts';
import type { Mapping } from './mapping.ts';
import { type Message, valueAt } from './message.ts';
import { type Channel, type ChannelKind, resolveName, resolveType } from './names.ts';
import { stampOf } from './telemetry.ts';

/** What a client is shown of a robot. */
export interface Catalogue {
  readonly node: string;
  readonly namespace: string;
  readonly distro: string;
  readonly commands: readonly Mapping[];
  readonly readable: readonly Channel[];
}

type Fields = Readonly<Record<string, string>>;

const XYZ = { x: 'double', y: 'double', z: 'double' };
const SECONDS = { sec: 'int32', nanosec: 'uint32' };
const HEADER = 'std_msgs/Header';
const OUTCOME = { success: 'boolean', message: 'string' };

/** The standard messages of which commands are made. */
const MESSAGES: Readonly<Record<string, Fields>> = {
  'builtin_interfaces/Duration': SECONDS,
  'builtin_interfaces/Time': SECONDS,
  'std_msgs/Header': { stamp: 'builtin_interfaces/Time', frame_id: 'string' },
  'geometry_msgs/Vector3': XYZ,
  'geometry_msgs/Point': XYZ,
  'geometry_msgs/Quaternion': { ...XYZ, w: 'double' },
  'geometry_msgs/Pose': { position: 'geometry_msgs/Point', orientation: 'geometry_msgs/Quaternion' },
  'geometry_msgs/PoseStamped': { header: HEADER, pose: 'geometry_msgs/Pose' },
  'geometry_msgs/Twist': { linear: 'geometry_msgs/Vector3', angular: 'geometry_msgs/Vector3' },
  'geometry_msgs/TwistStamped': { header: HEADER, twist: 'geometry_msgs/Twist' },
};

const shortType = (type: string): string => type.replace(/\/(msg|srv|action)\//, '/');

/** rosapi's TypeDef for a type, then for each type within it. A path such as `a.b` makes a type of `a`. */
function typedefsOf(type: string, fields: Fields): Message[] {
  const members = new Map<string, string>();
  const inner = new Map<string, Fields>();
  for (const [path, member] of Object.entries(fields)) {
    const [name = '', ...rest] = path.split('.');
    const memberType = rest.length > 0 ? `${type}_${name}` : member;
    const plain = memberType.replace('[]', '');
    const within = rest.length > 0 ? { ...inner.get(plain), [rest.join('.')]: member } : own(MESSAGES, plain);
    members.set(name, memberType);
    if (within) inner.set(plain, within);
  }
  const types = [...members.values()];
  const typedef = {
    type,
    fieldnames: [...members.keys()],
    fieldtypes: types.map((member) => member.replace('[]', '')),
    fieldarraylen: types.map((member) => (member.endsWith('[]') ? 0 : -1)),
    examples: types.map(() => ''),
    constnames: [],
    constvalues: [],
  };
  return [typedef, ...[...inner].flatMap(([name, within]) => typedefsOf(name, within))];
}

/** The name of a rosapi service without its prefix. */
export function rosapiService(name: string): string | undefined {
  return /^\/rosapi(?:_node)?\/(\w+)$/.exec(name)?.[1];
}

/** The answer of one of rosapi's read-only services, from the catalogue alone. Nothing for any other service. */
export function answerRosapi(service: string, args: unknown, catalogue: Catalogue): Message | undefined {
  const { node, namespace, distro, commands, readable } = catalogue;
  const all = (kind: ChannelKind): Channel[] => [...commands, ...readable].filter((each) => each.kind === kind);
  const names = (channels: readonly Channel[]): string[] => channels.map(({ name }) => name);
  const named = (kind: ChannelKind, among: readonly Channel[] = all(kind)): Channel | undefined =>
    among.find((each) => each.kind === kind && each.name === resolveName(valueAt(args, kind), namespace));
  const typed = (kind: ChannelKind): Channel[] =>
    all(kind).filter(({ type }) => type === resolveType(valueAt(args, 'type'), kind));
  const details = (kind: ChannelKind, fields?: Fields): Message => {
    const type = shortType(resolveType(valueAt(args, 'type'), kind) ?? '');
    const command = commands.find((each) => each.kind === kind && shortType(each.type) === type);
    const found = own(MESSAGES, type) ?? (command && (fields ?? command.fields));
    return { typedefs: found ? typedefsOf(type, found) : [] };
  };
  const answers: Record<string, () => Message> = {
    get_ros_version: () => ({ version: 2, distro }),
    get_time: () => ({ time: stampOf(Date.now()) }),
    topics: () => ({ topics: names(all('topic')), types: all('topic').map(({ type }) => type) }),
    topic_type: () => ({ type: named('topic')?.type ?? '' }),
    topics_for_type: () => ({ topics: names(typed('topic')) }),
    publishers: () => ({ publishers: named('topic', readable) ? [node] : [] }),
    subscribers: () => ({ subscribers: named('topic', commands) ? [node] : [] }),
    services: () => ({ services: names(all('service')) }),
    service_type: () => ({ type: named('service')?.type ?? '' }),
    services_for_type: () => ({ services: names(typed('service')) }),
    service_node: () => ({ node: named('service') ? node : '' }),
    service_providers: () => ({ providers: named('service') ? [node] : [] }),
    action_servers: () => ({ action_servers: names(all('action')) }),
    action_type: () => ({ type: named('action')?.type ?? '' }),
    interfaces: () => ({ interfaces: [...new Set([...commands, ...readable].map(({ type }) => type))] }),
    nodes: () => ({ nodes: [node] }),
    node_details: () => ({
      subscribing: names(commands.filter(({ kind }) => kind === 'topic')),
      publishing: names(readable),
      services: names(all('service')),
    }),
    get_param_names: () => ({ names: [] }),
    has_param: () => ({ exists: false }),
    message_details: () => details('topic'),
    service_request_details: () => details('service'),
    service_response_details: () => details('service', OUTCOME),
    action_goal_details: () => details('action'),
    action_result_details: () => details('action', OUTCOME),
    action_feedback_details: () => details('action', {}),
  };
  return own(answers, service)?.();
}
