import type { WebSocket } from 'ws';

/** What the test of the public types must find. */
export interface Leaky {
  readonly table: Readonly<Record<string, { parsed: ReturnType<typeof JSON.parse> }>>;
  readonly socket: WebSocket;
  later(): Promise<ReturnType<typeof JSON.parse>>;
}
