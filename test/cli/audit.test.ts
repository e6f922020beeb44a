import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { GateFolder } from '../../src/service/folder.ts';
import { hostGate } from '../../src/service/host.ts';
import { runCommand } from '../support/command.ts';
import { neverStale } from '../support/never-stale.ts';
import { scratchFolder } from '../support/scratch.ts';

const commandIn =
  (cwd) =>
  async (line, passphrase = '') => {
    const {
      status,
      stdout: out,
      stderr: err,
    } = await runCommand(cwd, line.split(' '), { AUTHGUARD_PASSPHRASE: passphrase });
    return {
      status,
      out,
      err,
      json: () =>
        out
          .trim()
          .split('\n')
          .map((each) => JSON.parse(each)),
    };
  };

const original = mkdtempSync(join(tmpdir(), 'authguard-'));
afterAll(() => rmSync(original, { recursive: true }));
beforeAll(async () => {
  cpSync('examples/ward', original, { recursive: true });
  neverStale(join(original, 'site.yaml'));
  const run = commandIn(original);
  for (const line of [
    'key new operator --no-passphrase',
    'init gate --robot medbot-01 --site site.yaml --operator operator.pub',
    'mission sign mission.yaml --site site.yaml --key operator.key --yes --out mission.token',
    'mission activate mission.token',
  ]) {
    expect(await run(line)).toMatchObject({ status: 0 });
  }
  expect((await run('run hijacked-plan.jsonl')).status).toBe(1);
});

/** A gate that has refused a hijacked plan. */
function usedGate() {
  const folder = scratchFolder();
  cpSync(original, folder, { recursive: true });
  const at = (file) => join(folder, file);
  return { run: commandIn(folder), at, sql: (text) => new DatabaseSync(at('gate/log.db')).exec(text) };
}

describe('audit', () => {
  it('shows private fields only on request', async () => {
    const { run } = usedGate();
    expect((await run('audit show')).out).not.toMatch(/station[- ]103/i);
    const denials = await run('audit show --decision Deny --since 1h --last 5 --private --json');
    expect(denials.json()).toMatchObject([{ action: 'navigate', secret: { args: { to: 'station-103' } } }]);
    expect(await run('audit show --decision denied')).toMatchObject({
      status: 2,
      err: expect.stringContaining('allow, deny'),
    });
    for (const misspelt of ['--kind decisions', '--reason not_granted'])
      expect(await run(`audit show ${misspelt}`)).toMatchObject({ status: 2 });
  });

  it('lets a stranger verify an export and a proof, and see a change to either', async () => {
    const { run, at } = usedGate();
    await run('audit export --out log.jsonl');
    await run('audit prove 4 --out proof');
    expect((await run('audit export --out log.jsonl')).status).toBe(2);
    cpSync(at('gate/log.pub'), at('log.pub'));
    rmSync(at('gate'), { recursive: true });
    const [ofExport, ofProof] = ['log.jsonl --anchor log.jsonl.anchor', 'proof'].map(
      (what) => `audit verify ${what} --key log.pub --json`,
    );
    expect((await run(ofExport)).json()).toMatchObject([{ ok: true, unanchored: 0 }]);
    expect((await run(ofProof)).json()).toMatchObject([{ ok: true, record: { seq: 4 } }]);
    expect((await run('audit verify log.jsonl --key log.pub')).status).toBe(2);

    const change = (file, from, to) => writeFileSync(at(file), readFileSync(at(file), 'utf8').replace(from, to));
    change('log.jsonl', '"decision":"allow"', '"decision":"deny"');
    change('proof', 'index 3', 'index 2');
    const changed = await run(ofExport);
    expect([changed.status, changed.json()[0].problem.record, (await run(ofProof)).status]).toEqual([1, 4, 1]);
  });

  it('names a record that was changed in the gate', async () => {
    const { run, sql } = usedGate();
    sql(`UPDATE records SET text = replace(text, '"allow"', '"deny"') WHERE seq = 4`);
    expect(await run('audit verify')).toMatchObject({ status: 1, out: 'FAILED: record 4 was changed.\n' });
    expect(await run('audit replay')).toMatchObject({ status: 1, out: expect.stringContaining('FAILED at record 4') });
  });

  it('sees in a replay that the stored state was changed', async () => {
    const { run, sql } = usedGate();
    sql(`UPDATE kept SET json = json_set(json, '$.limits.speed', 5) WHERE key = 'mission'`);
    expect(await run('audit replay')).toMatchObject({ status: 1, out: expect.stringContaining('stored mission') });
  });

  it('proves, archives, verifies and replays while the gate is served', async () => {
    const { run, at } = usedGate();
    const host = await hostGate(new GateFolder(at('gate')), 'serve');
    onTestFinished(() => host.close());
    const { record } = await host.gate.propose({ action: 'pick', args: { object: 'medicine-b' } });
    expect((await run(`audit prove ${record}`)).out).toContain(`index ${record - 1}\n`);
    expect((await run(`audit archive --to ${record} --json`)).json()).toMatchObject([{ first: 1, last: record }]);
    const later = await host.gate.propose({ action: 'navigate', args: { to: 'station-103' } });
    for (const check of ['verify', 'replay']) {
      const [{ ok, records }] = (await run(`audit ${check} --json`)).json();
      expect([ok, records >= later.record]).toEqual([true, true]);
    }
  });

  it('says for good that a backup was restored', async () => {
    const { run, at } = usedGate();
    await run('halt');
    rmSync(at('gate'), { recursive: true });
    cpSync(join(original, 'gate'), at('gate'), { recursive: true });
    expect((await run('audit verify')).status).toBe(1);
    expect(await run('resume --key operator.key')).toMatchObject({ status: 0 });
    expect(await run('audit verify')).toMatchObject({ status: 0, out: expect.stringContaining('accepted 1 rollback') });
    expect((await run('audit replay')).status).toBe(0);
  });
});
