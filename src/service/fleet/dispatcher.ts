import { channelTo } from '../../drivers/vda5050/broker.ts';
import type { Desk } from '../../frontends/desk.ts';
import { StandIn } from '../../frontends/vda5050/stand-in.ts';
import { topicOf } from '../../protocols/vda5050/messages.ts';
import { InputError } from '../../world/input-error.ts';
import type { GateFolder } from '../folder.ts';
import { readVehicle } from './vda5050-settings.ts';

export interface DispatcherOptions {
  /** The address at which dispatchers look for the vehicle. `true` is the driver's own broker. */
  readonly vda5050?: string | boolean;
  readonly vda5050Settings?: string;
}

/** The VDA 5050 front end of one gate, not yet started, and the topic on which it takes orders. */
export function standInFor(
  folder: GateFolder,
  desk: Desk,
  options: DispatcherOptions,
): { standIn: StandIn; topic: string } {
  const { robot, driver, driver_settings: own } = folder.config;
  const isVehicle = /^mqtts?:/i.test(driver);
  if (options.vda5050 === true && !isVehicle)
    throw new InputError(`${robot} has no mqtt:// driver, so give the broker: --vda5050 mqtt://HOST:PORT/MANUFACTURER`);
  const {
    broker,
    standIn: address,
    dialect,
  } = readVehicle({
    url: typeof options.vda5050 === 'string' ? options.vda5050 : driver,
    settings: options.vda5050Settings ?? (isVehicle && own ? folder.locate(own) : undefined),
    ...{ robot, site: folder.site() },
  });
  return {
    standIn: new StandIn(desk, { channel: channelTo(broker), address, dialect }),
    topic: topicOf(address, 'order'),
  };
}
