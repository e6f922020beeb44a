import { isIP } from 'node:net';

/**
 * Whether a WebSocket handshake may come from a web page, which must not reach a port that has no credential.
 * ros-mcp sends the address that it dials as its origin. No page has that origin, since the port serves none, unless
 * the address is a name that an attacker has pointed here.
 */
export function isFromBrowser({ origin, host }: { origin?: string; host?: string }): boolean {
  if (origin === undefined) return false;
  const address = host?.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1') ?? '';
  return origin !== `http://${host}` || !(address === 'localhost' || isIP(address));
}
