import { MemoryStore } from '../../src/store/memory.ts';

const WRITES = ['claim', 'commit'];

/** A memory store whose calls go through `meddle(call, about)`, one at a time and in order, as a disk's would. */
export class FaultyStore {
  disk = new MemoryStore();
  calls = 0;
  meddle = (call) => call();
  #queue = Promise.resolve();

  constructor() {
    for (const method of ['claim', 'commit', 'get', 'read', 'span', 'close']) {
      this[method] = (...args) => {
        const about = { number: ++this.calls, method, isWrite: WRITES.includes(method) };
        const result = this.#queue.then(() => this.meddle(() => this.disk[method](...args), about));
        this.#queue = result.catch(() => {});
        return result;
      };
    }
  }

  /** Holds each commit until the function that this returns is called. */
  hold() {
    const { promise: held, resolve: release } = Promise.withResolvers<void>();
    this.meddle = (call, { method }) => (method === 'commit' ? held.then(call) : call());
    return release;
  }

  /** Fails each commit until the function that this returns is called. */
  fill() {
    this.meddle = (call, { method }) => (method === 'commit' ? Promise.reject(new Error('the disk is full')) : call());
    return () => {
      this.meddle = (call) => call();
    };
  }
}
