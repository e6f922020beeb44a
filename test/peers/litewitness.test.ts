import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { checkCosignature, LOG_SIGNATURE, writeVerifierKey } from '../../src/audit/checkpoint.ts';
import { readWitnessKey } from '../../src/service/anchors/witness.ts';
import { archiveRecords } from '../../src/service/audit/archive.ts';
import { verifyGate } from '../../src/service/audit/verify.ts';
import { freePort } from '../support/fleet-servers.ts';
import { scratchFolder } from '../support/scratch.ts';
import { newAnchor, TestLog } from '../support/test-log.ts';
import { until } from '../support/until.ts';

function start(program, args) {
  const child = spawn(program, args, { stdio: 'ignore' });
  const ended = once(child, 'exit');
  const stop = () => child.kill() && ended;
  onTestFinished(stop);
  return stop;
}

/** litewitness signs through an SSH agent, so it gets one of its own that holds a throwaway key. */
async function startWitness() {
  const folder = scratchFolder();
  const [socket, keyFile, db] = ['agent', 'key', 'witness.db'].map((name) => join(folder, name));
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', keyFile]);
  const [, fingerprint] = execFileSync('ssh-keygen', ['-l', '-f', keyFile], { encoding: 'utf8' }).split(' ');
  start('ssh-agent', ['-D', '-a', socket]);
  await until(() =>
    execFileSync('ssh-add', [keyFile], { env: { ...process.env, SSH_AUTH_SOCK: socket }, stdio: 'ignore' }),
  );

  const address = `127.0.0.1:${await freePort()}`;
  const flags = { name: 'witness.example', db, 'ssh-agent': socket, key: fingerprint, listen: address };
  const stop = start(
    '.cache/tlog/litewitness',
    Object.entries(flags).map(([name, value]) => `-${name}=${value}`),
  );
  const url = `http://${address}`;
  const page = await until(async () => (await fetch(url)).text());
  function enrol(origin, { public: key }) {
    const run = (...args) =>
      execFileSync('.cache/tlog/witnessctl', [...args, '-db', db, '-origin', origin], { stdio: 'ignore' });
    run('add-log');
    run('add-key', '-key', writeVerifierKey({ name: origin, key }, LOG_SIGNATURE));
  }
  return { settings: { url, key: /witness\.example\+\S+/.exec(page)[0] }, enrol, stop };
}

/** The witness has seen 100 records. `restore` rolls back to 40, anchor file and all, as only a witness can notice. */
async function witnessed() {
  const witness = await startWitness();
  const anchor = await newAnchor(witness.settings);
  const { target, anchorFor, origin, key } = anchor;
  witness.enrol(origin, key);
  const log = new TestLog();
  const running = anchorFor(log);
  expect(await running.contradicts(log.head)).toBeUndefined();
  for (const size of [40, 100]) {
    expect(await running.send((await log.add(size - log.texts.length)).head)).toBeUndefined();
    copyFileSync(target, `${target}.${size}`);
  }
  const restore = (size = 40) => {
    copyFileSync(`${target}.${size}`, target);
    return log.backup(size);
  };
  const atStart = (other) => anchorFor(other).contradicts(other.head);
  const gateFor = (other) => ({
    ...anchor.gateFor(other),
    witness: readWitnessKey(witness.settings.key),
    askWitness: anchorFor(other).contradicts,
  });
  return { ...anchor, witness, log, restore, atStart, gateFor };
}

it('cosigns a growing log, across a start and an archive', async () => {
  const { log, witness, target, anchorFor, atStart, gateFor, folder } = await witnessed();
  expect(
    checkCosignature(readFileSync(`${target}.witnessed`, 'utf8'), readWitnessKey(witness.settings.key)),
  ).toBeGreaterThan(0);
  expect([await atStart(log), await atStart(await log.add(50))]).toEqual([undefined, undefined]);
  expect(await verifyGate(gateFor(log))).toMatchObject({ ok: true, witnessed: 100, unanchored: 50, notes: [] });
  await archiveRecords(gateFor(log), log.store, { fileFor: () => join(folder, 'archive') });
  expect(await atStart(log)).toBeUndefined();
  expect(await anchorFor(log).send(log.head)).toBeUndefined();
  expect(await verifyGate(gateFor(log))).toMatchObject({ ok: true, records: 150, witnessed: 150 });
});

it('notices a log that was rolled back along with its anchor file', async () => {
  const { restore, atStart, anchorFor } = await witnessed();
  const log = await restore();
  expect(await atStart(log)).toContain('the 100 records that the witness saw');
  expect(await atStart(await log.add(60))).toContain('the 100 records that the witness saw');
  expect(await atStart(await log.add(9))).toContain('the 100 records that the witness saw');
  expect(await anchorFor(log).send(log.head)).toContain('the 100 records that the witness saw');
});

it('goes on under a new origin after a restart, and then refuses the abandoned history', async () => {
  const { witness, restore, atStart, anchorFor, origin, key, target } = await witnessed();
  const log = await (await restore()).add(2);
  const anchor = anchorFor(log);
  await anchor.restart(log.head);
  await expect(anchor.send(log.head)).rejects.toThrow(`give it the origin ${origin}/restart-1 and the key`);
  witness.enrol(`${origin}/restart-1`, key);
  expect([await anchor.send(log.head), await atStart(log)]).toEqual([undefined, undefined]);
  expect(existsSync(`${target}.abandoned-1`)).toBe(true);
  expect(await atStart(await restore(100))).toBe('the witness has seen this history abandoned for another');
});

it('is an error, and no contradiction, once it is down', async () => {
  const { witness, log, atStart, gateFor } = await witnessed();
  await witness.stop();
  await expect(atStart(log)).rejects.toThrow('cannot be reached');
  expect(await verifyGate(gateFor(log))).toMatchObject({ ok: true, notes: [expect.stringContaining('was not asked')] });
});
