import { expect, it, onTestFinished } from 'vitest';
import { openFleetConsole } from '../../src/console/index.ts';
import { rowOf, unreachableRow } from '../../src/service/fleet/view.ts';
import { softPasskey } from '../support/passkey.ts';
import { callerOf, ORIGIN, openWard } from './open.ts';

/** Two real gates, and a robot that no replica answers for. */
async function openFleet() {
  const wards = await Promise.all(
    ['north/1', 'south'].map((robot) =>
      openWard({ name: 'watch', robot, valid_for: '1h', allow: [{ action: 'wait', args: { seconds: 1 } }] }),
    ),
  );
  const held = new Map(wards.map(({ host }) => [host.gate.robot, host]));
  const opened = openFleetConsole(
    {
      name: 'hospital',
      hostOf: (robot) => held.get(robot),
      rows: async () => [...wards.map(({ gate }) => rowOf(gate.status())), unreachableRow('west', 'no answer')],
      halt: async (why) => [
        ...(await Promise.all(wards.map(async ({ gate }) => ({ ...(await gate.halt(why)), robot: gate.robot })))),
        { robot: 'west', accepted: false },
      ],
    },
    { origin: ORIGIN },
  );
  onTestFinished(opened.close);
  const call = callerOf(opened);
  const { session: admin } = await call('sessions/link', '', { link: opened.signInLink().split('=')[1] });
  return { wards, held, call, admin, at: (robot) => callerOf(opened, `/robots/${encodeURIComponent(robot)}`) };
}

it('one sign-in opens the table and each robot, and a halt says who did not confirm it', async () => {
  const { wards, held, call, admin, at } = await openFleet();
  expect((await call('fleet', wards[0].folder.bearerToken('planner'))).http).toBe(401);
  expect((await call('fleet', admin)).rows.map(({ robot, isHere }) => [robot, isHere])).toEqual([
    ['north/1', true],
    ['south', true],
    ['west', false],
  ]);
  expect((await at('north/1')('frame', admin)).robot).toBe('north/1');
  expect(await call('halt', admin, '')).toMatchObject({
    accepted: false,
    message: '1 of 3 did not confirm the halt: west.',
  });
  expect(wards.map(({ gate }) => gate.status().halt !== null)).toEqual([true, true]);
  held.delete('north/1');
  expect((await at('north/1')('frame', admin)).http).toBe(503);
});

it('a passkey sees and halts only the robots that it was invited for', async () => {
  const { wards, call, at } = await openFleet();
  const { spki, passkey } = softPasskey(ORIGIN).key;
  const invitation = wards[1].invitation('ana', 'supervisor');
  const { session } = await call('passkeys', '', { invitation, spki, credential: passkey.credential });
  expect((await call('halt', session, '')).accepted).toBe(true);
  expect(wards.map(({ gate }) => gate.status().halt !== null)).toEqual([false, true]);
  expect((await call('fleet', session)).rows).toMatchObject([{ robot: 'south', condition: 'halted', detail: '' }]);
  expect((await at('north/1')('frame', session)).http).toBe(401);
});
