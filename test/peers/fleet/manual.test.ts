import { expect, onTestFinished } from 'vitest';
import { PASSWORD, selfSigned, startMosquitto, startPostgres, until } from '../../support/fleet-servers.ts';
import { guide } from '../../support/reader.ts';
import { startVehicle } from './vehicles.ts';

const DATABASE = 'postgres://authguard@db.example/authguard';

async function database() {
  const postgres = await startPostgres();
  onTestFinished(postgres.close);
  return postgres;
}

guide('docs/fleet.md', async (reader) => {
  const { url } = await database();
  await reader.begin('fleet');
  reader.env.AUTHGUARD_PASSPHRASE = PASSWORD;
  expect(await reader.follow('Fleets')).toMatch(/"decision":"allow".*Halted 20 of 20.*Resumed 20 of 20/s);

  await reader.interrupt();
  await reader.type(`authguard store move ${url} --fleet fleet`);
  reader.env.NODE_EXTRA_CA_CERTS = selfSigned(reader.folder).cert;
  reader.replace({ '0.0.0.0': '127.0.0.1', 'gate-1.example': '127.0.0.1' });
  expect(await reader.follow()).toMatch(/Serving 20 robots at https:/);
  expect(await reader.type('authguard fleet status')).toMatch(/put-away \(active/);
  await reader.interrupt();
});

guide('docs/postgres.md', async (reader) => {
  const { url, query } = await database();
  reader.replace({ [DATABASE]: url, '[1-20]': '[1-2]' });
  const begin = async () => {
    await reader.begin('fleet');
    await reader.type('authguard key new operator --no-passphrase');
  };
  await begin();
  await reader.follow('PostgreSQL');
  expect(await query("SELECT 1 FROM pg_tables WHERE tablename LIKE 'authguard%'")).toHaveLength(5);

  await begin();
  reader.replace({ [` --store ${url}`]: '' });
  await reader.recall('docs/postgres.md', 'PostgreSQL');
  await reader.follow();
  expect(await reader.type('authguard audit verify\nls gate fleet/robots/agv-2')).toMatch(
    /OK.*log\.moved\.db.*log\.moved\.db/s,
  );
});

guide('docs/vda5050.md', async (reader) => {
  const broker = await startMosquitto(['agv-1']);
  const vehicle = await startVehicle(broker, 'agv-1');
  onTestFinished(() => vehicle.stop().finally(broker.close));
  await reader.begin('fleet');
  reader.env.NODE_EXTRA_CA_CERTS = broker.cert;
  reader.replace({
    'mqtts://broker.example': broker.tlsUrl,
    'broker.example -p 8883': `127.0.0.1 -p ${new URL(broker.tlsUrl).port} --cafile ${broker.cert}`,
    SECRET: PASSWORD,
    // A reader takes a moment to change terminals, in which the vehicle reports.
    mosquitto_pub: `until authguard status --json | grep '"pose":'; do sleep 0.2; done; mosquitto_pub`,
  });
  await reader.follow();
  await until(() => vehicle.finished.some(({ actionType }) => actionType === 'pick'));
  await reader.interrupt();
});
