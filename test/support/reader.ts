import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { freePort, until } from './fleet-servers.ts';
import { commandsOf, shellBlocksOf } from './manual.ts';

/** What a command would ask on a terminal, and the ports that it would take by default. */
const IMPLIED = [
  [/^authguard (mission (sign|grant)|approve)\b/, '--yes'],
  [/^authguard (serve|fleet serve|quickstart)\b/, '--port 7410'],
  [/^authguard quickstart\b/, '--rosbridge-port 9090'],
  [/^authguard simulate\b/, '--port 9091'],
] as const;
const KEEPS_RUNNING = /^keeps running\b/;

/**
 * The test of a page. It fails unless `read` has followed every shell block that the page does not excuse, and
 * `test/docs/coverage.test.ts` fails for a page with such blocks and no `guide`.
 */
export function guide(page: string, read: (reader: Reader) => Promise<void>) {
  test(`a reader can follow ${page}`, async () => {
    const reader = new Reader(page, { 7410: await freePort(), 9090: await freePort(), 9091: await freePort() });
    onTestFinished(() => reader.leave());
    await read(reader);
    expect(reader.unread).toEqual([]);
  }, 300_000);
}

/** Types a page's commands, as they stand, into a copy of `examples/` in which the package is installed. */
class Reader {
  readonly unread;
  readonly env = {};
  folder: string;
  readonly #page: string;
  readonly #scratch = mkdtempSync(join(tmpdir(), 'authguard-manual-'));
  readonly #standIns = new Map();
  readonly #running = new Map();
  readonly #ports;

  constructor(page, ports) {
    this.#page = page;
    this.#ports = ports;
    this.unread = shellBlocksOf(page).filter(({ excuse }) => !excuse);
    const bin = join(this.#scratch, 'node_modules/.bin');
    mkdirSync(bin, { recursive: true });
    symlinkSync(resolve('.'), join(bin, '../authguard-r'));
    symlinkSync(resolve(JSON.parse(readFileSync('package.json', 'utf8')).bin.authguard), join(bin, 'authguard'));
    const inherited = Object.entries(process.env).filter(([name]) => !/^(AUTHGUARD|OPENAI|ANTHROPIC)_/.test(name));
    Object.assign(this.env, Object.fromEntries(inherited));
    this.install(dirname(process.execPath), bin);
  }

  /** Puts folders of programs on the PATH. */
  install(...folders) {
    for (const folder of folders) this.env.PATH = `${resolve(folder)}${delimiter}${this.env.PATH}`;
  }

  /** Ends whatever runs, and goes to a folder in a fresh copy of `examples/`. */
  async begin(example) {
    await this.interrupt();
    const copy = mkdtempSync(join(this.#scratch, 'examples-'));
    cpSync('examples', copy, { recursive: true });
    // A busy machine must not make the robot's state stale.
    for (const site of ['ward', 'ros', 'fleet'])
      appendFileSync(join(copy, site, 'site.yaml'), 'tolerance: { stale: 60s }\n');
    this.folder = join(copy, example);
  }

  /** The ward with a gate and an active mission, from which several pages go on. */
  async beginWithGate() {
    await this.begin('ward');
    await this.recall('docs/gate.md', 'Set up');
  }

  /** Says what to type in place of a host, a secret or a long run. */
  replace(standIns) {
    for (const pair of Object.entries(standIns)) this.#standIns.set(...pair);
  }

  /** A page's text, with its stand-ins, and with free ports for the usual ones. */
  adapt(text) {
    const ported = text.replace(/\b(7410|9090|9091)\b/g, (port) => this.#ports[port]);
    return [...this.#standIns].reduce((result, [shown, real]) => result.replaceAll(shown, real), ported);
  }

  save(name, text) {
    writeFileSync(join(this.folder, name), text);
  }

  /** Runs the blocks under these headings, or all that are left. Returns what they printed. */
  follow(...headings) {
    const blocks = this.unread.filter(({ heading }) => headings.length === 0 || headings.includes(heading));
    for (const block of blocks) this.unread.splice(this.unread.indexOf(block), 1);
    return this.#run(blocks);
  }

  /** Runs a section of another page, which this one builds on. */
  recall(page, heading) {
    return this.#run(shellBlocksOf(page).filter((block) => block.heading === heading));
  }

  /** Runs commands that the page describes in words. */
  type(text) {
    return this.#run([{ language: 'sh', text }]);
  }

  /** Ctrl-C in each terminal, the latest first. */
  async interrupt() {
    for (const stop of [...this.#running.values()].reverse()) await stop();
    this.#running.clear();
  }

  async leave() {
    await this.interrupt();
    rmSync(this.#scratch, { recursive: true, force: true });
  }

  async #run(blocks) {
    expect(blocks, `the blocks to follow for ${this.#page}`).not.toEqual([]);
    let printed = '';
    for (const command of blocks.flatMap(commandsOf)) printed += await this.#enter(command);
    return printed;
  }

  async #enter({ command, comment, shown }) {
    const [, folder] = /^cd (\S+)$/.exec(command) ?? [];
    const [, name, value] = /^export (\w+)=(\S+)$/.exec(this.adapt(command)) ?? [];
    if (folder) this.folder = join(this.folder, folder);
    if (name) this.env[name] = value;
    if (folder || name) return '';

    const implied = IMPLIED.filter(([takes, option]) => takes.test(command) && !command.includes(option.split(' ')[0]));
    const line = this.adapt([command, ...implied.map(([, option]) => option)].join(' '));
    if (KEEPS_RUNNING.test(comment)) return this.#leaveRunning(line);
    const { ended, output } = this.#start(line);
    expect((await ended)[0], `${line}\n${output()}`).toBe(Number(/^exits (\d)\b/.exec(comment)?.[1] ?? 0));
    // Times, ids and record numbers differ from run to run.
    const blurred = (text) => text.replace(/\d+/g, '0');
    for (const each of shown) expect(blurred(output()), line).toContain(blurred(each));
    return output();
  }

  /** A second server of one kind takes the first one's terminal. */
  async #leaveRunning(line) {
    const terminal = line.split(' ', 2).join(' ');
    await this.#running.get(terminal)?.();
    const { child, ended, output } = this.#start(`exec ${line}`);
    this.#running.set(terminal, () => child.kill() && ended);
    const isReady = line.startsWith('authguard') ? () => output().includes('Ctrl-C') : output;
    await until(() => isReady() || child.exitCode !== null, line);
    expect(child.exitCode, `${line}\n${output()}`).toBeNull();
    return output();
  }

  #start(line) {
    const child = spawn('bash', ['-o', 'pipefail', '-c', line], {
      cwd: this.folder,
      env: this.env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let printed = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (printed += text));
    return { child, ended: once(child, 'close'), output: () => printed };
  }
}
