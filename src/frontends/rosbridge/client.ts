import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { WebSocket } from 'ws';
import type { Frame } from '../../protocols/ros/frames.ts';

/** Bytes that may wait for a client. Past the first it gets no more sensor data, and past the second no replies. */
const MAX_UNSENT_DATA = 64 * 1024;
const MAX_UNSENT_REPLIES = 256 * 1024;

/** A planner's connection. One that does not read is still listened to, since it may yet send a stop. */
export class Client {
  readonly socket: WebSocket;
  /** Whether its handshake was ros-mcp's. */
  readonly isRosMcp: boolean;
  /** The stream that its last publication joined, whose ending it is told of. */
  following: number | undefined;
  /** How many zero velocities it has published. */
  stops = 0;
  readonly #connection: Socket;
  #unsent = 0;
  #pinged: number | undefined;

  constructor(socket: WebSocket, handshake: IncomingMessage) {
    this.socket = socket;
    this.#connection = handshake.socket;
    this.isRosMcp = handshake.headers.origin !== undefined;
    socket.on('pong', () => {
      this.#pinged = undefined;
    });
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  reply(frame: Frame): void {
    // Replies are counted apart, so that an image in the queue costs none of them.
    if (!this.isOpen || (this.#unsent > MAX_UNSENT_REPLIES && this.socket.bufferedAmount > 0)) return;
    const text = JSON.stringify(frame);
    this.#unsent += text.length;
    this.socket.send(text, () => {
      this.#unsent -= text.length;
    });
  }

  /** A slow reader misses messages rather than gets old ones. */
  forward(frame: Buffer): void {
    if (this.isOpen && this.socket.bufferedAmount <= MAX_UNSENT_DATA) this.socket.send(frame, { binary: false });
  }

  /** After a reset its very next write fails. After an orderly close, one more would seem to succeed. */
  reset(): void {
    this.#connection.resetAndDestroy();
    this.socket.terminate();
  }

  /** Milliseconds for which it has not read what it was sent, counted from the first time that this was asked. */
  deafFor(): number {
    if (this.#pinged === undefined && this.isOpen) this.socket.ping();
    this.#pinged ??= performance.now();
    return performance.now() - this.#pinged;
  }
}
