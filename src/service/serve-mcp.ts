import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { type Duplex, duplexPair } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DeskOptions } from '../frontends/desk.ts';
import { Share } from '../frontends/http/connections.ts';
import { atSocket, inUse, PATIENCE, RETRY } from './control-socket.ts';
import type { GateFolder } from './folder.ts';
import { type Host, hostIfFree } from './host.ts';
import { type ServedRobot, serveRobot } from './serve-robot.ts';

/** It speaks MCP's stdio transport, with the planner's rights. The folder's permissions say who may use it. */
const MCP_SOCKET = 'mcp.sock';

/** For the owner of the gate. Returns a function that closes the socket. */
export async function listenForMcp({ folder }: Host, robot: ServedRobot): Promise<() => void> {
  const sockets = new Set<Socket>();
  const share = new Share();
  const server = createServer((socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy()));
    share.take(socket);
    robot.mcp().then(
      (gateway) => socket.destroyed || gateway.converse(socket),
      () => socket.destroy(),
    );
  });
  // Only the owner gets here, so a socket that is there is a dead one's.
  rmSync(folder.locate(MCP_SOCKET), { force: true });
  await atSocket(folder, (path) => once(server.listen(path), 'listening'), MCP_SOCKET);
  server.on('error', process.emitWarning);
  return () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
}

function connectToGateway(folder: GateFolder): Promise<Socket | undefined> {
  const attempt = (path: string): Promise<Socket | undefined> =>
    new Promise((resolve) => {
      const socket = connect(path, () => resolve(socket)).on('error', () => resolve(undefined));
    });
  return atSocket(folder, attempt, MCP_SOCKET);
}

export interface McpLine {
  readonly socket: Duplex;
  /** If this process owns the gate, it stops the robot and lets go. */
  close(): Promise<void>;
}

/** A line to the gate's MCP front end: in the process that serves the gate, or else in this one. */
export async function reachGateway(folder: GateFolder, options: DeskOptions): Promise<McpLine> {
  for (const start = performance.now(); performance.now() - start < PATIENCE; await sleep(RETRY)) {
    const theirs = await connectToGateway(folder);
    if (theirs) return { socket: theirs, close: async () => void theirs.destroy() };
    const host = await hostIfFree(folder, 'serve');
    if (!host) continue;
    try {
      const robot = await serveRobot(host, options);
      const closeSocket = await listenForMcp(host, robot);
      const [socket, far] = duplexPair();
      const hangUp = (): void => {
        closeSocket();
        far.destroy();
      };
      (await robot.mcp()).converse(far.once('close', () => socket.destroy()));
      void host.gate.fenced.then(hangUp);
      const close = async (): Promise<void> => {
        const closed = host.close();
        hangUp();
        await closed;
        await robot.close();
      };
      return { socket, close };
    } catch (error) {
      await host.close();
      throw error;
    }
  }
  throw inUse(folder);
}
