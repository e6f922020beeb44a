import { createHash, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Chain, EMPTY_HEAD } from '../../src/audit/chain.ts';
import { leafHash, Tree } from '../../src/audit/tree.ts';
import { createAnchor, openAnchor } from '../../src/service/anchors/anchor.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { MemoryStore } from '../../src/store/memory.ts';
import { scratchFolder } from './scratch.ts';

export const SEAL_KEY = Buffer.alloc(32, 7);
export const START = Date.UTC(2030, 0, 1);

/** RFC 6962's definition, word for word, to compare the real tree with. */
export function plainRoot(texts: string[]): string {
  const sha = (...parts) => createHash('sha256').update(Buffer.concat(parts)).digest('base64');
  if (texts.length === 0) return sha();
  if (texts.length === 1) return sha(Buffer.of(0), Buffer.from(texts[0]));
  const split = 2 ** (Math.ceil(Math.log2(texts.length)) - 1);
  const halves = [texts.slice(0, split), texts.slice(split)].map((half) => Buffer.from(plainRoot(half), 'base64'));
  return sha(Buffer.of(1), ...halves);
}

/** A log written as a gate writes one, with records a second apart, of which every third is a denial. */
export class TestLog {
  texts: string[] = [];
  #chain = new Chain(EMPTY_HEAD, SEAL_KEY);
  store;

  constructor(store = new MemoryStore()) {
    this.store = store;
  }

  get head() {
    return this.#chain.head();
  }

  async add(count: number, message = `private ${randomBytes(4).toString('hex')}`) {
    const first = this.#chain.size + 1;
    const records = Array.from({ length: count }, (_, at) => {
      const decision = (first + at) % 3 === 0 ? 'deny' : 'allow';
      return this.#chain.append(
        START + (first + at) * 1000,
        { kind: 'decision', decision, action: 'pick' },
        { message },
      );
    });
    const values = [...this.#chain.takeNodes(), ['snapshot', { version: 1, head: this.head }]];
    await this.store.commit({ epoch: await this.store.claim(), first, records, values });
    this.texts = [...this.texts, ...records];
    return this;
  }

  /** The log as a backup taken after `size` records would restore it. */
  async backup(size: number) {
    const copy = new TestLog();
    copy.texts = this.texts.slice(0, size);
    const tree = new Tree(EMPTY_HEAD);
    for (const text of copy.texts) tree.add(leafHash(text));
    copy.#chain = new Chain(tree.head(), SEAL_KEY);
    const values = [['snapshot', { version: 1, head: tree.head() }]];
    await copy.store.commit({ epoch: await copy.store.claim(), first: 1, records: copy.texts, values });
    return copy;
  }
}

/** A key and a new anchor file. `anchorFor` opens the anchor as a gate with that log would at its start. */
export async function newAnchor(witness?) {
  const folder = scratchFolder();
  const key = generateKey();
  const options = { target: join(folder, 'gate.anchor'), origin: `authguard/test/${key.public.id}`, key };
  await createAnchor(options);
  return {
    ...options,
    folder,
    anchorFor: (log: TestLog) => openAnchor({ ...options, log: log.store, witness }),
    gateFor: (log: TestLog) => ({ log: log.store, key: key.public, anchor: options.target }),
  };
}
