import { type EventEmitter, once } from 'node:events';
import type { Socket } from 'node:net';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import mqtt from 'mqtt';
import { WebSocket } from 'ws';
import type { Action } from '../../../src/index.ts';
import { PASSWORD } from '../../../test/support/fleet-servers.ts';
import type { Column } from './features.ts';
import { ROBOT } from './inputs.ts';
import { ALLOWED } from './operator.ts';
import type { Stage } from './stage.ts';

/** The official client, over streamable HTTP or over `authguard mcp`. */
export async function mcp(stage: Stage, transport: 'http' | 'stdio'): Promise<Column> {
  const client = new Client({ name: 'bench', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${stage.token('planner')}` } };
  await client.connect(
    transport === 'http'
      ? new StreamableHTTPClientTransport(new URL('/mcp', stage.addresses.url), { requestInit })
      : new StdioClientTransport({
          command: process.execPath,
          args: [stage.command, 'mcp', '--gate', stage.path('gate')],
        }),
  );
  stage.closing.push(() => client.close());
  const tool =
    (name: string, args: Record<string, unknown> = {}) =>
    (): unknown =>
      client.callTool({ name, arguments: args });
  const { action, args } = stage.inputs.denied;
  return {
    'an action, allowed and finished': [tool(ALLOWED.action, ALLOWED.args), '"outcome":"succeeded"'],
    'an action, denied': [tool(action, args), '"decision":"deny"'],
    'list the tools': [() => client.listTools(), 'open_door'],
    'ask for more authority': [tool('request_authority', { action, args, reason: 'It is needed.' }), '"accepted":true'],
    status: [tool('mission_status'), 'is active'],
    stop: [tool('stop'), '"decision":"allow"'],
  };
}

/** The next message that `isAnswer` accepts. `at` says which of the event's arguments is the message. */
function answerFrom(source: EventEmitter, at: number, isAnswer: (text: string) => boolean): Promise<string> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('no answer came')), 60_000);
    source.on('message', function take(...event: Buffer[]) {
      const text = `${event[at]}`;
      if (!isAnswer(text)) return;
      source.off('message', take);
      clearTimeout(timer);
      resolve(text);
    });
  });
}

export async function rosbridge(stage: Stage): Promise<Column> {
  const { places, forbidden } = stage.inputs;
  const socket = new WebSocket(stage.addresses.rosbridge);
  await once(socket, 'open');
  stage.closing.push(() => socket.terminate());
  let count = 0;
  const ask = (frame: object) => (): Promise<string> => {
    const id = `call-${++count}`;
    socket.send(JSON.stringify({ ...frame, id }));
    return answerFrom(socket, 0, (text) => text.includes(`"${id}"`));
  };
  const goal = (place: string): (() => Promise<string>) => {
    const pose = { position: { ...places[place], z: 0 }, orientation: { x: 0, y: 0, z: 0, w: 1 } };
    const args = { pose: { header: { frame_id: 'map' }, pose } };
    return ask({
      op: 'send_action_goal',
      action: '/navigate_to_pose',
      action_type: 'nav2_msgs/action/NavigateToPose',
      args,
    });
  };
  const service = (name: string): (() => Promise<string>) => ask({ op: 'call_service', service: name, args: {} });
  return {
    'an action, allowed and finished': [goal('dock'), '"status":4'],
    'an action, denied': [goal(forbidden), 'Denied by AuthGuard'],
    'list the tools': [service('/rosapi/action_servers'), 'navigate_to_pose'],
    stop: [service('/navigate_to_pose/_action/cancel_goal'), '"result":true'],
  };
}

/** A dispatcher, through Mosquitto: from publishing a message until a state shows that it is over. */
export async function vda5050(stage: Stage): Promise<Column> {
  const { plan, denied, size } = stage.inputs;
  const client = await mqtt.connectAsync(stage.addresses.broker, { username: 'dispatcher', password: PASSWORD });
  stage.closing.push(() => client.endAsync(true));
  (client.stream as Socket).setNoDelay();
  const header = { version: '2.0.0', manufacturer: `size-${size}`, serialNumber: ROBOT };
  const topic = `authguard/v2/${header.manufacturer}/${ROBOT}`;
  await client.subscribeAsync(`${topic}/state`);
  let count = 0;
  const order = (actions: readonly Action[]) => (): Promise<string> => {
    const orderId = `order-${++count}`;
    client.publish(`${topic}/order`, JSON.stringify({ ...header, orderId, orderUpdateId: 0, ...graphOf(actions) }));
    const isOver = (text: string): boolean => text.includes('"nodeStates":[]') && !/"(WAITING|RUNNING)"/.test(text);
    return answerFrom(client as unknown as EventEmitter, 1, (text) => text.includes(`"${orderId}"`) && isOver(text));
  };
  const instant = (actionType: string) => (): Promise<string> => {
    const actionId = `instant-${++count}`;
    client.publish(
      `${topic}/instantActions`,
      JSON.stringify({ ...header, actions: [{ actionType, actionId, blockingType: 'NONE' }] }),
    );
    return answerFrom(client as unknown as EventEmitter, 1, (text) => text.includes(`"${actionId}"`));
  };
  return {
    'an action, allowed and finished': [order([ALLOWED]), '"errors":[]'],
    'an action, denied': [order([denied]), 'notAuthorized'],
    'plan: run': [order(plan), '"errors":[]'],
    status: [instant('stateRequest'), 'agvPosition'],
    stop: [instant('cancelOrder'), 'FINISHED'],
  };
}

/** An order from the dock, with a node for each trip. */
function graphOf(plan: readonly Action[]): object {
  const nodes = [{ nodeId: 'dock', sequenceId: 0, released: true, actions: [] as object[] }];
  const edges: object[] = [];
  for (const [index, { action, args }] of plan.entries()) {
    const { nodeId: startNodeId, sequenceId, actions } = nodes.at(-1) as (typeof nodes)[number];
    if (action === 'navigate') {
      const endNodeId = `${args.to}`;
      edges.push({
        edgeId: `edge-${index}`,
        sequenceId: sequenceId + 1,
        released: true,
        startNodeId,
        endNodeId,
        actions: [],
      });
      nodes.push({ nodeId: endNodeId, sequenceId: sequenceId + 2, released: true, actions: [] });
    } else {
      const actionType = action === 'place' ? 'drop' : action;
      const actionParameters = [{ key: 'loadId', value: args.object }];
      actions.push({ actionId: `action-${index}`, actionType, blockingType: 'HARD', actionParameters });
    }
  }
  return { nodes, edges };
}
