import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';

export const PASSWORD = 'only-for-this-test';

/** Polls until the look gives something, and returns that. */
export async function until(look, what = look.toString(), patience = 60_000) {
  for (const start = Date.now(); Date.now() - start < patience; await sleep(25)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** Below the range that the system hands out, so that no client takes the port while its server restarts. */
export async function freePort(): Promise<number> {
  const port = 15_000 + Math.floor(Math.random() * 15_000);
  const server = createServer().listen(port, '127.0.0.1');
  const isFree = await once(server, 'listening').catch(() => false);
  await new Promise((closed) => server.close(closed));
  return isFree ? port : freePort();
}

/** A server in a folder of its own, which can be stopped and started again on the same port. */
function serverOf(folder, launch, isUp, signal) {
  let child: ChildProcess;
  const kill = () => child?.kill(signal);
  const server = {
    get pid() {
      return child.pid;
    },
    async start() {
      child = launch();
      process.once('exit', kill);
      let said = '';
      child.stderr.on('data', (text) => (said = `${said}${text}`.slice(-2000)));
      await once(child, 'spawn');
      await until(() => (child.exitCode === null ? isUp() : Promise.reject(new Error(said))));
    },
    async stop() {
      process.off('exit', kill);
      if (kill()) await once(child, 'exit');
    },
    async close() {
      await server.stop();
      rmSync(folder, { recursive: true });
    },
  };
  return server;
}

function postgresProgram(name) {
  const debian = '/usr/lib/postgresql';
  const version =
    existsSync(debian) && readdirSync(debian).findLast((each) => existsSync(join(debian, each, 'bin/initdb')));
  return version ? join(debian, version, 'bin', name) : name;
}

/** `stop` is PostgreSQL's immediate shutdown, so each restart goes through crash recovery. */
export async function startPostgres() {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'authguard-pg-')), await freePort()];
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const init = ['-D', folder, '-U', 'authguard', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'];
  await promisify(execFile)(postgresProgram('initdb'), init, options);
  const url = `postgres://authguard@127.0.0.1:${port}/postgres`;
  async function query(text, values?) {
    const client = new pg.Client(url).on('error', () => {});
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  }
  const args = ['-D', folder, '-p', `${port}`, '-h', '127.0.0.1', '-k', ''];
  const launch = () => spawn(postgresProgram('postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  const server = serverOf(folder, launch, () => query('SELECT 1').catch(() => false), 'SIGQUIT');
  await server.start();
  return Object.assign(server, { url, query });
}

/** A certificate for 127.0.0.1, as cert.pem and key.pem. */
export function selfSigned(folder) {
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const kind =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...kind.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  return { cert, key };
}

/** Under the ACL that the product ships, with a login for each name. `watcher` and `all-vehicles` are the tests' own. */
export async function startMosquitto(vehicles: string[] = []) {
  const [folder, port, tlsPort] = [mkdtempSync(join(tmpdir(), 'authguard-mqtt-')), await freePort(), await freePort()];
  const [acl, logins, config] = ['acl', 'logins', 'config'].map((name) => join(folder, name));
  writeFileSync(acl, readFileSync('examples/fleet/mosquitto.acl'));
  appendFileSync(acl, '\nuser watcher\ntopic read #\n\nuser all-vehicles\ntopic readwrite uagv/#\n');
  const users = ['authguard', 'dispatcher', 'watcher', 'all-vehicles', ...vehicles];
  writeFileSync(logins, users.map((user) => `${user}:${PASSWORD}\n`).join(''));
  execFileSync('mosquitto_passwd', ['-U', logins], { stdio: 'pipe' });
  const { cert, key } = selfSigned(folder);
  writeFileSync(
    config,
    `allow_anonymous false\npassword_file ${logins}\nacl_file ${acl}\nset_tcp_nodelay true\nmax_queued_messages 100000\n` +
      `listener ${port} 127.0.0.1\nlistener ${tlsPort} 127.0.0.1\ncertfile ${cert}\nkeyfile ${key}\n`,
  );
  // Started by root, Mosquitto becomes another user before it reads these.
  for (const path of [folder, acl, logins, key]) chmodSync(path, 0o755);
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  const launch = () => spawn('mosquitto', ['-c', config], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  const isUp = () => {
    const socket = connect(tlsPort, '127.0.0.1');
    return once(socket, 'connect').then(
      () => socket.destroy(),
      () => false,
    );
  };
  const server = serverOf(folder, launch, isUp, 'SIGKILL');
  await server.start();
  return Object.assign(server, { url: `mqtt://127.0.0.1:${port}`, tlsUrl: `mqtts://127.0.0.1:${tlsPort}`, cert });
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;
export type Mosquitto = Awaited<ReturnType<typeof startMosquitto>>;
