import { expect, onTestFinished, test } from 'vitest';
import { Desk } from '../../../src/frontends/desk.ts';
import { StandIn } from '../../../src/frontends/vda5050/stand-in.ts';
import { STANDARD_DIALECT } from '../../../src/protocols/vda5050/dialect.ts';
import { served } from '../../support/served-gate.ts';
import { until } from '../../support/until.ts';

test('the states of a long, quick order stay within a rate, and the last shows that it is over', async () => {
  const { gate, robot } = await served();
  const states = [];
  let send: (topic: string, text: string, isRetained: boolean) => void;
  const channel = {
    async open(_, { message }) {
      send = message;
    },
    publish: (topic, text) => topic.endsWith('/state') && states.push({ text, at: performance.now() }) > 0,
    close: async () => {},
  };
  const address = { interface: 'authguard', manufacturer: 'acme', serialNumber: 'medbot' };
  const desk = new Desk(gate, { feedback: 'message', maxRate: 1e6 });
  const standIn = new StandIn(desk, { channel, address, dialect: STANDARD_DIALECT });
  onTestFinished(() => standIn.close());
  await standIn.start();

  const actions = Array.from({ length: 30 }, (_, index) => ({
    actionId: `${index}`.padEnd(250, '.'),
    actionType: 'speak',
    blockingType: 'HARD',
    actionParameters: [{ key: 'text', value: `${index}` }],
  }));
  const nodes = [{ nodeId: 'dock', sequenceId: 0, released: true, actions }];
  const header = { version: '2.0.0', manufacturer: 'acme', serialNumber: 'medbot' };
  const order = { ...header, orderId: 'long', orderUpdateId: 0, nodes, edges: [] };
  send('authguard/v2/acme/medbot/order', JSON.stringify(order), false);
  const statuses = () => JSON.parse(states.at(-1).text).actionStates.map(({ actionStatus }) => actionStatus);
  await until(() => expect(statuses()).toEqual(Array(30).fill('FINISHED')));
  expect(robot.sent).toHaveLength(30);
  // A state of 9 kB is followed by 9 ms of rest. The bound leaves room for the regular ones, and for the last.
  expect(states[0].text.length).toBeGreaterThan(9000);
  expect(states.length).toBeLessThan(4 + (states.at(-1).at - states[0].at) / 7);
});
