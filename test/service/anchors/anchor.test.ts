import { readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { COSIGNATURE, checkCheckpoint, writeVerifierKey } from '../../../src/audit/checkpoint.ts';
import { createAnchor } from '../../../src/service/anchors/anchor.ts';
import { generateKey } from '../../../src/signing/keys.ts';
import { newAnchor, plainRoot, TestLog } from '../../support/test-log.ts';

const ROLLED_BACK = 'the log was rolled back or rewritten: it does not begin with the 100 records that its anchor saw';

async function anchored() {
  const [log, anchor] = [await new TestLog().add(100), await newAnchor()];
  expect(await anchor.anchorFor(log).send(log.head)).toBeUndefined();
  const held = (ending = '') => checkCheckpoint(readFileSync(anchor.target + ending, 'utf8'), anchor.key.public);
  return { ...anchor, log, held, atStart: (other) => anchor.anchorFor(other).contradicts(other.head) };
}

it('holds the latest checkpoint, and accepts a log that has grown from it', async () => {
  const { log, held, origin, atStart, folder } = await anchored();
  expect(held()).toEqual({ origin, size: 100, root: plainRoot(log.texts) });
  expect([await atStart(log), await atStart(await log.add(30))]).toEqual([undefined, undefined]);
  expect([held().size, readdirSync(folder)]).toEqual([100, ['gate.anchor']]);
});

it('contradicts a restored backup however far it has grown since, and is not overwritten by it', async () => {
  const { log, held, atStart, anchorFor } = await anchored();
  const backup = await log.backup(99);
  expect(await atStart(backup)).toBe(ROLLED_BACK);
  expect(await atStart(await backup.add(1))).toBe(ROLLED_BACK);
  expect(await anchorFor(backup).send((await backup.add(50)).head)).toBe(ROLLED_BACK);
  expect(held().size).toBe(100);
});

it('contradicts a log that has lost the records to compare', async () => {
  const { log, atStart } = await anchored();
  await (await log.add(5)).store.drop(103, []);
  expect(await atStart(log)).toBe(ROLLED_BACK);
});

it('goes on after a restart, keeps the evidence, and refuses every backup of either history', async () => {
  const { log, held, origin, atStart, anchorFor } = await anchored();
  const restored = await (await log.backup(50)).add(2);
  const anchor = anchorFor(restored);
  await anchor.restart(restored.head);
  expect(await anchor.send((await restored.add(1)).head)).toBeUndefined();
  expect([held(), held('.abandoned-1')]).toMatchObject([
    { origin: `${origin}/restart-1`, size: 53 },
    { origin, size: 100 },
  ]);
  for (const other of [log, await log.backup(50), await restored.backup(52)])
    expect(await atStart(other)).toBeDefined();

  await anchor.restart(restored.head);
  expect(held().origin).toBe(`${origin}/restart-1`);
  await anchorFor(log).restart(log.head);
  expect(held().origin).toBe(`${origin}/restart-2`);
});

it("counts a missing, damaged or foreign file against the log, and doesn't mind CRLF", async () => {
  const { log, target, atStart, anchorFor } = await anchored();
  const note = readFileSync(target, 'utf8');
  writeFileSync(target, `\ufeff${note.replaceAll('\n', '\r\n')}`);
  expect(await atStart(log)).toBeUndefined();
  for (const text of ['', note.replace('\n100\n', '\n1\n'), readFileSync((await newAnchor()).target)]) {
    writeFileSync(target, text);
    expect(await atStart(log)).toContain("is damaged, or is another gate's");
  }
  rmSync(target);
  expect(await atStart(log)).toContain('is missing');
  await anchorFor(log).restart(log.head);
  expect(await atStart(log)).toBeUndefined();
});

it('writes the file again if it vanishes under a running gate, and takes overlapping calls in order', async () => {
  const { log, held, target, anchorFor } = await anchored();
  const anchor = anchorFor(log);
  await anchor.contradicts(log.head);
  rmSync(target);
  const heads = [(await log.add(1)).head, (await log.add(1)).head];
  expect(await Promise.all(heads.map(anchor.send))).toEqual([undefined, undefined]);
  expect(held().size).toBe(102);
});

it('writes through a link', async () => {
  const { log, held, target, anchorFor } = await anchored();
  renameSync(target, `${target}.elsewhere`);
  symlinkSync(`${target}.elsewhere`, target);
  await anchorFor(log).send((await log.add(1)).head);
  expect(held('.elsewhere').size).toBe(101);
});

it('is never created over a file', async () => {
  await expect(createAnchor(await newAnchor())).rejects.toThrow('it exists');
});

// The protocol itself is tested against a real witness, in test/peers.
describe('a faulty witness', () => {
  const key = writeVerifierKey({ name: 'witness', key: generateKey().public }, COSIGNATURE);

  it.each([
    ['is not signed by its key', (response) => response.end('— witness AAAA\n')],
    ['answered 500', (response) => response.writeHead(500).end()],
    ['does not know this log', (response) => response.writeHead(404).end()],
    ['too long', (response) => response.end('x'.repeat(200_000))],
    ['cannot be reached', (response) => response.destroy()],
    ['redirect', (response) => response.writeHead(307, { location: '/' }).end()],
  ])('is an error and no contradiction, and the file is still written: %s', async (message, answer) => {
    const server = createServer((_, response) => answer(response));
    await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
    onTestFinished(() => server.close().closeAllConnections());
    const { anchorFor, target } = await newAnchor({ url: `http://127.0.0.1:${server.address().port}`, key });
    const log = await new TestLog().add(3);
    await expect(anchorFor(log).contradicts(log.head)).rejects.toThrow(message);
    await expect(anchorFor(log).send(log.head)).rejects.toThrow(message);
    expect(readFileSync(target, 'utf8')).toContain('\n3\n');
  });

  it.each([
    [{ url: 'witness.example', key }, 'http or https URL'],
    [{ url: 'http://127.0.0.1', key: 'junk' }, "the witness's key cannot be used"],
  ])('is refused at once if it is set up as %j', async (witness, message) => {
    const { anchorFor } = await newAnchor(witness);
    expect(() => anchorFor(new TestLog())).toThrow(message);
  });
});

it('compares afresh once the log has been loaded again, or another has written the file', async () => {
  const { log, anchorFor } = await anchored();
  const fork = await (await log.backup(100)).add(9, 'other');
  const anchor = anchorFor(log);
  expect([await anchor.send((await log.add(1)).head), await anchor.send((await log.add(1)).head)]).toEqual([
    undefined,
    undefined,
  ]);
  expect(await anchor.contradicts(fork.head)).toContain('the 102 records');
  expect(await anchor.send(fork.head)).toContain('the 102 records');
  expect(await anchor.send((await log.add(1)).head)).toBeUndefined();
  expect(await anchor.send((await log.backup(102)).head)).toContain('the 103 records');
  const successor = await (await log.backup(103)).add(1, 'other');
  expect(await anchorFor(successor).send(successor.head)).toBeUndefined();
  expect(await anchor.send((await log.add(5)).head)).toContain('the 104 records');
});
