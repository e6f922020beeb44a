import { isIP } from 'node:net';
import { InputError } from '../world/input-error.ts';

export function isLoopback(host: string): boolean {
  return isIP(host) === 4 ? host.startsWith('127.') : host === 'localhost' || host === '::1';
}

export const isLocal = ({ hostname }: URL): boolean => isLoopback(hostname.replace(/^\[|\]$/g, ''));

/** For what nobody on the network may read or forge. The URL may be a secret, so it is not repeated. */
export function refusePlainHttp(url: string, what: string): void {
  const parsed = new URL(url);
  if (parsed.protocol === 'http:' && !isLocal(parsed)) {
    throw new InputError(`${what} needs https, unless it is on this machine`);
  }
}
