import { hash } from 'node:crypto';
import {
  type CallToolResult,
  Client,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import { getDefaultEnvironment, StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { IDENTITY, textIn } from '../../protocols/mcp.ts';
import { canonical } from '../../signing/envelope.ts';
import { messageOf } from '../../world/input-error.ts';

/** Where a robot's MCP server is. */
export type Endpoint =
  | { readonly url: URL; readonly token?: string }
  | {
      readonly command: string;
      readonly args: readonly string[];
      readonly folder: string;
      /** Beside the few, such as PATH, that every server gets. */
      readonly env: Readonly<Record<string, string>>;
    };

/** What one connection's server offered. Another connection may lead to another server. */
export interface Listing {
  readonly client: Client;
  readonly tools: readonly Tool[];
  /** When it came, by `performance.now`. */
  readonly time: number;
}

/** Milliseconds. A first `npx` or `uvx` downloads the server. */
const CONNECT_DEADLINE = 60_000;
const QUICK_DEADLINE = 5000;
const KEPT_ERROR_LENGTH = 500;

/** Names what a tool takes. Its description may change: no planner is shown the server's present one. */
export function pinOf({ inputSchema }: Tool): string {
  return `sha256:${hash('sha256', canonical(inputSchema))}`;
}

/** A line to a robot's MCP server. It connects when it is needed, and again after a loss. Nothing is replayed. */
export class Connection {
  readonly #endpoint: Endpoint;
  #client: Promise<Client> | undefined;
  #isClosed = false;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  client(): Promise<Client> {
    if (this.#isClosed) return Promise.reject(new Error('the driver is closed'));
    if (this.#client) return this.#client;
    const connecting = connect(this.#endpoint);
    const forget = (): void => {
      if (this.#client === connecting) this.#client = undefined;
    };
    connecting.then((client) => Object.assign(client, { onclose: forget }), forget);
    this.#client = connecting;
    return connecting;
  }

  /** The server's tools at this moment. */
  list(): Promise<Listing> {
    return this.#repeatable(async (client) => {
      const { tools } = await client.listTools(undefined, { cacheMode: 'bypass' });
      return { client, tools, time: performance.now() };
    });
  }

  /** For a stop or a reading, which may be sent twice. Rejects unless the tool succeeds promptly. */
  async quickCall(name: string, args: Readonly<Record<string, unknown>> = {}): Promise<CallToolResult> {
    const options = { timeout: QUICK_DEADLINE, toolDefinition: { name, inputSchema: { type: 'object' as const } } };
    const result = await this.#repeatable((client) => client.callTool({ name, arguments: args }, options));
    if (result.isError) throw new Error(textIn(result.content));
    return result;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#client?.catch(() => undefined))?.close();
  }

  /** A server that has restarted no longer knows the session, and says so with an HTTP error. */
  async #repeatable<Result>(ask: (client: Client) => Promise<Result>): Promise<Result> {
    const client = await this.client();
    try {
      return await ask(client);
    } catch (error) {
      if (!(error instanceof SdkHttpError && [400, 404].includes(error.status))) throw error;
      await client.close();
      return ask(await this.client());
    }
  }
}

/** The client offers the server nothing: no sampling, no elicitation and no roots. */
async function connect(endpoint: Endpoint): Promise<Client> {
  let complaint = '';
  let transport: Transport;
  if ('url' in endpoint) {
    const headers = endpoint.token === undefined ? undefined : { authorization: `Bearer ${endpoint.token}` };
    transport = new StreamableHTTPClientTransport(endpoint.url, { requestInit: { headers } });
  } else {
    const { command, args, folder: cwd, env } = endpoint;
    const stdio = new StdioClientTransport({
      command,
      args: [...args],
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
      stderr: 'pipe',
    });
    stdio.stderr?.on('data', (chunk: Buffer) => {
      complaint = (complaint + chunk.toString()).slice(-KEPT_ERROR_LENGTH);
    });
    transport = stdio;
  }
  // Over stdio the SDK would probe the revision with a second copy of the server, and two must not share a robot.
  const client = new Client(IDENTITY, { versionNegotiation: { mode: 'url' in endpoint ? 'auto' : 'legacy' } });
  try {
    await client.connect(transport, { timeout: CONNECT_DEADLINE });
    return client;
  } catch (error) {
    await client.close();
    throw new Error(`${messageOf(error)}${complaint && `. It said: ${complaint.trim()}`}`);
  }
}
