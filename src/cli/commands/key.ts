import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../world/input-error.ts';
import { type JsonOption, report } from '../output.ts';

export default function addKey(program: Command): void {
  const key = program.command('key').description('make and inspect signing keys');

  key
    .command('new')
    .description('make an Ed25519 key pair: NAME.key stays with its owner, NAME.pub goes to the gate')
    .argument('<name>', 'the path of the two files, without an ending')
    .option('--no-passphrase', 'leave the private key unencrypted')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      '\nThe passphrase is asked for, or read from AUTHGUARD_PASSPHRASE.\n\nExample:\n  authguard key new operator',
    )
    .action(newKey);

  key
    .command('show')
    .description('print the id of a key, as missions, records and `trust` show it')
    .argument('<file>', 'a .pub or .key file')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  authguard key show operator.pub')
    .action(showKey);
}

async function newKey(name: string, options: JsonOption & { passphrase: boolean }): Promise<void> {
  const stem = name.replace(/\.(key|pub)$/i, '');
  if (/(^|[/\\])\.*$/.test(stem)) throw new InputError('a key needs a name, such as "operator"');
  const files = { private: `${stem}.key`, public: `${stem}.pub` };
  const taken = Object.values(files).find((file) => existsSync(file));
  if (taken) throw new InputError({ file: taken, message: 'it exists, and a key is never overwritten' });

  const { newPassphrase } = await import('../signing-key.ts');
  const { generateKey } = await import('../../signing/keys.ts');
  const { publicKeyToPem, signingKeyToFile } = await import('../../signing/key-file.ts');
  const passphrase = options.passphrase ? await newPassphrase() : undefined;
  const key = generateKey();
  mkdirSync(dirname(stem), { recursive: true });
  writeFileSync(files.private, signingKeyToFile(key, passphrase), { flag: 'wx', mode: 0o600, flush: true });
  writeFileSync(files.public, publicKeyToPem(key.public), { flag: 'wx', flush: true });

  report(
    options,
    { id: key.public.id, ...files, encrypted: options.passphrase },
    `Made key ${key.public.id}\n` +
      `  ${files.private}  signs; keep it to yourself${options.passphrase ? '' : ' (it has no passphrase)'}\n` +
      `  ${files.public}  verifies; give it to the gate`,
  );
}

async function showKey(file: string, options: JsonOption): Promise<void> {
  const { loadPublicKey, loadSigningKey } = await import('../signing-key.ts');
  const key = /\.key$/i.test(file) ? (await loadSigningKey(file)).public : loadPublicKey(file);
  report(options, key, key.id);
}
