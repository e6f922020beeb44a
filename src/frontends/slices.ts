import { setImmediate } from 'node:timers/promises';

/** Milliseconds. */
const SLICE = 2;

let line: Promise<void> = Promise.resolve();

/** Collects what takes long to work out. The whole process does one short slice in a turn, so that a stop gets through. */
export async function inSlices<Item>(items: Iterable<Item>): Promise<Item[]> {
  const turn = async (): Promise<number> => {
    line = line.then(() => setImmediate());
    await line;
    return performance.now() + SLICE;
  };
  const all: Item[] = [];
  let end = await turn();
  for (const item of items) {
    all.push(item);
    if (performance.now() >= end) end = await turn();
  }
  return all;
}
