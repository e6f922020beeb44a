import * as z from 'zod';
import { readFile } from '../../authoring/reader/document.ts';
import * as field from '../../authoring/reader/fields.ts';
import { ControllerDriver } from '../../drivers/http/controller-driver.ts';
import { InputError } from '../../world/input-error.ts';
import type { OpenDriver } from './registry.ts';

const settingsSchema = z.strictObject({
  version: field.number.pipe(z.literal(1, 'this program reads settings of version 1')).optional(),
  reports: field.list(field.name).optional(),
  limits: field.list(field.name).optional(),
  until_arrival: field.list(field.name).optional(),
});

export const openDriver: OpenDriver = ({ url, settings }) => {
  if (!/^http:?$/i.test(url)) {
    throw new InputError(
      'The http: driver takes no address, since the controller connects to the gate. For an MCP server, use --from-mcp.',
    );
  }
  const { reports, limits, until_arrival: untilArrival } = settings ? readFile(settings, settingsSchema) : {};
  return new ControllerDriver({
    simulated: false,
    stops: true,
    reports: reports ?? 'any',
    limits: limits ?? 'any',
    untilArrival,
  });
};
