import type { Driver } from '../../gate/driver.ts';
import { InputError } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';

export interface DriverContext {
  readonly url: string;
  readonly site: Site;
  readonly robot: string;
  /** The gate folder. */
  readonly folder: string;
  /** The path of the driver's settings file. */
  readonly settings: string | undefined;
  /** Whether a simulated robot keeps real time. */
  readonly realTime: boolean;
}

/** Checks the settings and makes the driver. It connects to nothing until the gate starts it. */
export type OpenDriver = (context: DriverContext) => Driver | Promise<Driver>;

/** By URL scheme. Each is loaded only by a gate that uses it. */
const DRIVERS: readonly [scheme: RegExp, example: string, load: () => Promise<OpenDriver>][] = [
  [/^sim\b/i, 'sim:', async () => (await import('./simulator.ts')).openDriver],
  [/^wss?:/i, 'ws://HOST:PORT', async () => (await import('./rosbridge.ts')).openDriver],
  [/^mqtts?:/i, 'mqtt://HOST:PORT/MANUFACTURER', async () => (await import('./vda5050.ts')).openDriver],
  [/^https?\b/i, 'http:', async () => (await import('./http.ts')).openDriver],
  [/^mcp:/i, 'mcp:COMMAND or mcp:URL', async () => (await import('./mcp.ts')).openDriver],
];

export async function openDriver(context: DriverContext): Promise<Driver> {
  const found = DRIVERS.find(([scheme]) => scheme.test(context.url));
  if (found) return (await found[2]())(context);
  const scheme = quote(context.url.split(':')[0]);
  throw new InputError(
    `There is no driver for ${scheme}. Use one of: ${DRIVERS.map(([, example]) => example).join(', ')}`,
  );
}
