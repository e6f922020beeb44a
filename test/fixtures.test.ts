import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { publicKeyFromPem, signingKeyFromFile } from '../src/signing/key-file.ts';
import { workplace } from './support/simulated-gate.ts';

// The keys in the fixtures guard nothing.
test.each(readdirSync('test/fixtures'))('what was stored in the formats of %s still opens', async (version) => {
  const { authguard, must, path } = workplace();
  cpSync(`test/fixtures/${version}`, path('.'), { recursive: true });
  const json = async (...args) => JSON.parse(await must(...args, '--json'));
  const read = (file) => readFileSync(path(file), 'utf8');

  expect(signingKeyFromFile(read('locked.key'), 'fixture passphrase').public).toEqual(
    publicKeyFromPem(read('locked.pub')),
  );
  expect(await json('mission', 'show', 'mission.token', '--signer', 'operator.pub')).toMatchObject({ verified: true });
  const exported = await json('audit', 'verify', 'log.jsonl', '--key', 'gate/log.pub', '--anchor', 'log.jsonl.anchor');
  expect(exported).toMatchObject({ ok: true, records: 9, unanchored: 0 });
  expect(await must('audit', 'show', '--private')).toContain('sample');
  expect(await json('status')).toMatchObject({ halt: null, mission: { name: 'fetch-sample', status: 'completed' } });
  expect(JSON.parse((await authguard('mission', 'activate', 'mission.token', '--json')).stdout).reason).toBe(
    'replayed',
  );
  expect((await json('audit', 'verify')).ok).toBe(true);
});
