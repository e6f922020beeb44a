// Stands in for signing and for the log's hashing and encryption, which take most of a history's time and decide
// nothing in it. Only `many.mjs --bare` uses it. All the rest of the gate is real.
export * from '../../src/audit/chain.ts';
export * from '../../src/gate/statements.ts';

const statements = new Map();
let count = 0;

function sign(kind, payload, key, digest) {
  if (statements.size > 200) statements.delete(statements.keys().next().value);
  statements.set(`${++count}`, { kind, payload, digest: digest ?? `${count}`, key: key.public.id });
  return `${count}`;
}

export const signMission = (mission, key) => sign('mission', mission, key, mission.nonce);
export const signStatement = (kind, body, key, issued) => sign(kind, { ...body, issued }, key);

export function authenticate({ keys, people }, text) {
  const { key, ...statement } = statements.get(text);
  const { person } = keys.find(({ id }) => id === key);
  return { ...statement, signer: { ...people.find(({ name }) => name === person), key } };
}

export class Chain {
  constructor({ size }) {
    this.size = size;
  }

  append() {
    this.size++;
    return '';
  }

  head() {
    return { size: this.size, frontier: [] };
  }

  /** With a node, each commit carries a snapshot. A restart could not fold these empty records. */
  takeNodes() {
    return [['node', 0]];
  }
}
