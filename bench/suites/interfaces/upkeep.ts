import { publicKeyToPem, signingKeyToFile } from '../../../src/signing/key-file.ts';
import { generateKey } from '../../../src/signing/keys.ts';
import type { Cell, Column } from './features.ts';
import { ROBOT } from './inputs.ts';
import type { Operator } from './operator.ts';
import type { Stage } from './stage.ts';

/** The commands that look after keys, trust, the log and the deployment. What changes a log is given a copy of it. */
export function upkeep(stage: Stage, operator: Operator, database: string): Column {
  const command = (words: string, expected: Cell[1]): Cell => [() => stage.run(words), expected];
  let count = 0;
  const fresh = (name: string): string => `${name}-${++count}`;
  const copy = (): string => {
    const name = fresh('copy');
    stage.copy('spare', name);
    return name;
  };
  const exported = async (): Promise<string> => {
    const file = `${fresh('log')}.jsonl`;
    await stage.run(`audit export --gate spare --out ${file}`);
    return file;
  };
  const guestFile = (): string => stage.write('guest.pub', publicKeyToPem(operator.guest.public));
  const rotate = (): Promise<string> => {
    const next = stage.write('next.pub', publicKeyToPem(generateKey().public));
    return stage.run(`trust rotate ${next} --key ${stage.write('guest.key', signingKeyToFile(operator.guest))}`);
  };
  // Most of its time is a watch, which lasts a little longer than state stays fresh. Here that is the default.
  const onSimulator = async (): Promise<string> => {
    const [gate, site] = [fresh('simulated'), stage.read('site.yaml').replace('stale: 1h', 'stale: 2s')];
    await stage.run(`init ${gate} --robot ${ROBOT} --site ${stage.write('usual.yaml', site)} --operator operator.pub`);
    return gate;
  };
  let simulator: Promise<string> | undefined;
  const simulated = (): Promise<string> => {
    simulator ??= stage.start('simulate --port 0 --json').then(({ line }) => JSON.parse(line).url);
    return simulator;
  };
  const quickstart = (url: string): Promise<string> =>
    stage.startAndStop(
      `quickstart --driver ${url} --folder ${fresh('quick')} --no-passphrase --port 0 --rosbridge-port 0 --json`,
    );
  return {
    'audit: verify an export': [
      (file) => stage.run(`audit verify ${file} --key spare/log.pub --anchor ${file}.anchor`),
      /^OK: \d+ records/,
      exported,
    ],
    'audit: archive': [
      (gate) => stage.run(`audit archive --gate ${gate} --out ${gate}.jsonl`),
      'Moved records 1 to',
      copy,
    ],
    'audit: key': command('audit key', 'origin'),
    'store: move to PostgreSQL': [(gate) => stage.run(`store move ${database} --gate ${gate}`), 'they verify', copy],
    'key: new': [() => stage.run(`key new ${fresh('person')} --no-passphrase`), 'Made key'],
    'key: show': command('key show operator.pub', stage.key('operator').public.id),
    'trust: list': command('trust list', 'supervisor: supervisor'),
    'trust: add': [
      () => stage.run(`trust add ${guestFile()} --role supervisor --name guest --json`),
      '"accepted":true',
    ],
    'trust: remove': [() => stage.run(`trust remove ${guestFile()}`), 'Revoked'],
    'trust: revoke': [() => stage.run(`trust revoke ${guestFile()} --key operator.key`), 'Revoked'],
    'trust: rotate': [rotate, 'replaces'],
    invite: command('invite guest --key operator.key', '#invitation='),
    doctor: [(gate) => stage.run(`doctor --gate ${gate}`), /stay fresh: .*pose.*ok +stop/s, onSimulator],
    'serve, and stop serving': [() => stage.startAndStop('serve --gate spare --port 0 --json'), '"url"'],
    'simulate, and stop': [() => stage.startAndStop('simulate --site site.yaml --port 0 --json'), 'ws://'],
    'quickstart, and stop': [quickstart, 'quick-', simulated],
  };
}
