import { channelTo } from '../../drivers/vda5050/broker.ts';
import { Vda5050Driver } from '../../drivers/vda5050/driver.ts';
import { printable } from '../../world/names.ts';
import { readVehicle } from '../fleet/vda5050-settings.ts';
import type { OpenDriver } from './registry.ts';

export const openDriver: OpenDriver = (context) => {
  const { broker, address, dialect } = readVehicle(context);
  return new Vda5050Driver({
    ...{ channel: channelTo(broker), address, dialect, stale: context.site.tolerance.stale },
    warn: (text) => process.stderr.write(`${printable(text)}\n`),
  });
};
