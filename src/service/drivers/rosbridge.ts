import { RosbridgeDriver } from '../../drivers/rosbridge/driver.ts';
import { InputError } from '../../world/input-error.ts';
import { printable } from '../../world/names.ts';
import { readRosSettings } from '../rosbridge-settings.ts';
import type { OpenDriver } from './registry.ts';

export function checkRosbridgeUrl(url: string): URL {
  const parsed = URL.parse(url);
  if (parsed && /^wss?:\/\//i.test(url) && !parsed.hash) return parsed;
  throw new InputError('The address of rosbridge is a URL such as ws://127.0.0.1:9090.');
}

export const openDriver: OpenDriver = ({ url, site, settings }) =>
  new RosbridgeDriver({
    url: checkRosbridgeUrl(url).href,
    site,
    settings: readRosSettings(settings, site),
    warn: (text) => process.stderr.write(`${printable(text)}\n`),
  });
