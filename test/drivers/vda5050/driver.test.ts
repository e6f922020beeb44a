import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { ANSWER_DEADLINE, PAUSE_AFTER, Vda5050Driver } from '../../../src/drivers/vda5050/driver.ts';
import { STANDARD_DIALECT } from '../../../src/protocols/vda5050/dialect.ts';
import { BUILT_IN_ACTIONS } from '../../../src/world/action-types.ts';

const HEADER = { version: '2.1.0', manufacturer: 'acme', serialNumber: 'agv-1' };
const AT_REST = {
  ...{ ...HEADER, orderId: '', lastNodeId: '', lastNodeSequenceId: 0, driving: false },
  ...{ nodeStates: [], actionStates: [], errors: [], batteryState: { batteryCharge: 50, charging: false } },
  agvPosition: { x: 1, y: 2, theta: 0, mapId: 'floor-1', positionInitialized: true },
};
const targets = [{ arg: 'to', name: 'rack', point: { x: 5, y: 6, yaw: 7 } }];
const GO = { id: 1, action: 'navigate', args: { to: 'rack', speed: 0.5 }, type: BUILT_IN_ACTIONS.navigate, targets };
const PICK = { id: 2, action: 'pick', args: { object: 'box' }, type: BUILT_IN_ACTIONS.pick, targets: [] };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function connected() {
  const sent = [];
  const link = { state: vi.fn(), outcome: vi.fn(), halt: vi.fn(), observe: vi.fn() };
  const broker = { listener: undefined };
  const channel = {
    open: async (_, listener) => void Object.assign(broker, { listener }),
    publish: (_, text) => sent.push(JSON.parse(text)) > 0,
    close: async () => {},
  };
  const dialect = { ...STANDARD_DIALECT, maps: { map: 'floor-1' } };
  const driver = new Vda5050Driver({
    channel,
    address: { ...HEADER, interface: 'uagv' },
    dialect,
    stale: 2000,
    warn: () => {},
  });
  const report = (changes = {}, isRetained = false) =>
    broker.listener.message('uagv/v2/acme/agv-1/state', JSON.stringify({ ...AT_REST, ...changes }), isRetained);
  const starting = driver.start(link);
  report();
  await starting;
  const orders = () => sent.filter(({ nodes }) => nodes);
  const controls = () =>
    sent
      .flatMap(({ actions = [] }) => actions.map(({ actionType }) => actionType))
      .filter((type) => type !== 'stateRequest');
  const underWay = () => ({ orderId: orders().at(-1).orderId, nodeStates: [{}], driving: true });
  return {
    driver,
    link,
    broker,
    report,
    orders,
    controls,
    underWay,
    outcomes: () => link.outcome.mock.calls.map((call) => call.slice(0, 2)),
  };
}

it('sends no order with a speed of 0, which a vehicle could take for no limit', async () => {
  const { driver, orders, outcomes } = await connected();
  driver.send({ ...GO, args: { to: 'rack', speed: 0 } });
  await vi.advanceTimersByTimeAsync(0);
  expect([orders(), outcomes()]).toEqual([[], [[1, 'failed']]]);
});

it("orders the checked coordinates on the vehicle's map, and succeeds only at the last node", async () => {
  const { driver, report, orders, outcomes, underWay } = await connected();
  driver.send(GO);
  const position = { x: 5, y: 6, mapId: 'floor-1', theta: expect.closeTo(7 - 2 * Math.PI) };
  expect(orders()).toMatchObject([
    {
      nodes: [{ nodePosition: { x: 1, y: 2 } }, { nodeId: 'rack', nodePosition: position }],
      edges: [{ maxSpeed: 0.5 }],
    },
  ]);
  report({ orderId: 'earlier', lastNodeId: 'rack', lastNodeSequenceId: 2 });
  report(underWay());
  expect(outcomes()).toEqual([]);
  report({ orderId: orders()[0].orderId, lastNodeId: 'rack', lastNodeSequenceId: 2 });
  expect(outcomes()).toEqual([[1, 'succeeded']]);
});

it('does not take an order that someone cancelled for one that arrived', async () => {
  const { driver, report, orders, outcomes } = await connected();
  driver.send(GO);
  report({ orderId: orders()[0].orderId });
  expect(outcomes()).toEqual([[1, 'halted']]);
});

it("believes no retained state, no other vehicle's, and no position that is uninitialised or on another map", async () => {
  const { link, report } = await connected();
  report({}, true);
  report({ serialNumber: 'agv-2' });
  for (const change of [{ positionInitialized: false }, { mapId: 'map' }])
    report({ agvPosition: { ...AT_REST.agvPosition, ...change } });
  expect(link.state.mock.calls.map(([{ pose }]) => pose)).toEqual([{ x: 1, y: 2, yaw: 0 }, null, null]);
});

it('holds a new order until the vehicle has ended the one that it replaces', async () => {
  const { driver, report, orders, controls, underWay } = await connected();
  driver.send(GO);
  driver.send({ ...GO, id: 3, replaces: 1 });
  report();
  report(underWay());
  expect([orders().length, controls()[0]]).toEqual([1, 'cancelOrder']);
  report({ orderId: orders()[0].orderId });
  expect(orders()).toHaveLength(2);
});

it('sends nothing after a stop that was waiting before it', async () => {
  const { driver, report, orders } = await connected();
  report({ orderId: 'foreign', nodeStates: [{}] });
  driver.send(GO);
  driver.stop();
  report();
  expect(orders()).toEqual([]);
});

it('pauses a vehicle that drives on after a stop, and then halts', async () => {
  const { driver, link, report, controls, underWay } = await connected();
  driver.send(GO);
  driver.stop();
  report(underWay());
  vi.advanceTimersByTime(PAUSE_AFTER);
  report(underWay());
  expect([controls().at(-1), link.halt.mock.calls.length]).toEqual(['startPause', 0]);
  vi.advanceTimersByTime(ANSWER_DEADLINE);
  report(underWay());
  expect(link.halt).toHaveBeenCalledOnce();
});

it.each([
  [GO, 'halted'],
  [PICK, 'unknown'],
])(
  'never repeats an order that got no answer, and halts if the broker is lost during one: $action',
  async (command, outcome) => {
    const { driver, link, broker, orders, outcomes } = await connected();
    driver.send(command);
    vi.advanceTimersByTime(2 * ANSWER_DEADLINE);
    expect([orders().length, link.halt.mock.calls.length]).toEqual([1, 0]);
    driver.send({ ...command, id: 9 });
    broker.listener.changed(false);
    expect([outcomes(), link.halt.mock.calls.length]).toEqual([
      [
        [command.id, outcome],
        [9, outcome],
      ],
      1,
    ]);
    expect(link.state).toHaveBeenLastCalledWith(expect.objectContaining({ pose: null }));
  },
);

it('fails an order that the vehicle refuses, and an action that no vehicle may be sent', async () => {
  const { driver, report, orders, outcomes } = await connected();
  driver.send(PICK);
  const errorReferences = [{ referenceKey: 'orderId', referenceValue: orders()[0].orderId }];
  report({ errors: [{ errorType: 'orderError', errorLevel: 'WARNING', errorReferences }] });
  driver.send({ ...PICK, id: 3, action: 'initPosition' });
  driver.send({ ...PICK, id: 4, action: 'drive' });
  await Promise.resolve();
  expect([orders().length, outcomes()]).toEqual([1, [2, 3, 4].map((id) => [id, 'failed'])]);
});
