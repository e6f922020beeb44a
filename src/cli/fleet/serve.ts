import { toDuration } from '../../authoring/reader/quantities.ts';
import type { DeskOptions } from '../../frontends/desk.ts';
import { loadConsole, type OpenConsole } from '../../service/console-entry.ts';
import type { DispatcherOptions } from '../../service/fleet/dispatcher.ts';
import { FleetFolder } from '../../service/fleet/fleet-folder.ts';
import { serveFleet } from '../../service/fleet/serve-fleet.ts';
import { ServiceLog } from '../../service/serve-log.ts';
import { InputError } from '../../world/input-error.ts';
import { usualOrigin } from '../console-origin.ts';
import { exitSoon, type ListenerOptions, listeningOf } from '../listener-options.ts';
import { report } from '../output.ts';
import { signalled } from '../planner-options.ts';
import { counted, type FleetOption } from './robots.ts';

/** Milliseconds: four renewals. */
const SHORTEST_LEASE = 1000;

interface Options extends FleetOption, ListenerOptions, DeskOptions, DispatcherOptions {
  readonly advertise?: string;
  readonly lease: string;
}

export async function serve(options: Options): Promise<void> {
  const lease = toDuration(options.lease);
  if (!lease.ok || lease.value < SHORTEST_LEASE)
    throw new InputError(`--lease: ${lease.ok ? 'it must be at least 1s' : lease.problem}`);
  const interrupted = signalled();
  const log = options.log ? new ServiceLog() : undefined;
  const fleet = new FleetFolder(options.fleet);
  const service = await serveFleet(fleet, { ...options, ...listeningOf(options), lease: lease.value, log });
  const { url, port, robots, served } = service;
  let page: OpenConsole | undefined;
  try {
    if (options.console !== false) {
      const origin = options.consoleOrigin ?? usualOrigin(url, options.tlsCert);
      page = (await loadConsole()).openFleetConsole(service.view, { origin });
      await service.mount(page.fetch);
    }
    const link = page?.signInLink();
    const lines = [
      `Serving ${counted(robots)} at ${url}${served < robots ? `, ${served} of them from this process so far` : ''}. Ctrl-C stops the robots that it holds.`,
      `  actions    POST ${url}/robots/NAME/v1/actions, with the token in ${options.fleet}/robots/NAME/planner.token`,
      ...(link ? [`  console    ${link}`] : []),
    ];
    report(options, { url, port, robots, served, console: link }, lines.join('\n'));
    await interrupted;
  } finally {
    await service.close();
    page?.close();
    exitSoon();
  }
}
