import { expect, it } from 'vitest';
import { usualOrigin } from '../../src/cli/console-origin.ts';
import { readStatement } from '../../src/gate/statements.ts';
import { workplace } from '../support/simulated-gate.ts';

it('invite signs a link away from the gate, and refuses what could not work', async () => {
  const { must, authguard } = workplace();
  await must('key', 'new', 'operator', '--no-passphrase');
  const invite = ['invite', 'ana', '--key', 'operator.key', '--robot', 'medbot-01'];
  const { link } = JSON.parse(
    await must(...invite, '--console-origin', 'HTTPS://Gate.Example/', '--valid-for', '2 hours', '--json'),
  );
  const [origin, encoded] = link.split('/#invitation=');
  const { kind, payload } = readStatement(Buffer.from(encoded, 'base64url').toString());
  expect([origin, kind]).toEqual(['https://gate.example', 'invitation']);
  expect(payload).toMatchObject({ robot: 'medbot-01', person: 'ana', roles: ['supervisor'] });
  expect((payload.expires - payload.issued) / 3_600_000).toBeCloseTo(2, 1);
  for (const bad of [
    ['--console-origin', 'http://192.168.1.5:7410'],
    ['--valid-for', '0'],
    ['--role', 'boss'],
  ]) {
    expect((await authguard(...invite, ...bad)).status).toBe(2);
  }
});

it.each([
  ['http://127.0.0.1:7410', 'http://localhost:7410'],
  ['http://[::1]:7410', 'http://localhost:7410'],
  ['https://gate.example:443', 'https://gate.example'],
  ['https://10.0.0.5:7410', 'https://10.0.0.5:7410'],
])('a console served at %s is found at %s', (url, origin) => expect(usualOrigin(url)).toBe(origin));
