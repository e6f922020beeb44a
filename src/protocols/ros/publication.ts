import type { Channel } from './names.ts';

/** The reading side of a robot. A listener gets whole `publish` frames, as bytes, so that no image is ever parsed. */
export interface Topics {
  readonly distro: string;
  /** Returns a function that ends the watch. */
  watch(topic: Channel, listener: (frame: Buffer) => void): () => void;
}

const HEAD = /^\{\s*"op":\s*"publish",\s*"topic":\s*"[^"]*",\s*"msg":/;
const MAX_HEAD = 600;

const headLength = (frame: Buffer): number | undefined => HEAD.exec(frame.toString('latin1', 0, MAX_HEAD))?.[0].length;

export function publication(topic: string, msg: unknown): Buffer {
  return Buffer.from(JSON.stringify({ op: 'publish', topic, msg }));
}

/** The frame with its keys in rosbridge's order, if it is a `publish`. */
export function asPublication(frame: Buffer): Buffer | undefined {
  if (headLength(frame) !== undefined) return frame;
  try {
    const { op, topic, msg } = JSON.parse(frame.toString());
    return op === 'publish' && typeof topic === 'string' && msg ? publication(topic, msg) : undefined;
  } catch {
    return undefined;
  }
}

/** Clients match a message to a subscription by the topic's name as they spelt it. */
export function renamed(frame: Buffer, topic: string): Buffer {
  const head = Buffer.from(`{"op":"publish","topic":${JSON.stringify(topic)},"msg":`);
  return Buffer.concat([head, frame.subarray(headLength(frame))]);
}
