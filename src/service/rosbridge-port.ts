import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { type AddressInfo, isIP } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';
import { Share } from '../frontends/http/connections.ts';
import { HEADERS_DEADLINE, type Listener } from '../frontends/http/listener.ts';
import { MAX_FRAME_BYTES } from '../protocols/ros/frames.ts';
import { isFromBrowser } from '../protocols/ros/origin.ts';
import { InputError, messageOf } from '../world/input-error.ts';

export interface PortOptions {
  readonly port: number;
  readonly address?: string;
}

/** Milliseconds for last answers to leave. */
const CLOSING_GRACE = 200;
const TEXT = { 'content-type': 'text/plain', 'x-content-type-options': 'nosniff' };

/** A port that takes WebSockets from anything but a web page. */
export async function openPort(
  { port, address = '127.0.0.1' }: PortOptions,
  accept: (socket: WebSocket, request: IncomingMessage) => void,
): Promise<Listener> {
  const share = new Share();
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_FRAME_BYTES,
    verifyClient: ({ req }, done) => done(!isFromBrowser(req.headers), 403, 'Web pages may not use this port.'),
  });
  const server = createServer({ headersTimeout: HEADERS_DEADLINE }, (_, response) =>
    response.writeHead(426, TEXT).end('This port speaks rosbridge, over WebSocket.\n'),
  );
  server.on('connection', (socket) => share.take(socket));
  server.on('upgrade', (request, stream, head) =>
    sockets.handleUpgrade(request, stream, head, (socket) => {
      // ws has closed the connection with a code that names the fault.
      socket.on('error', () => {}).on('message', () => share.take(request.socket));
      accept(socket, request);
    }),
  );
  await once(server.listen({ host: address, port }), 'listening').catch((error) => {
    const advice = error.code === 'EADDRINUSE' ? 'it is in use. Choose another' : messageOf(error);
    throw new InputError(`Cannot serve rosbridge on port ${port} of ${address}: ${advice}.`);
  });
  server.on('error', process.emitWarning);
  const bound = (server.address() as AddressInfo).port;
  return {
    url: `ws://${isIP(address) === 6 ? `[${address}]` : address}:${bound}`,
    port: bound,
    close: () =>
      new Promise((closed) => {
        const timer = setTimeout(() => {
          for (const socket of sockets.clients) socket.terminate();
          server.closeAllConnections();
        }, CLOSING_GRACE);
        server.close(() => closed(clearTimeout(timer)));
      }),
  };
}
