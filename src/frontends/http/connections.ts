import type { Socket } from 'node:net';

/** Connections that one credential may hold, and that all callers without one may hold together. */
export const MAX_CONNECTIONS = 256;

/**
 * A share of the connection table. When it is full, the connection that was used longest ago makes room: a new one
 * may carry a stop, so none is ever refused, and no caller can take the connections of another credential.
 */
export class Share {
  static readonly #of = new WeakMap<Socket, Share>();
  readonly #lastUse = new Map<Socket, { tick: number }>();
  #tick = 0;

  /** Moves the connection here, and marks it as used. */
  take(socket: Socket): void {
    const use = this.#lastUse.get(socket);
    if (use) {
      use.tick = ++this.#tick;
      return;
    }
    if (socket.destroyed) return;
    const before = Share.#of.get(socket);
    if (before) before.release(socket);
    else socket.once('close', () => Share.#of.get(socket)?.release(socket));
    if (this.#lastUse.size >= MAX_CONNECTIONS) this.#evict();
    Share.#of.set(socket, this);
    this.#lastUse.set(socket, { tick: ++this.#tick });
  }

  release(socket: Socket): void {
    this.#lastUse.delete(socket);
  }

  #evict(): void {
    let [oldest, least]: [Socket | undefined, number] = [undefined, Infinity];
    for (const [socket, { tick }] of this.#lastUse) if (tick < least) [oldest, least] = [socket, tick];
    if (oldest) this.release(oldest.destroy());
  }
}
