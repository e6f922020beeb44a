import { MasterController } from 'vda-5050-lib';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { fleetDesk, type Served } from '../../support/fleet-desk.ts';
import { type Mosquitto, PASSWORD, startMosquitto, until } from '../../support/fleet-servers.ts';
import { clientOptions, type Login, login, schemaCheck, startVehicle } from './vehicles.ts';

const ROBOTS = ['agv-1', 'agv-2', 'agv-3', 'agv-4', 'agv-5', 'agv-6', 'agv-7', 'agv-8'];
/** The vehicles of single gates, and what each speaks. */
const VERSIONS = { 'agv-7': '2.0.0', 'agv-8': '2.1.0' };
const desk = fleetDesk({ AUTHGUARD_MQTT_PASSWORD: PASSWORD });
const vehicles = {};
let broker: Mosquitto;
let watcher: Login;
let dispatcher: Login;
let service: Served;

beforeAll(async () => {
  broker = await startMosquitto(ROBOTS);
  [watcher, dispatcher] = [await login(broker, 'watcher'), await login(broker, 'dispatcher')];
  for (const robot of ROBOTS) vehicles[robot] = await startVehicle(broker, robot, VERSIONS[robot]);
  // A busy test machine must not pass for a silent vehicle.
  desk.write('site.yaml', `${desk.read('site.yaml')}tolerance: { stale: 8s }\n`);
  desk.write(
    'vda5050.yaml',
    `${desk.read('vda5050.yaml').replaceAll('EPAL', 'EPAL, duration: 0.1')}tls: { ca: ${broker.cert} }\n`,
  );
  await desk.json(
    `fleet init fleet --robots agv-[1-6] --site site.yaml --operator operator.pub --driver ${broker.tlsUrl}/acme --driver-settings vda5050.yaml`,
  );
  service = await desk.serve('fleet serve --vda5050');
  await desk.json(
    `fleet activate ${ROBOTS.slice(0, 6)
      .map((robot) => desk.sign(robot))
      .join(' ')}`,
  );
  await until(() => ROBOTS.slice(0, 6).every((robot) => told(robot)?.agvPosition));
});
afterAll(async () => {
  await Promise.all([
    ...Object.values(vehicles).map((each) => each.stop()),
    watcher.close(),
    dispatcher.close(),
    desk.close(),
  ]);
  await broker.close();
});

const told = (robot) => dispatcher.on(`authguard/v2/acme/${robot}/state`).at(-1);
const ordersTo = (robot) => watcher.on(`uagv/v2/acme/${robot}/order`);
const header = (serialNumber) => ({ version: '2.0.0', manufacturer: 'acme', serialNumber });
const load = (actionType, value = 'pallet-12') => ({
  actionId: actionType,
  actionType,
  blockingType: 'HARD',
  actionParameters: [{ key: 'loadId', value }],
});
const node = (nodeId, x, y, more = {}) => ({
  nodeId,
  released: true,
  nodePosition: { x, y, mapId: 'local' },
  actions: [],
  ...more,
});
const [DOCK, INBOUND, RACK] = [node('dock', 0, 0), node('inbound', 3, 0), node('rack-7', 3, 4)];

function orderOf(orderId, stops, { edge = {}, from = 0, orderUpdateId = 0 } = {}) {
  const nodes = stops.map((each, at) => ({ ...each, sequenceId: from + 2 * at }));
  const edges = nodes.slice(1).map(({ nodeId, sequenceId, released }, at) => ({
    ...{ edgeId: `e${sequenceId}`, sequenceId: sequenceId - 1, released, actions: [], ...edge },
    ...{ startNodeId: nodes[at].nodeId, endNodeId: nodeId },
  }));
  return { orderId, orderUpdateId, nodes, edges };
}
const dispatch = (robot, order) => dispatcher.send(`authguard/v2/acme/${robot}/order`, { ...header(robot), ...order });
const instant = (robot, actionType, more = {}) =>
  dispatcher.send(`authguard/v2/acme/${robot}/instantActions`, {
    ...{ ...header(robot), ...more },
    actions: [{ actionId: `${actionType}-${Math.random()}`, actionType, blockingType: 'HARD' }],
  });
const errorFor = (robot, value) =>
  until(() =>
    told(robot).errors.find(({ errorReferences }) =>
      errorReferences.some(({ referenceValue }) => referenceValue.startsWith(value)),
    ),
  );
const missionOf = async (robot) => (await service.call(robot, '/mission')).mission;
const go = (robot, to, speed) => service.call(robot, '/actions', { action: 'navigate', args: { to, speed } });

describe.concurrent('with virtual vehicles behind Mosquitto', () => {
  it.each(Object.entries(VERSIONS))(
    'completes a plan with the one gate of %s, in version %s',
    async (robot, version) => {
      desk.write(`${robot}.yaml`, desk.read('vda5050.yaml').replace(/^protocol: .*\n/m, ''));
      const init = `--site site.yaml --operator operator.pub --driver ${broker.tlsUrl}/acme --driver-settings ${robot}.yaml`;
      await desk.json(`init ${robot} --robot ${robot} ${init}`);
      await desk.json(`mission activate ${desk.sign(robot)} --gate ${robot}`);
      await desk.json(`run plan.jsonl --gate ${robot}`);
      expect((await desk.json(`status --gate ${robot}`)).mission.status).toBe('completed');
      expect(vehicles[robot].currentState.lastNodeId).toBe('dock');
      expect(vehicles[robot].finished.map(({ actionType }) => actionType)).toEqual(['pick', 'drop']);
      expect(ordersTo(robot)[0]).toMatchObject({ version, edges: [{ maxSpeed: 1.5 }] });
    },
  );

  it("completes a delivery for vda-5050-lib's own master control", async () => {
    const master = new MasterController(clientOptions(broker.url, 'dispatcher', 'authguard'), {});
    await master.start();
    const order = orderOf('delivery', [
      DOCK,
      { ...INBOUND, actions: [load('pick')] },
      node('bend', 4, 2),
      { ...RACK, actions: [load('drop')] },
      DOCK,
    ]);
    const error = await new Promise(
      (done) =>
        void master.assignOrder({ manufacturer: 'acme', serialNumber: 'agv-1' }, order, { onOrderProcessed: done }),
    );
    await master.stop();
    expect([error, (await missionOf('agv-1')).status]).toEqual([undefined, 'completed']);
    expect(
      ordersTo('agv-1')[2]
        .nodes.slice(1)
        .map(({ nodePosition }) => nodePosition),
    ).toMatchObject([
      { x: 4, y: 2 },
      { x: 3, y: 4 },
    ]);
  });

  it('refuses, as a VDA error, each order that asks for more than the mission, and sends the vehicle nothing', async () => {
    const line = (degree, ...points) => ({
      edge: { trajectory: { degree, knotVector: [], controlPoints: points.map(([x, y]) => ({ x, y })) } },
    });
    const cases = [
      ['moved-node', [DOCK, node('inbound', 9, 4)], {}, 'validationError', 'other coordinates'],
      [
        'moved-horizon',
        [DOCK, INBOUND, node('rack-7', 9, 4, { released: false })],
        {},
        'validationError',
        'other coordinates',
      ],
      ['other-place', [DOCK, node('gate-b', 9, 4)], {}, 'notAuthorized', 'argument to'],
      ['detour', [DOCK, node('n1', 9, 4), INBOUND], {}, 'notAuthorized', 'via'],
      ['too-fast', [DOCK, INBOUND], { edge: { maxSpeed: 1.9 } }, 'notAuthorized', 'speed'],
      ['bent', [DOCK, INBOUND], line(1, [0, 0], [9, 4], [3, 0]), 'notAuthorized', 'via'],
      ['curved', [DOCK, INBOUND], line(2, [0, 0], [1, 1], [3, 0]), 'validationError', 'curve'],
      ['early-pick', [{ ...DOCK, actions: [load('pick')] }], {}, 'notAuthorized', 'inbound'],
      ['relocate', [{ ...DOCK, actions: [load('initPosition')] }], {}, 'orderError', 'initPosition'],
      ['elsewhere', [RACK, INBOUND], {}, 'noRouteError', 'first node'],
    ];
    for (const [id, stops, options, errorType, words] of cases) {
      await dispatch('agv-2', orderOf(id, stops, options));
      expect(await errorFor('agv-2', id), id).toMatchObject({
        errorType,
        errorDescription: expect.stringContaining(words),
      });
    }
    await dispatch('agv-2', { ...orderOf('misaddressed', [DOCK, INBOUND]), serialNumber: 'agv-1' });
    expect((await errorFor('agv-2', 'misaddressed')).errorDescription).toContain('another vehicle');
    await instant('agv-2', 'initPosition');
    expect((await errorFor('agv-2', 'initPosition-')).errorType).toBe('orderError');
    // The ACL: neither a dispatcher nor another vehicle reaches a vehicle, or speaks for one.
    const neighbour = await login(broker, 'agv-3');
    for (const client of [dispatcher, neighbour]) {
      await client.send('uagv/v2/acme/agv-2/order', { ...header('agv-2'), ...orderOf('direct', [DOCK, RACK]) });
      await client.send('uagv/v2/acme/agv-2/state', { isForged: true });
    }
    await neighbour.close();
    await instant('agv-2', 'factsheetRequest');
    await errorFor('agv-2', 'factsheetRequest');
    expect([ordersTo('agv-2'), watcher.heard.filter(({ message }) => message.isForged)]).toEqual([[], []]);
    expect((await desk.run('audit show --private --json --gate fleet/robots/agv-2')).out).toContain(
      'other coordinates',
    );
  });

  it('drives a horizon only once it is released, and checks the update that releases it', async () => {
    const picking = { ...INBOUND, actions: [load('pick')] };
    await dispatch('agv-3', orderOf('stepwise', [DOCK, picking, { ...RACK, released: false }]));
    await until(() => told('agv-3').actionStates[0]?.actionStatus === 'FINISHED');
    expect([told('agv-3').nodeStates, ordersTo('agv-3').length]).toMatchObject([
      [{ nodeId: 'rack-7', released: false }],
      2,
    ]);
    await dispatch('agv-3', orderOf('stepwise', [picking, node('gate-b', 9, 4)], { from: 2, orderUpdateId: 1 }));
    expect((await errorFor('agv-3', 'gate-b')).errorType).toBe('notAuthorized');
    await dispatch(
      'agv-3',
      orderOf('stepwise', [picking, { ...RACK, actions: [load('drop')] }, DOCK], { from: 2, orderUpdateId: 2 }),
    );
    await until(async () => (await missionOf('agv-3')).status === 'completed');
    expect(vehicles['agv-3'].finished.map(({ actionType }) => actionType)).toEqual(['pick', 'drop']);
  });

  it('always passes startPause and cancelOrder, even in a message that is otherwise refused', async () => {
    const isDriving = (wanted) => until(() => vehicles['agv-4'].currentState.driving === wanted);
    await dispatch('agv-4', orderOf('slow', [DOCK, INBOUND], { edge: { maxSpeed: 0.02 } }));
    await isDriving(true);
    await instant('agv-4', 'startPause');
    await isDriving(false);
    expect(await until(() => told('agv-4').paused && told('agv-4'))).toMatchObject({
      nodeStates: [{ nodeId: 'inbound' }],
      errors: [],
    });
    await instant('agv-4', 'stopPause');
    await isDriving(true);
    await instant('agv-4', 'cancelOrder', { serialNumber: 'wrong', extra: 1 });
    await isDriving(false);
    await until(() => told('agv-4').nodeStates.length === 0);
  });

  it('replaces a motion, and halts when the vehicle goes away during one', async () => {
    await go('agv-5', 'rack-7', 0.02);
    const { id } = await go('agv-5', 'inbound', 1.5);
    expect(await service.call('agv-5', `/actions/${id}?wait=25`)).toMatchObject({ outcome: 'succeeded' });
    await go('agv-5', 'rack-7', 0.02);
    await until(() => vehicles['agv-5'].currentState.driving);
    await vehicles['agv-5'].stop();
    await until(async () => (await service.call('agv-5', '/mission')).halted);
  });

  it("cancels an order that did not come from the robot's gate", async () => {
    const stale = await login(broker, 'authguard');
    const order = orderOf('late', [DOCK, RACK], { edge: { maxSpeed: 0.02 } });
    await stale.send('uagv/v2/acme/agv-6/order', { ...header('agv-6'), headerId: 1, timestamp: new Date(), ...order });
    await stale.close();
    await until(() => vehicles['agv-6'].currentState.orderId === 'late' && !vehicles['agv-6'].hasActiveOrder);
    expect(vehicles['agv-6'].currentState.lastNodeId).toBe('dock');
  });
});

it('stops a moving robot with `fleet halt` while the only service is frozen', async () => {
  await go('agv-4', 'rack-7', 0.02);
  await until(() => vehicles['agv-4'].currentState.driving);
  service.child.kill('SIGSTOP');
  const halting = desk.json('fleet halt --robots agv-4');
  await until(() => !vehicles['agv-4'].currentState.driving);
  service.child.kill('SIGCONT');
  expect(await halting).toMatchObject({ accepted: true });
});

it("sends only what the standard's schemas accept", () => {
  const sent = watcher.heard.filter(({ topic }) =>
    /^uagv.*(?:order|instantActions)$|^authguard.*(?:state|connection)$/.test(topic),
  );
  expect(new Set(sent.map(({ topic }) => topic.split('/').at(-1))).size).toBe(4);
  expect(sent.flatMap(schemaCheck())).toEqual([]);
});

it('refuses a broker whose certificate it does not trust, and a wrong password', async () => {
  for (const [url, settings, words] of [
    [broker.tlsUrl, 'username: authguard', 'certificate'],
    [broker.url, 'username: nobody', 'Not authorized'],
  ]) {
    const other = fleetDesk({ AUTHGUARD_MQTT_PASSWORD: PASSWORD });
    onTestFinished(other.close);
    other.write('vda5050.yaml', settings);
    await other.json(
      `init gate --robot agv-9 --site site.yaml --operator operator.pub --driver ${url}/acme --driver-settings vda5050.yaml`,
    );
    expect(await other.run('run plan.jsonl')).toMatchObject({ status: 1, err: expect.stringContaining(words) });
  }
});
