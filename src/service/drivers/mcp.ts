import { resolve } from 'node:path';
import { parse } from 'shell-quote';
import * as z from 'zod';
import { readFile } from '../../authoring/reader/document.ts';
import * as field from '../../authoring/reader/fields.ts';
import type { Endpoint } from '../../drivers/mcp/connection.ts';
import { McpDriver } from '../../drivers/mcp/mcp-driver.ts';
import { refusePlainHttp } from '../../protocols/loopback.ts';
import { InputError } from '../../world/input-error.ts';
import type { OpenDriver } from './registry.ts';

export const MCP_SETTINGS_VERSION = 1;

const texts = field
  .list(field.text)
  .nullish()
  .transform((list) => list ?? []);
const settingsSchema = z.strictObject({
  version: field.number.pipe(
    z.literal(MCP_SETTINGS_VERSION, `this program reads settings of version ${MCP_SETTINGS_VERSION}`),
  ),
  folder: field.text.optional(),
  env: texts,
  tools: field.table(z.strictObject({ tool: field.text, pin: field.text, description: field.text.optional() })),
  stop: z.strictObject({ tool: field.text, args: z.record(z.string(), z.unknown()).optional() }).optional(),
  state: z
    .strictObject({ tool: field.text, keys: field.list(field.name), every: field.positiveDuration.default(250) })
    .optional(),
  limits: texts,
  resources: texts,
  prompts: texts,
});

/** `server` is a URL, or a command line that may start with NAME=value. No shell runs it. */
export function endpointOf(server: string, folder: string, passed: readonly string[] = []): Endpoint {
  if (/^https?:\/\//i.test(server) && URL.canParse(server)) {
    const token = process.env.AUTHGUARD_MCP_TOKEN;
    if (token) refusePlainHttp(server, 'an MCP server with a token');
    return { url: new URL(server), token };
  }
  const words = parse(server, (name) => `$${name}`);
  const start = words.findIndex((word) => typeof word !== 'string' || !/^\w+=/.test(word));
  if (start < 0 || !words.every((word) => typeof word === 'string')) {
    throw new InputError(
      'An MCP server is a URL, or one command with its arguments. For a pipe or a pattern, use a script.',
    );
  }
  const env = Object.fromEntries([
    ...passed.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
    ...words.slice(0, start).map((word) => word.split(/=(.*)/s)),
  ]);
  return { command: words[start] as string, args: words.slice(start + 1), folder, env };
}

export const openDriver: OpenDriver = ({ url, folder, settings: file }) => {
  if (!file) throw new InputError('The mcp: driver needs settings. `authguard init --from-mcp` drafts them.');
  const settings = readFile(file, settingsSchema);
  return new McpDriver(
    endpointOf(url.slice('mcp:'.length).trim(), resolve(folder, settings.folder ?? '.'), settings.env),
    settings,
  );
};
