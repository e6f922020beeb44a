import { WebSocket } from 'ws';
import type { Frame } from '../../protocols/ros/frames.ts';
import type { Message } from '../../protocols/ros/message.ts';
import { isObject } from '../../world/strict-json.ts';

/** Milliseconds. A pulled cable closes nothing, so a connection that answers no ping for this long is dead. */
const SILENCE = 5000;
const PING_INTERVAL = 1000;
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
/** Bytes that may wait to leave. Commands that queue behind more would arrive late. */
const MAX_UNSENT = 2 ** 20;

export interface Listeners {
  readonly frame?: (frame: Frame) => void;
  /** Takes every message unparsed, in place of `frame`. */
  readonly bytes?: (message: Buffer) => void;
}

/** One WebSocket to rosbridge. It never reconnects, so nothing that was sent on it is ever sent again. */
export class Connection {
  /** False if it closed first. */
  readonly opened: Promise<boolean>;
  readonly closed: Promise<void>;
  isClosed = false;
  /** Why it closed. */
  trouble = 'the connection was closed';
  readonly #socket: WebSocket;
  readonly #calls = new Map<unknown, (reply?: Frame) => void>();
  #early: string[] | undefined = [];
  #lastId = 0;

  constructor(url: string, { frame, bytes }: Listeners = {}) {
    const socket = new WebSocket(url, {
      perMessageDeflate: false,
      skipUTF8Validation: true,
      maxPayload: MAX_MESSAGE_BYTES,
      // Between two images the gate gets a turn, in which a command can pass or a grant can end.
      allowSynchronousEvents: bytes === undefined,
    });
    this.#socket = socket;
    let silentPings = 0;
    const heartbeat = setInterval(() => {
      if (++silentPings * PING_INTERVAL > SILENCE) this.close('rosbridge stopped answering');
      else if (this.isOpen) socket.ping();
    }, PING_INTERVAL);
    socket.on('pong', () => {
      silentPings = 0;
    });
    socket.on('error', (error: NodeJS.ErrnoException) => this.close(error.code ?? error.message));
    socket.on('message', (data: Buffer) => {
      silentPings = 0;
      if (bytes) bytes(data);
      else this.#take(data, frame);
    });
    this.closed = new Promise((resolve) =>
      socket.once('close', () => {
        this.isClosed = true;
        clearInterval(heartbeat);
        for (const answer of this.#calls.values()) answer();
        resolve();
      }),
    );
    this.opened = new Promise((resolve) => {
      socket.once('close', () => resolve(false));
      socket.once('open', () => {
        for (const text of this.#early ?? []) socket.send(text);
        this.#early = undefined;
        resolve(true);
      });
    });
  }

  get isOpen(): boolean {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  send(frame: Frame): void {
    const text = JSON.stringify(frame);
    if (this.#early) this.#early.push(text);
    else if (this.#socket.bufferedAmount > MAX_UNSENT) this.close('rosbridge stopped reading');
    else if (this.isOpen) this.#socket.send(text);
  }

  /** The service's response, or nothing if none comes in time. */
  call(service: string, args: Message, milliseconds: number): Promise<Frame | undefined> {
    if (this.isClosed) return Promise.resolve(undefined);
    const id = `call-${++this.#lastId}`;
    return new Promise((resolve) => {
      const answer = (reply?: Frame): void => {
        clearTimeout(timer);
        this.#calls.delete(id);
        resolve(reply);
      };
      const timer = setTimeout(answer, milliseconds);
      this.#calls.set(id, answer);
      this.send({ op: 'call_service', id, service, args });
    });
  }

  /** rosbridge forgets what it has not yet acted on, so only what was followed by an answer has surely arrived. */
  close(trouble?: string): void {
    if (!this.isClosed && trouble) this.trouble = trouble;
    this.isClosed = true;
    this.#socket.terminate();
  }

  #take(data: Buffer, listener: Listeners['frame']): void {
    let frame: unknown;
    try {
      frame = JSON.parse(data.toString());
    } catch {
      return;
    }
    if (!isObject(frame)) return;
    const answer = frame.op === 'service_response' ? this.#calls.get(frame.id) : undefined;
    (answer ?? listener)?.(frame as Frame);
  }
}
