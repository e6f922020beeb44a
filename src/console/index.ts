import type { ConsoleEntry, OpenConsole } from '../service/console-entry.ts';
import { openFleetApi } from './fleet-api.ts';
import { type GateApi, type GateApiOptions, openGateApi } from './gate-api.ts';
import { pageWith } from './page.ts';
import { Sessions } from './sessions.ts';

function consoleOf(origin: string, open: (options: GateApiOptions) => GateApi): OpenConsole {
  const sessions = new Sessions();
  const api = open({ origin, sessions });
  return {
    fetch: pageWith(api.fetch).fetch,
    // In the fragment, the secret reaches no proxy's log, and a chat app's preview cannot spend it.
    signInLink: () => `${origin}/#link=${sessions.links.issue('once')}`,
    close: api.close,
  };
}

export const openConsole: ConsoleEntry['openConsole'] = (host, { origin }) =>
  consoleOf(origin, (options) => openGateApi(host, options));

export const openFleetConsole: ConsoleEntry['openFleetConsole'] = (fleet, { origin }) =>
  consoleOf(origin, (options) => openFleetApi(fleet, options));

export const serveDemo: ConsoleEntry['serveDemo'] = async ({ port }) =>
  (await import('./demo/server.ts')).serveDemo(port);
