import { setTimeout as sleep } from 'node:timers/promises';
import { type CallToolResult, ProtocolError } from '@modelcontextprotocol/client';
import type { Abilities, Command, Driver, ReportedOutcome, RobotLink } from '../../gate/driver.ts';
import { textIn, type Upstream } from '../../protocols/mcp.ts';
import { argumentsFor } from '../../protocols/mcp-tools.ts';
import { InputError, messageOf } from '../../world/input-error.ts';
import { own } from '../../world/names.ts';
import type { StateReport } from '../../world/state.ts';
import { isObject, parseStrictJson } from '../../world/strict-json.ts';
import { Connection, type Endpoint, type Listing, pinOf } from './connection.ts';

export interface McpSettings {
  /** By action. A tool that is not here is never called. */
  readonly tools: Readonly<
    Record<string, { readonly tool: string; readonly pin: string; readonly description?: string }>
  >;
  readonly stop?: { readonly tool: string; readonly args?: Readonly<Record<string, unknown>> };
  /** The one tool whose result the operator trusts, and the keys that are taken from it. */
  readonly state?: { readonly tool: string; readonly keys: readonly string[]; readonly every: number };
  readonly limits: readonly string[];
  readonly resources: readonly string[];
  readonly prompts: readonly string[];
}

/** Milliseconds. The gate's own timeout ends a call, so the SDK's is as long as a timer can be. */
const NO_TIMEOUT = 2 ** 31 - 1;
const SECOND_STOP = 250;
/** A list of tools that has waited longer than this for a slow disk is read again. */
const LISTING_LIFETIME = 20;
const KEPT_RESULTS = 16;

/** Puts the gate in front of a robot's own MCP server. An action lasts as long as its tool call. */
export class McpDriver implements Driver {
  readonly abilities: Abilities;
  readonly upstream: Upstream;
  readonly #connection: Connection;
  readonly #settings: McpSettings;
  readonly #calls = new Map<number, AbortController>();
  readonly #results = new Map<number, CallToolResult>();
  #link!: RobotLink;
  /** The latest action that may move the robot. A drafted type does not say whether it does. */
  #motion: number | undefined;
  /** Asked for while the record of the next action is being stored. */
  #early: Promise<Listing | undefined> | undefined;
  /** A stop that is on its way, and that no action has followed. */
  #stopping: Promise<void> | undefined;
  #lastStop: Promise<unknown> | undefined;
  /** Resolves once it has been sent, or an action has taken its place. */
  #secondStop: Promise<void> | undefined;
  #readings = { asked: 0, taken: 0 };
  #isClosed = false;

  constructor(endpoint: Endpoint, settings: McpSettings) {
    this.#connection = new Connection(endpoint);
    this.#settings = settings;
    const { tools, stop, state, limits, resources, prompts } = settings;
    this.abilities = { simulated: false, stops: stop !== undefined, reports: state?.keys ?? [], limits };
    this.upstream = {
      descriptions: Object.fromEntries(
        Object.entries(tools).flatMap(([action, { description }]) => (description ? [[action, description]] : [])),
      ),
      resources: resources.map((uri) => ({ uri, name: uri, description: "A resource of the robot's server" })),
      prompts: prompts.map((name) => ({ name, description: "A prompt of the robot's server" })),
      resultOf: (id) => this.#results.get(id),
      readResource: (uri) => (resources.includes(uri) ? this.#readResource(uri) : undefined),
      getPrompt: (name) => (prompts.includes(name) ? this.#getPrompt(name) : undefined),
    };
  }

  async start(link: RobotLink): Promise<void> {
    this.#link = link;
    await this.#connection.client().catch((error) => {
      throw new InputError(`The robot's MCP server cannot be reached: ${messageOf(error)}`);
    });
    await this.#poll();
  }

  prepare(action: string): void {
    if (own(this.#settings.tools, action)) this.#early = this.#connection.list().catch(() => undefined);
  }

  async send(command: Command): Promise<void> {
    const { id, action, type, replaces } = command;
    // The gate keeps the time of a wait itself.
    if (action === 'wait' && !own(this.#settings.tools, action)) return;
    this.#calls.get(replaces ?? id)?.abort();
    this.#secondStop = undefined;
    this.#stopping = undefined;
    if (!type.concurrent) this.#motion = id;
    const call = new AbortController();
    this.#calls.set(id, call);
    try {
      const [outcome, detail] = await this.#perform(command, call.signal);
      // The gate ends a drive when its hold lapses, however soon the tool returns.
      const isHeld = action === 'drive' && outcome === 'succeeded';
      if (!call.signal.aborted && !isHeld) this.#link.outcome(id, outcome, detail);
    } catch (error) {
      if (!call.signal.aborted) throw error;
    } finally {
      if (this.#calls.get(id) === call) this.#calls.delete(id);
    }
  }

  /** Many servers go on with a call that is cancelled, so a cancelled motion gets the stop tool too. */
  cancel(id: number): Promise<void> | undefined {
    const call = this.#calls.get(id);
    call?.abort();
    if (id !== this.#motion) return undefined;
    if (call) this.#stopAgainSoon();
    return this.#callStop();
  }

  stop(): Promise<void> {
    if (this.#calls.size > 0) this.#stopAgainSoon();
    for (const call of this.#calls.values()) call.abort();
    return this.#callStop();
  }

  async close(): Promise<void> {
    await this.#secondStop;
    this.#isClosed = true;
    await this.#lastStop;
    await this.#connection.close();
  }

  /** Throws if the tool may or may not have run. */
  async #perform(command: Command, signal: AbortSignal): Promise<[ReportedOutcome, string]> {
    const mapped = own(this.#settings.tools, command.action);
    if (!mapped) return ['failed', `The robot's server has no tool for ${command.action}.`];
    const listing = await this.#freshListing();
    if (!listing) return ['halted', "The robot's server cannot be reached, so nothing was sent."];
    const { client, tools } = listing;
    const [tool, twin] = tools.filter(({ name }) => name === mapped.tool);
    if (!tool || twin || pinOf(tool) !== mapped.pin) {
      return [
        'failed',
        `The tool ${mapped.tool} is gone or has changed since the gate was set up, so it was not called.`,
      ];
    }
    const given = argumentsFor(tool.inputSchema, command);
    if (!given.ok) return ['failed', `The tool ${mapped.tool} was not called: ${given.problem}.`];
    signal.throwIfAborted();
    // A result that does not fit its own schema must not make an action that ran look like one that did not.
    const options = { signal, timeout: NO_TIMEOUT, toolDefinition: { ...tool, outputSchema: undefined } };
    const result = await client.callTool({ name: tool.name, arguments: given.value }, options).catch(asToolError);
    const text = textIn(result.content) || (JSON.stringify(result.structuredContent) ?? '');
    if (text) this.#link.observe('tool', text);
    if (this.#results.size >= KEPT_RESULTS) this.#results.delete(this.#results.keys().next().value as number);
    this.#results.set(command.id, result);
    await this.#readState();
    return [result.isError ? 'failed' : 'succeeded', text];
  }

  /**
   * Each call has a list of its own, read after the action was decided. MCP does not oblige a server to announce a
   * change: `listChanged` is optional, and even with it the notice is only a SHOULD.
   */
  async #freshListing(): Promise<Listing | undefined> {
    const asked = this.#early;
    this.#early = undefined;
    const early = await asked;
    const isFresh = early?.client.transport && performance.now() - early.time <= LISTING_LIFETIME;
    return isFresh ? early : this.#connection.list().catch(() => undefined);
  }

  /** Over HTTP, a stop may overtake the call that it is meant to end. */
  #stopAgainSoon(): void {
    const second = sleep(SECOND_STOP).then(() => {
      if (this.#secondStop === second) this.#callStop().catch(() => {});
    });
    this.#secondStop = second;
  }

  /** The stop tool is called whatever its schema has become. */
  #callStop(): Promise<void> {
    const { stop } = this.#settings;
    if (!stop || this.#isClosed) return Promise.resolve();
    if (this.#stopping) return this.#stopping;
    const stopping = this.#connection.quickCall(stop.tool, stop.args).then(() => {});
    const settled = (): void => {
      if (this.#stopping === stopping) this.#stopping = undefined;
    };
    this.#stopping = stopping;
    this.#lastStop = stopping.then(settled, settled);
    return stopping;
  }

  async #poll(): Promise<void> {
    const { state } = this.#settings;
    if (!state || this.#isClosed) return;
    await this.#readState();
    setTimeout(() => this.#poll(), state.every).unref();
  }

  async #readState(): Promise<void> {
    const { state } = this.#settings;
    if (!state) return;
    const number = ++this.#readings.asked;
    try {
      const { structuredContent, content } = await this.#connection.quickCall(state.tool);
      // An older reading that arrives late must not put the robot back.
      if (number < this.#readings.taken) return;
      this.#readings.taken = number;
      const json = parseStrictJson(textIn(content), Infinity);
      const reading = [json.ok && json.value, structuredContent].find(isObject) ?? {};
      this.#link.state(Object.fromEntries(state.keys.map((key) => [key, own(reading, key) ?? null])) as StateReport);
    } catch (error) {
      // State that cannot be read goes stale, which denies. Only the first reading can show a wrong setting.
      if (number === 1) process.emitWarning(`the tool ${state.tool} gave no state: ${messageOf(error)}`);
    }
  }

  async #readResource(uri: string): NonNullable<ReturnType<Upstream['readResource']>> {
    const { contents } = await (await this.#connection.client()).readResource({ uri }, { cacheMode: 'bypass' });
    this.#link.observe('retrieval', textIn(contents));
    return { contents };
  }

  /** The planner's arguments are not passed on: nothing unchecked reaches the robot's server. */
  async #getPrompt(name: string): NonNullable<ReturnType<Upstream['getPrompt']>> {
    const { messages } = await (await this.#connection.client()).getPrompt({ name });
    this.#link.observe('retrieval', textIn(messages.map(({ content }) => content)));
    return { messages };
  }
}

/** The server answered, and said no. */
function asToolError(error: unknown): CallToolResult {
  if (!(error instanceof ProtocolError)) throw error;
  return { isError: true, content: [{ type: 'text', text: error.message }] };
}
