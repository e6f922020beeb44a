import type { ConsoleEntry } from '../service/console-entry.ts';
import { openGateApi } from './gate-api.ts';
import { pageWith } from './page.ts';
import { Sessions } from './sessions.ts';

export const openConsole: ConsoleEntry['openConsole'] = (host, { origin }) => {
  const sessions = new Sessions();
  const api = openGateApi(host, { origin, sessions });
  return {
    fetch: pageWith(api.fetch).fetch,
    // In the fragment, the secret reaches no proxy's log, and a chat app's preview cannot spend it.
    signInLink: () => `${origin}/#link=${sessions.links.issue('once')}`,
    close: api.close,
  };
};
