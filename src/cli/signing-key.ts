import { existsSync, readFileSync } from 'node:fs';
import { isLocked, publicKeyFromPem, signingKeyFromFile } from '../signing/key-file.ts';
import { KeyError, type PublicKey, type SigningKey } from '../signing/keys.ts';
import { InputError } from '../world/input-error.ts';

export async function loadSigningKey(path: string): Promise<SigningKey> {
  const text = readKeyFile(path);
  const passphrase = isLocked(text) ? await passphraseFor(path) : undefined;
  return blaming(path, () => signingKeyFromFile(text, passphrase));
}

export function loadPublicKey(path: string): PublicKey {
  const text = readKeyFile(path);
  return blaming(path, () => publicKeyFromPem(text));
}

/** From a key id or a public key's file. */
export function keyIdOf(key: string): string {
  if (/^[\da-f]{32}$/i.test(key)) return key.toLowerCase();
  if (existsSync(key)) return loadPublicKey(key).id;
  throw new InputError(`${key} is not a key id or a key file. \`authguard trust list\` shows the keys.`);
}

/** Asks twice, since a slip of the finger would lock the key for good. */
export async function newPassphrase(): Promise<string> {
  if (process.env.AUTHGUARD_PASSPHRASE) return process.env.AUTHGUARD_PASSPHRASE;
  if (!process.stdin.isTTY) {
    throw new InputError('no terminal to ask for a passphrase: set AUTHGUARD_PASSPHRASE, or give --no-passphrase');
  }
  const { askSecret } = await import('./prompts.ts');
  const passphrase = await askSecret('Passphrase:');
  if (passphrase === '') throw new InputError('the passphrase is empty: give --no-passphrase for a key without one');
  if (passphrase !== (await askSecret('The same again:')))
    throw new InputError('the passphrases differ: no key was made');
  return passphrase;
}

async function passphraseFor(file: string): Promise<string> {
  if (process.env.AUTHGUARD_PASSPHRASE) return process.env.AUTHGUARD_PASSPHRASE;
  if (process.stdin.isTTY) return (await import('./prompts.ts')).askSecret(`Passphrase for ${file}:`);
  throw new InputError({ file, message: 'it needs a passphrase: run this in a terminal, or set AUTHGUARD_PASSPHRASE' });
}

function readKeyFile(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const missing = 'there is no such key file; `authguard key new NAME` makes NAME.key and NAME.pub';
    throw new InputError({ file, message: code === 'ENOENT' ? missing : message });
  }
}

function blaming<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof KeyError ? new InputError({ file, message: error.message }) : error;
  }
}
