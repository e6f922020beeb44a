import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { channelTo } from '../../../src/drivers/vda5050/broker.ts';
import { type Mosquitto, PASSWORD, startMosquitto, until } from '../../support/fleet-servers.ts';
import { login } from './vehicles.ts';

const [STATE, ORDER] = ['uagv/v2/acme/agv-1/state', 'uagv/v2/acme/agv-1/order'];
let broker: Mosquitto;

beforeAll(async () => {
  broker = await startMosquitto();
});
afterAll(() => broker.close());

/** A channel whose connections pass through a relay. It has heard one state, and sent one order. */
async function relayed() {
  const lines = [];
  let isRefusing = false;
  const relay = createServer((socket) => {
    if (isRefusing) return void socket.destroy();
    const onward = connect(Number(new URL(broker.url).port), '127.0.0.1');
    const line = { socket, up: '', down: '' };
    lines.push(line);
    socket.on('data', (bytes) => (line.up += bytes)).on('close', () => onward.destroy());
    onward.on('data', (bytes) => (line.down += bytes));
    socket.on('error', () => {}).pipe(onward);
    onward.on('error', () => {}).pipe(socket);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const vehicle = await login(broker, 'all-vehicles');
  const channel = channelTo({
    url: `mqtt://127.0.0.1:${relay.address().port}`,
    username: 'authguard',
    password: PASSWORD,
  });
  onTestFinished(() => Promise.all([channel.close(), vehicle.close()]).then(() => void relay.close()));
  const [heard, changes] = [[], []];
  await channel.open([STATE], { message: (_, text) => heard.push(text), changed: (isUp) => changes.push(isUp) });

  const order = async (name) => {
    expect(channel.publish(ORDER, JSON.stringify(name))).toBe(true);
    await until(() => vehicle.on(ORDER).includes(name));
  };
  const exchange = async (name) => {
    await vehicle.send(STATE, `state ${name}`);
    await until(() => heard.includes(`"state ${name}"`));
    await order(`order ${name}`);
  };
  await exchange('first');
  const hearing = lines.find(({ down }) => down.includes('state first'));
  const speaking = lines.find(({ up }) => up.includes('order first'));
  async function cut({ socket }) {
    isRefusing = true;
    socket.destroy();
    await until(() => changes.at(-1) === false);
  }
  async function mend() {
    isRefusing = false;
    await until(() => changes.at(-1));
  }
  return { channel, vehicle, heard, hearing, speaking, order, exchange, cut, mend };
}

it('hears states on another connection than it sends orders on', async () => {
  const { hearing, speaking } = await relayed();
  expect([hearing.up.includes('order first'), speaking.down.includes('state first')]).toEqual([false, false]);
});

it('reports the broker lost when it cannot hear, still sends a stop, and recovers', async () => {
  const { hearing, cut, order, mend, exchange } = await relayed();
  await cut(hearing);
  await order('stop');
  await mend();
  await exchange('again');
});

it('passes on no state and queues no order while it cannot speak, and recovers', async () => {
  const { channel, vehicle, heard, hearing, speaking, cut, mend, exchange } = await relayed();
  await cut(speaking);
  expect(channel.publish(ORDER, '"late"')).toBe(false);
  await vehicle.send(STATE, 'unheard');
  await until(() => hearing.down.includes('unheard'));
  await mend();
  await exchange('again');
  expect([heard, vehicle.on(ORDER)]).toEqual([
    ['"state first"', '"state again"'],
    ['order first', 'order again'],
  ]);
});
