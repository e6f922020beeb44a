import { counted } from '../../authoring/reader/quantities.ts';
import type { DeskOptions } from '../../frontends/desk.ts';
import { loadConsole, type OpenConsole } from '../../service/console-entry.ts';
import type { DispatcherOptions } from '../../service/fleet/dispatcher.ts';
import { FleetFolder } from '../../service/fleet/fleet-folder.ts';
import { serveFleet } from '../../service/fleet/serve-fleet.ts';
import { ServiceLog } from '../../service/serve-log.ts';
import { usualOrigin } from '../console-origin.ts';
import { signalled } from '../interrupt.ts';
import { exitSoon, type ListenerOptions, listeningOf } from '../listener-options.ts';
import { report } from '../output.ts';
import type { FleetOption } from './robots.ts';

interface Options extends FleetOption, ListenerOptions, DeskOptions, DispatcherOptions {
  readonly advertise?: string;
  readonly lease: number;
}

export async function serve(options: Options): Promise<void> {
  const interrupted = signalled();
  const log = options.log ? new ServiceLog() : undefined;
  const fleet = new FleetFolder(options.fleet);
  const service = await serveFleet(fleet, { ...options, ...listeningOf(options), log });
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
      `Serving ${counted(robots, 'robot')} at ${url}${served < robots ? `, ${served} of them from this process so far` : ''}. Ctrl-C stops the robots that it holds.`,
      `  actions    POST ${options.advertise ?? url}/robots/NAME/v1/actions, with the token in ${options.fleet}/robots/NAME/planner.token`,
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
