import type { Channel } from '../../protocols/ros/names.ts';
import { asPublication } from '../../protocols/ros/publication.ts';
import { Connection, MAX_MESSAGE_BYTES } from './connection.ts';

/** Milliseconds. ros-mcp subscribes anew for each image, and gives up after half a second. */
const LINGER = 5000;
const RETRY = 500;

type Listener = (frame: Buffer) => void;

interface Feed {
  readonly listeners: Set<Listener>;
  connection?: Connection;
  retry?: NodeJS.Timeout;
  linger?: NodeJS.Timeout;
}

/** The topics that planners read. Each has a connection of its own, so that no command waits behind an image. */
export class Feeds {
  readonly #url: string;
  readonly #feeds = new Map<string | symbol, Feed>();

  constructor(url: string) {
    this.#url = url;
  }

  /** A feed that is not `shared` starts with what a latched topic has kept, as a new client of rosbridge would. */
  watch(topic: Channel, listener: Listener, shared: boolean): () => void {
    const key = shared ? topic.name : Symbol();
    const feed = this.#feeds.getOrInsertComputed(key, () => this.#open(topic, { listeners: new Set() }));
    clearTimeout(feed.linger);
    feed.listeners.add(listener);
    return () => {
      if (!feed.listeners.delete(listener) || feed.listeners.size > 0) return;
      if (shared) feed.linger = setTimeout(() => this.#end(key), LINGER).unref();
      else this.#end(key);
    };
  }

  close(): void {
    for (const key of this.#feeds.keys()) this.#end(key);
  }

  #open(topic: Channel, feed: Feed): Feed {
    const bytes = (message: Buffer): void => {
      const frame = asPublication(message);
      if (frame) for (const listener of feed.listeners) listener(frame);
    };
    const connection = new Connection(this.#url, { bytes });
    feed.connection = connection;
    connection.send({ op: 'subscribe', topic: topic.name, type: topic.type, fragment_size: MAX_MESSAGE_BYTES });
    void connection.closed.then(() => {
      if (feed.connection) feed.retry = setTimeout(() => this.#open(topic, feed), RETRY);
    });
    return feed;
  }

  #end(key: string | symbol): void {
    const feed = this.#feeds.get(key);
    if (!feed) return;
    this.#feeds.delete(key);
    clearTimeout(feed.retry);
    feed.connection?.close();
    feed.connection = undefined;
  }
}
