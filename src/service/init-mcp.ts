import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Tool } from '@modelcontextprotocol/client';
import { parseDocument, stringify } from 'yaml';
import { readText } from '../authoring/reader/text-file.ts';
import { parseSite } from '../authoring/site.ts';
import { Connection, pinOf } from '../drivers/mcp/connection.ts';
import type { McpSettings } from '../drivers/mcp/mcp-driver.ts';
import { type DraftType, draftType } from '../protocols/mcp-tools.ts';
import { InputError, messageOf } from '../world/input-error.ts';
import { isName, printable, quote } from '../world/names.ts';
import { endpointOf, MCP_SETTINGS_VERSION } from './drivers/mcp.ts';
import type { GateFolder } from './folder.ts';
import { type InitOptions, initGate } from './init.ts';

export interface Drafted {
  readonly folder: GateFolder;
  readonly actions: readonly string[];
  /** What the operator should know or decide. */
  readonly notes: readonly string[];
}

/** In order of preference. A looser pattern would take `stop_recording` for the robot's stop. */
const STOP_NAMES = [
  'stop',
  'stoprobot',
  'robotstop',
  'stopmotion',
  'stopmoving',
  'stopmovement',
  'halt',
  'emergencystop',
  'estop',
];
/** These names mean something to the gate or to its MCP front end. */
const RESERVED = ['stop', 'drive', 'wait', 'mission_status', 'action_status', 'request_authority'];
const MAX_DESCRIPTION = 1000;
/** The gate opens for no real robot without a safety rule. */
const NEW_SITE = 'name: site\nsafety: { max_speed: 0.5 }\n';

const SETTINGS_HEAD = `# Drafted from the robot's MCP server. Read each description: the planner is shown it.
# A tool that is not listed, or whose arguments no longer match its pin, is never called.
# Optional: state: { tool: get_state, keys: [pose, battery], every: 250ms } trusts one tool's result.
`;

async function toolsAt(server: string): Promise<readonly Tool[]> {
  const connection = new Connection(endpointOf(server, process.cwd()));
  try {
    return (await connection.list()).tools;
  } catch (error) {
    throw new InputError(`The MCP server cannot be reached: ${messageOf(error)}`);
  } finally {
    await connection.close();
  }
}

function stopAmong(tools: readonly Tool[]): Tool | undefined {
  const candidates = tools.filter(({ inputSchema }) => !inputSchema.required?.length);
  return STOP_NAMES.flatMap((wanted) =>
    candidates.filter(({ name }) => name.toLowerCase().replace(/[-_]/g, '') === wanted),
  )[0];
}

/** Makes a gate in front of an MCP server. The drafted action types go into the gate's own copy of the site. */
export async function initFromMcp(
  path: string,
  server: string,
  options: Omit<InitOptions, 'site'> & { readonly site?: string },
): Promise<Drafted> {
  const original = options.site === undefined ? NEW_SITE : readText(options.site);
  parseSite(original, options.site);
  const site = parseDocument(original);
  const tools = await toolsAt(server);
  const stop = stopAmong(tools);
  const notes = [
    stop
      ? `A stop calls the tool ${stop.name}.`
      : 'NO tool was recognised as a stop. Name one under `stop` in the settings, or else missions must say `unenforced: [stop]`.',
  ];
  const mapped: Record<string, McpSettings['tools'][string]> = {};
  const limits = new Set<string>();
  /** Why the tool is left out, if it is. */
  const add = (tool: Tool): string | undefined => {
    const action = RESERVED.includes(tool.name) ? `robot_${tool.name}` : tool.name;
    if (!isName(action) || Object.hasOwn(mapped, action)) return 'its name cannot be that of an action';
    const draft = draftType(action, tool.inputSchema);
    if (!site.hasIn(['actions', action])) {
      const problem = draft.ok ? faultIn(original, options.site, action, draft.value.type) : draft.problem;
      if (!draft.ok || problem) return problem;
      if (!site.get('actions')) site.set('actions', site.createNode({}));
      site.setIn(['actions', action], site.createNode(draft.value.type, { flow: true }));
      if (draft.value.closed.length > 0)
        notes.push(`${action} is never given ${draft.value.closed.map(quote).join(', ')}.`);
    }
    for (const [name, { type }] of Object.entries(draft.ok ? draft.value.type.args : {}))
      if (type === 'number') limits.add(name);
    const description = printable((tool.description ?? '').replace(/\s+/g, ' ').trim()).slice(0, MAX_DESCRIPTION);
    mapped[action] = { tool: tool.name, pin: pinOf(tool), description: description || undefined };
    return undefined;
  };
  for (const tool of tools) {
    const problem = tool !== stop && add(tool);
    if (problem) notes.push(`${quote(tool.name)} is left out: ${problem}.`);
  }

  const settings = {
    version: MCP_SETTINGS_VERSION,
    folder: process.cwd(),
    stop: stop && { tool: stop.name },
    tools: mapped,
  };
  const closed = { limits: [...limits], resources: [], prompts: [], env: [] };
  using scratch = mkdtempDisposableSync(join(tmpdir(), 'authguard-'));
  const [driverSettings, newSite] = [join(scratch.path, 'mcp.yaml'), join(scratch.path, 'site.yaml')];
  writeFileSync(driverSettings, SETTINGS_HEAD + stringify({ ...settings, ...closed }, { lineWidth: 0 }));
  writeFileSync(newSite, original);
  const folder = await initGate(path, {
    ...options,
    site: options.site ?? newSite,
    driver: `mcp:${server}`,
    driverSettings,
  });
  const [sitePath, settingsPath] = [folder.config.site, folder.config.driver_settings as string].map((file) =>
    join(path, file),
  );
  writeFileSync(sitePath as string, site.toString({ lineWidth: 0 }));
  notes.push(`Review ${sitePath} and ${settingsPath}. Sign missions with --site ${sitePath}.`);
  return { folder, actions: Object.keys(mapped), notes };
}

/** What the site's reader would say of a drafted type, such as a default outside its own bounds. */
function faultIn(siteText: string, file: string | undefined, action: string, type: DraftType): string | undefined {
  const written = parseDocument(siteText).toJS();
  try {
    parseSite(JSON.stringify({ ...written, actions: { ...written.actions, [action]: type } }), file);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.problems[0]?.message;
    throw error;
  }
}
