import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { Agent, type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import * as authguard from '../../../src/index.ts';
import { connectToOwner } from '../../../src/service/control-socket.ts';
import { type Controls, remoteControls } from '../../../src/service/controls.ts';
import { GateFolder } from '../../../src/service/folder.ts';
import { PASSWORD } from '../../../test/support/fleet-servers.ts';
import type { Bench } from '../../measure.ts';
import { type Inputs, JAM, ROBOT } from './inputs.ts';

// Extra certificates are read at every start of Node, which would pad each command.
const { NODE_EXTRA_CA_CERTS: _unread, ...inherited } = process.env;
const env = { ...inherited, AUTHGUARD_MQTT_PASSWORD: PASSWORD };
const ENDED_BY_GATE = ['drive', 'wait', JAM];
const agent = new Agent({ keepAlive: true, timeout: 2000 });

type Report = Parameters<authguard.RobotLink['state']>[0];

/** A gate, and its robot's way to report. */
export interface Operated<Gate = authguard.Gate | Controls> {
  readonly gate: Gate;
  report(state: Report): unknown;
}

/** The inputs of one size, with one gate that the library holds and one that `authguard serve` does. Both robots finish at once. */
export class Stage {
  readonly inputs: Inputs;
  /** Called last to first at the end. */
  readonly closing: (() => unknown)[] = [];
  readonly command: string;
  readonly seed: number;
  addresses = { url: '', console: '', rosbridge: '', broker: '' };

  constructor(bench: Bench, inputs: Inputs) {
    this.inputs = inputs;
    this.command = bench.command;
    this.seed = bench.seed;
  }

  path = (file: string): string => join(this.inputs.folder, file);
  read = (file: string): string => readFileSync(this.path(file), 'utf8');
  /** Gives the file's name. */
  write = (file: string, content: string): string => {
    writeFileSync(this.path(file), content, { mode: 0o600 });
    return file;
  };
  token = (holder: 'planner' | 'robot' | 'monitor'): string => this.read(`gate/${holder}.token`).trim();
  key = (person: string): authguard.SigningKey => authguard.signingKeyFromFile(this.read(`${person}.key`));

  /** What the command prints. It throws on another exit status. */
  async run(words: string, expected = 0): Promise<string> {
    const child = spawn(process.execPath, [this.command, ...words.split(' ')], { cwd: this.inputs.folder, env });
    const [out, error, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    if (status !== expected) throw new Error(`authguard ${words} exited ${status}: ${out.slice(-500)}${error}`);
    return out + error;
  }

  /** Starts a command that serves, and gives the first line that it prints. */
  async start(words: string): Promise<{ line: string; stop(): Promise<unknown> }> {
    const child = spawn(process.execPath, [this.command, ...words.split(' ')], { cwd: this.inputs.folder, env });
    const exited = once(child, 'exit');
    const stop = (): Promise<unknown> => (child.kill() ? exited : Promise.resolve());
    this.closing.push(stop);
    let said = '';
    child.stderr.on('data', (more) => (said = `${said}${more}`.slice(-2000)));
    const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
    if (line === undefined) throw new Error(`authguard ${words} ended: ${said}`);
    return { line, stop };
  }

  /** The first line, once the command has been stopped again. */
  async startAndStop(words: string): Promise<string> {
    const { line, stop } = await this.start(words);
    await stop();
    return line;
  }

  /** A GET without a body. It throws on any status but success. */
  async fetch(route: string, token: string, body?: string | object, type = 'application/json'): Promise<string> {
    const response = await this.#request(route, token, body, type);
    const answer = await text(response);
    if (Number(response.statusCode) >= 300) throw new Error(`${route} answered ${response.statusCode}: ${answer}`);
    return answer;
  }

  async #request(route: string, token: string, body?: string | object, type = ''): Promise<IncomingMessage> {
    const headers = { authorization: `Bearer ${token}`, 'content-type': type };
    const sent = request(this.addresses.url + route, { agent, method: body ? 'POST' : 'GET', headers });
    return (await once(sent.end(typeof body === 'object' ? JSON.stringify(body) : body), 'response'))[0];
  }

  async init(): Promise<void> {
    for (const person of ['operator', 'supervisor']) await this.run(`key new ${person} --no-passphrase`);
    for (const gate of ['own', 'gate']) await this.run(`init ${gate} ${INIT}`);
  }

  /** With its anchor, which lies beside it. */
  copy(gate: string, name: string): void {
    const { file } = new GateFolder(this.path(gate)).config.anchor;
    cpSync(this.path(gate), this.path(name), { recursive: true });
    cpSync(join(this.path(gate), file), this.path(`${name}.anchor`));
    this.write(`${name}/gate.yaml`, this.read(`${gate}/gate.yaml`).replace(file, `../${name}.anchor`));
  }

  async open(folder: string): Promise<Operated<authguard.Gate>> {
    const idle = (): void => {};
    const send = (command: authguard.Command): void => {
      if (ENDED_BY_GATE.includes(command.action)) return;
      queueMicrotask(() => {
        gate.link.state(arrival(command));
        gate.link.outcome(command.id, 'succeeded');
      });
    };
    const abilities = { simulated: false, reports: ['pose'], limits: 'any', stops: true } as const;
    const driver = { abilities, send, start: idle, cancel: idle, stop: idle, close: idle };
    const gate = await authguard.openGate(this.path(folder), { driver });
    return { gate, report: (state) => gate.link.state(state) };
  }

  async serve(broker: string): Promise<Operated> {
    const sockets = `--port 0 --rosbridge-port 0 --vda5050 ${broker}/size-${this.inputs.size} --vda5050-settings vda5050.yaml`;
    const { line } = await this.start(`serve --json --max-rate 1e9 ${sockets}`);
    this.addresses = { ...JSON.parse(line), broker };

    const folder = new GateFolder(this.path('gate'));
    const token = this.token('robot');
    const commands = await this.#request('/v1/commands', token);
    commands.socket.setTimeout(0);
    createInterface(commands)
      .on('error', () => {})
      .on('line', (json) => {
        const command = JSON.parse(json);
        if (command.type !== 'action' || ENDED_BY_GATE.includes(command.action)) return;
        void this.fetch('/v1/outcomes', token, { id: command.id, outcome: 'succeeded', state: arrival(command) });
      });
    const socket = await connectToOwner(folder);
    const owner = socket && (await remoteControls(socket));
    if (!owner) throw new Error('the served gate does not answer');
    return { gate: owner.controls, report: (state) => this.fetch('/v1/state', token, state) };
  }
}

export const INIT = `--robot ${ROBOT} --site site.yaml --operator operator.pub --supervisor supervisor.pub --driver http: --driver-settings robot.yaml`;

function arrival({ targets }: authguard.Command): Report {
  const point = targets.at(-1)?.point;
  return point ? { pose: { x: point.x, y: point.y } } : {};
}
