import { readFileSync } from 'node:fs';
import { signStatement } from '../../../src/index.ts';
import { generateKey } from '../../../src/signing/keys.ts';
import type { Cell, Column } from './features.ts';
import type { Stage } from './stage.ts';

/** The commands for a fleet of 1 or 100 simulated robots on SQLite. The `fleet` suite times their decisions. */
export function fleet(stage: Stage): Column {
  const robots = stage.inputs.size / 10;
  const site = stage.write('fleet-site.yaml', readFileSync('examples/fleet/site.yaml', 'utf8'));
  const init = (name: string): Promise<string> =>
    stage.run(`fleet init ${name} --robots agv-[1-${robots}] --site ${site} --operator operator.pub --json`);
  let made: Promise<unknown> | undefined;
  let serving: Promise<unknown> | undefined;
  const make = (): unknown => (made ??= init('fleet'));
  const serve = async (): Promise<unknown> => {
    await make();
    serving ??= stage.start('fleet serve --port 0 --json');
    return serving;
  };
  const command = (words: () => string, expected: string, before = serve): Cell => [
    () => stage.run(`fleet ${words()}`),
    expected,
    before,
  ];
  let count = 0;
  const revocation = (): string =>
    stage.write('all.signed', signStatement('revocation', { mission: `m-${++count}` }, stage.key('operator')));
  const halted = (): Promise<unknown> => serve().then(() => stage.run('fleet halt'));
  const all = `${robots} of ${robots} robot`;
  return {
    'fleet: init': [() => init(`fleet-${++count}`), `"agv-${robots}"`],
    'fleet: serve, and stop serving': [
      () => stage.startAndStop('fleet serve --port 0 --json'),
      `"served":${robots}`,
      make,
    ],
    'fleet: status': command(() => 'status', `${robots} idle`),
    'fleet: halt': command(() => 'halt', `Halted ${all}`),
    'fleet: resume': command(() => 'resume --key operator.key', `Resumed ${all}`, halted),
    'fleet: submit': command(() => `submit ${revocation()}`, `Accepted by ${all}`),
    'fleet: revoke a key': command(
      () => `revoke-key ${generateKey().public.id} --key operator.key`,
      `revoked at ${all}`,
    ),
    'fleet: add a robot': command(() => `add extra-${++count} --operator operator.pub`, 'Added 1 robot'),
  };
}
