import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { type AddressInfo, isIP, type Socket } from 'node:net';
import { isLoopback } from '../../protocols/loopback.ts';
import { InputError, messageOf } from '../../world/input-error.ts';
import { Batch } from './batch.ts';
import { Share } from './connections.ts';
import { Fault, refuse } from './exchange.ts';

export interface Tls {
  /** In PEM. */
  readonly cert: string;
  readonly key: string;
}

export interface ListenOptions {
  readonly host: string;
  readonly port: number;
  readonly tls?: Tls;
  /** Names that callers may use for this server, beside loopback's and the certificate's. */
  readonly allowHosts?: readonly string[];
}

export interface Listener {
  readonly url: string;
  readonly port: number;
  /** Gives answers that are under way a moment to leave. */
  close(): Promise<void>;
}

/** Milliseconds in which a request must arrive. */
export const HEADERS_DEADLINE = 5000;
const REQUEST_DEADLINE = 10_000;
export const MAX_PIPELINED = 16;
const CLOSING_GRACE = 200;

/** Node's own idle timer costs each request; a full share closes idle connections instead. */
const LIMITS = {
  headersTimeout: HEADERS_DEADLINE,
  requestTimeout: REQUEST_DEADLINE,
  connectionsCheckingInterval: 1000,
  keepAliveTimeout: 0,
  keepAlive: true,
  keepAliveInitialDelay: 30_000,
};

export async function listen(options: ListenOptions, handle: RequestListener): Promise<Listener> {
  const { host, port, tls } = options;
  if (!tls && !isLoopback(host)) {
    throw new InputError(
      `Credentials would cross the network in the clear. To listen on ${host}, give --tls-cert and --tls-key.`,
    );
  }
  const server = tls ? await secureServer(tls) : plainServer();
  const screen = screening(options);
  const batch = new Batch();
  server.on('request', (request, response) => {
    if (isTooDeep(request, response)) return request.socket.destroy();
    const fault = screen(request);
    if (fault) refuse(response, fault);
    else batch.add(() => handle(request, response));
  });
  await once(server.listen({ host, port, backlog: 4096 }), 'listening').catch((error) => {
    const advice = error.code === 'EADDRINUSE' ? 'it is in use. Choose another with --port' : messageOf(error);
    throw new InputError(`Cannot listen on port ${port} of ${host}: ${advice}.`);
  });
  // Running out of file descriptors must not end the process that can stop the robot.
  server.on('error', process.emitWarning);
  const bound = (server.address() as AddressInfo).port;
  return {
    url: `${tls ? 'https' : 'http'}://${isIP(host) === 6 ? `[${host}]` : host}:${bound}`,
    port: bound,
    close: () =>
      new Promise((closed) => {
        server.close(() => closed());
        setTimeout(() => closed(server.closeAllConnections()), CLOSING_GRACE).unref();
      }),
  };
}

const queued = new WeakMap<Socket, { count: number }>();

/** One packet can hold a thousand pipelined requests, and a stop would wait behind them all. */
function isTooDeep({ socket }: IncomingMessage, response: ServerResponse): boolean {
  if (response.socket) return false;
  const waiting = queued.get(socket) ?? { count: 0 };
  if (waiting.count >= MAX_PIPELINED) return true;
  queued.set(socket, waiting);
  waiting.count++;
  response.once('finish', () => waiting.count--);
  return false;
}

function plainServer(): Server {
  const strangers = new Share();
  return createServer(LIMITS).on('connection', (socket) => strangers.take(socket));
}

async function secureServer(tls: Tls): Promise<Server> {
  const { createServer } = await import('node:https');
  const [handshakes, strangers] = [new Share(), new Share()];
  const beneath = new Map<string, Socket>();
  const peerOf = ({ remoteAddress, remotePort, localAddress }: Socket): string =>
    `${remoteAddress} ${remotePort} ${localAddress}`;
  try {
    return createServer({ ...LIMITS, ...tls, handshakeTimeout: HEADERS_DEADLINE })
      .on('connection', (socket: Socket) => {
        const peer = peerOf(socket);
        beneath.set(
          peer,
          socket.once('close', () => beneath.delete(peer)),
        );
        handshakes.take(socket);
      })
      .on('secureConnection', (socket) => {
        handshakes.release(beneath.get(peerOf(socket)) ?? socket);
        strangers.take(socket);
      });
  } catch (error) {
    throw new InputError(`The TLS certificate and key cannot be used: ${messageOf(error)}`);
  }
}

const HOST = /^(?:\[([\da-f:.]+)\]|([^:[\]]+))(?::\d{1,5})?$/;

/** A web page can reach loopback too: by a name that it rebinds (Host), or across origins (Origin). */
function screening({ host, tls, allowHosts = [] }: ListenOptions): (request: IncomingMessage) => Fault | undefined {
  const names = new Set([host, ...allowHosts].map((name) => name.toLowerCase()));
  const certificate = tls && new X509Certificate(tls.cert);
  const isOurs = (header: string): boolean => {
    const [, address, name = address] = HOST.exec(header.toLowerCase()) ?? [];
    if (name === undefined) return false;
    if (isLoopback(name) || names.has(name)) return true;
    return (isIP(name) ? certificate?.checkIP(name) : certificate?.checkHost(name)) !== undefined;
  };
  let lastGood: string | undefined;
  return ({ headers: { host = '', origin } }) => {
    if (host !== lastGood && !isOurs(host)) {
      return new Fault('forbidden', 'This server does not go by that Host. Add the name with --allow-host.');
    }
    lastGood = host;
    if (origin === undefined || origin === `http://${host}` || origin === `https://${host}`) return undefined;
    // A proxy may rewrite Host, but not the origin that the operator named.
    const isNamed = allowHosts.some((name) => origin === `https://${name}`);
    return isNamed ? undefined : new Fault('forbidden', 'Pages of another origin may not call this server.');
  };
}
