import { channelTo } from '../../drivers/vda5050/broker.ts';
import type { Desk } from '../../frontends/desk.ts';
import { StandIn } from '../../frontends/vda5050/stand-in.ts';
import { topicOf } from '../../protocols/vda5050/messages.ts';
import { InputError } from '../../world/input-error.ts';
import type { GateFolder } from '../folder.ts';
import { readVehicle, type Vehicle } from './vda5050-settings.ts';

export interface DispatcherOptions {
  /** The address at which dispatchers look for the vehicle. `true` is the driver's own broker. */
  readonly vda5050?: string | boolean;
  readonly vda5050Settings?: string;
}

/** Where a gate's dispatcher is. Throws if the options do not say. */
function dispatcherOf(folder: GateFolder, { vda5050, vda5050Settings }: DispatcherOptions): Vehicle {
  const { robot, driver, driver_settings: own } = folder.config;
  const isVehicle = /^mqtts?:/i.test(driver);
  if (vda5050 === true && !isVehicle)
    throw new InputError(`${robot} has no mqtt:// driver, so give the broker: --vda5050 mqtt://HOST:PORT/MANUFACTURER`);
  const url = typeof vda5050 === 'string' ? vda5050 : driver;
  const settings = vda5050Settings ?? (isVehicle && own ? folder.locate(own) : undefined);
  return readVehicle({ url, settings, robot, site: folder.site() });
}

/** The VDA 5050 front end of one gate, not yet started, and the topic on which it takes orders. */
export function standInFor(
  folder: GateFolder,
  desk: Desk,
  options: DispatcherOptions,
): { standIn: StandIn; topic: string } {
  const { broker, standIn: address, dialect } = dispatcherOf(folder, options);
  return {
    standIn: new StandIn(desk, { channel: channelTo(broker), address, dialect }),
    topic: topicOf(address, 'order'),
  };
}

/** Before a replica takes any robot. Two gates at one address would both carry out its orders. */
export function checkDispatchers(folders: readonly GateFolder[], options: DispatcherOptions): void {
  const addresses = folders
    .map((folder) => dispatcherOf(folder, options))
    .map(({ broker, standIn }) => `${broker.url} ${topicOf(standIn, 'order')}`);
  if (new Set(addresses).size < addresses.length)
    throw new InputError('Two robots would take the same orders. Leave the serial number out of --vda5050.');
}
