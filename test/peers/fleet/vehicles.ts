import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import mqtt from 'mqtt';
import { AgvController, VirtualAgvAdapter } from 'vda-5050-lib';
import { PASSWORD } from '../../support/fleet-servers.ts';
import { outside } from '../../support/outside-data.ts';

export const clientOptions = (brokerUrl, username, interfaceName, vdaVersion = '2.0.0') => ({
  interfaceName,
  vdaVersion,
  transport: { brokerUrl, username, password: PASSWORD, reconnectPeriod: 200 },
});

/** One of vda-5050-lib's virtual vehicles, at the dock. `finished` lists the actions that it has carried out. */
export async function startVehicle(broker, serialNumber, version) {
  const finished = [];
  class Adapter extends VirtualAgvAdapter {
    executeAction(context) {
      const { action, updateActionStatus: update } = context;
      context.updateActionStatus = (change) => {
        if (change.actionStatus === 'FINISHED') finished.push(action);
        update(change);
      };
      super.executeAction(context);
    }
  }
  const vehicle = new AgvController(
    { manufacturer: 'acme', serialNumber },
    clientOptions(broker.url, serialNumber, 'uagv', version),
    { agvAdapterType: Adapter, publishVisualizationInterval: 200 },
    { tickRate: 20 },
  );
  await vehicle.start();
  return Object.assign(vehicle, { finished });
}

/** A login that keeps all that it hears. */
export async function login(broker, username, topic = '#') {
  const client = await mqtt.connectAsync(broker.url, { username, password: PASSWORD });
  const heard = [];
  client
    .on('error', () => {})
    .on('message', (name, text) => text.length && heard.push({ topic: name, message: JSON.parse(`${text}`) }));
  await client.subscribeAsync(topic);
  return {
    heard,
    on: (name) => heard.filter((each) => each.topic === name).map(({ message }) => message),
    send: (name, message, retain = false) => client.publishAsync(name, JSON.stringify(message), { qos: 1, retain }),
    close: () => client.endAsync(true),
  };
}

/** What the standard's own schema finds wrong with a message. */
export function schemaCheck() {
  const ajv = addFormats(new Ajv2020({ strict: false }));
  for (const name of ['order', 'instantActions', 'state', 'connection']) {
    const file = outside('data/vda5050', `${name}.schema`);
    ajv.addSchema(JSON.parse(readFileSync(file, 'utf8')), name);
  }
  return ({ topic, message }) =>
    ajv.validate(topic.split('/').at(-1), message) ? [] : [`${topic}: ${ajv.errorsText()}`];
}

export type Login = Awaited<ReturnType<typeof login>>;
