import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readSite } from '../../../src/authoring/site.ts';
import { OrderBook } from '../../../src/frontends/vda5050/order-book.ts';
import { orderSchema, readMessage } from '../../../src/protocols/vda5050/messages.ts';
import { tasksOf } from '../../../src/protocols/vda5050/tasks.ts';
import { readVehicle } from '../../../src/service/fleet/vda5050-settings.ts';

const site = readSite('examples/fleet/site.yaml');
const source = { url: 'mqtt://127.0.0.1/acme', robot: 'agv-1', site, settings: 'examples/fleet/vda5050.yaml' };
const { standIn, dialect } = readVehicle(source);

function read(change = (_order) => {}) {
  const written = JSON.parse(readFileSync('examples/fleet/order.json', 'utf8'));
  change(written);
  const order = readMessage(JSON.stringify(written), orderSchema, standIn);
  if (!order.ok) throw new Error(order.problem);
  return { order: order.value, tasks: tasksOf(order.value, site, dialect) };
}

it('reads the example order as a leg and a pick', () => {
  expect(read().tasks.map(({ action }) => action)).toEqual([
    { action: 'navigate', args: { to: 'inbound' } },
    { action: 'pick', args: { object: 'pallet-12' } },
  ]);
});

it("leaves a fixed parameter with another value for the gate to deny, and drops one with the site's own", () => {
  const { tasks } = read(({ nodes }) =>
    nodes[1].actions[0].actionParameters.push(
      { key: 'loadType', value: 'EPAL' },
      { key: 'stationType', value: 'rack' },
    ),
  );
  expect(tasks[1].action.args).toEqual({ object: 'pallet-12', stationType: 'rack' });
});

it.each([
  [
    'a known node on another map',
    ({ nodes }) => Object.assign(nodes[1].nodePosition, { mapId: 'roof' }),
    'other coordinates',
  ],
  [
    'an unknown node without a position',
    ({ nodes, edges }) => [
      Object.assign(nodes[1], { nodeId: 'x', nodePosition: undefined }),
      Object.assign(edges[0], { endNodeId: 'x' }),
    ],
    'no position',
  ],
  ['a negative speed', ({ edges }) => Object.assign(edges[0], { maxSpeed: -1 }), 'maxSpeed'],
  ['a corridor', ({ edges }) => Object.assign(edges[0], { corridor: { leftWidth: 9, rightWidth: 9 } }), 'corridor'],
  [
    'an action on an edge',
    ({ edges, nodes }) => Object.assign(edges[0], { actions: nodes[1].actions }),
    'at nodes only',
  ],
  [
    'a released node behind an edge that is not',
    ({ edges }) => Object.assign(edges[0], { released: false }),
    'must be released',
  ],
  ['a missing edge', ({ edges }) => edges.pop(), 'one edge fewer'],
  [
    'an argument under two names',
    ({ nodes }) => nodes[1].actions[0].actionParameters.push({ key: 'object', value: 'b' }),
    'one argument',
  ],
])('refuses %s', (_, change, words) => {
  expect(() => read(change)).toThrow(words);
});

it('takes an order once, and an update only from the end of its base', () => {
  const book = new OrderBook();
  const { order, tasks } = read();
  for (const _ of [1, 2]) book.take(order, tasks, true);
  expect(book.tasks).toHaveLength(2);
  expect(() => book.take({ ...order, orderUpdateId: 1 }, tasks, true)).toThrow('last released node');
  expect(() => book.take({ ...order, orderId: 'other' }, tasks, true)).toThrow('under way');
});

it('sends no password in the clear to another machine', () => {
  expect(() => readVehicle({ ...source, url: 'mqtt://gate:secret@broker.invalid/acme' })).toThrow('in the clear');
  expect(readVehicle({ ...source, url: 'mqtts://gate:secret@broker.invalid/acme' }).broker.url).toBe(
    'mqtts://broker.invalid',
  );
});
