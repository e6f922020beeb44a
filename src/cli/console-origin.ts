import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { isPasskeyOrigin } from '../signing/passkey.ts';

/** Throws if a passkey could not be made there. A path, or a slash at the end, is dropped. */
function originOf(written: string): string {
  const origin = URL.parse(written.trim())?.origin ?? '';
  if (isPasskeyOrigin(origin)) return origin;
  throw new InvalidArgumentError(
    'Passkeys need https and a host name, such as https://gate.example, or http://localhost:PORT.',
  );
}

export function consoleOriginOption(description: string): Option {
  return new Option('--console-origin <url>', description).env('AUTHGUARD_CONSOLE_ORIGIN').argParser(originOf);
}

/** Where browsers find a server that listens at `url`. A name is preferred, since passkeys do not work at an address. */
export function usualOrigin(url: string, certificateFile?: string): string {
  const usual = new URL(url);
  const names = certificateFile && new X509Certificate(readFileSync(certificateFile)).subjectAltName;
  const certified = /(?:^|, )DNS:([\w.-]+)/.exec(names ?? '')?.[1];
  const isLocal = ['127.0.0.1', '[::1]', '0.0.0.0', '[::]'].includes(usual.hostname);
  if (!isPasskeyOrigin(usual.origin)) usual.hostname = certified ?? (isLocal ? 'localhost' : usual.hostname);
  return usual.origin;
}
