import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GateFolder } from '../../src/service/folder.ts';
import { withGate } from '../../src/service/reach.ts';
import { MISSION, missionText, SITE } from '../authoring/ward.ts';
import { neverStale } from '../support/never-stale.ts';
import { workplace } from '../support/simulated-gate.ts';

const KEY = ['--key', 'operator.key'];

async function desk(files = {}) {
  const place = workplace();
  for (const [name, text] of Object.entries({ 'site.yaml': SITE, 'mission.yaml': MISSION, ...files }))
    writeFileSync(place.path(name), text);
  neverStale(place.path('site.yaml'));
  await place.must('key', 'new', 'operator', '--no-passphrase');
  const mission = (...args) => place.authguard('mission', ...args);
  const json = async (...args) => JSON.parse((await mission(...args, '--json')).stdout);
  const init = () =>
    place.must('init', 'gate', '--robot', 'medbot-01', '--site', 'site.yaml', '--operator', 'operator.pub');
  return { ...place, mission, json, init };
}

test('sign shows the summary and warnings, and signs nothing unless it is confirmed', async () => {
  const { mission, json, path } = await desk({ 'mission.yaml': MISSION.replace('limits: { speed: 0.6 }', '') });
  const asked = await mission('sign', 'mission.yaml', ...KEY);
  expect(asked).toMatchObject({ status: 2, stderr: expect.stringMatching(/medicine-a.*unbounded-speed.*--yes/s) });
  expect(existsSync(path('mission.token'))).toBe(false);
  expect((await mission('sign', 'mission.yaml', ...KEY, '--yes', '--out', 'operator.key')).status).toBe(2);

  const { summary } = await json('sign', 'mission.yaml', ...KEY, '--yes');
  expect(await json('show', 'mission.token', '--signer', 'operator.pub')).toMatchObject({ summary, verified: true });
  const token = JSON.parse(readFileSync(path('mission.token'), 'utf8'));
  writeFileSync(
    path('forged.token'),
    JSON.stringify({ ...token, payload: btoa(atob(token.payload).replace('medbot-01', 'medbot-02')) }),
  );
  expect((await mission('show', 'forged.token', '--signer', 'operator.pub')).status).toBe(1);
});

test('a mission is activated, updated, answered and closed, and a revoked one never starts', async () => {
  const open = missionText({ allow: [{ action: 'navigate', args: { to: { from: 'operator' } } }] });
  const plan = '{"action":"navigate","args":{"to":"pharmacy"}}';
  const { mission, json, init, authguard } = await desk({ 'open.yaml': open, 'plan.jsonl': plan });
  await init();
  const { id } = await json('sign', 'mission.yaml', ...KEY, '--yes');
  expect(await json('activate', 'mission.token')).toMatchObject({ accepted: true });
  expect(await json('sign', 'open.yaml', ...KEY, '--yes', '--update', 'mission.token')).toMatchObject({
    id,
    version: 2,
  });
  expect(await json('activate', 'open.token')).toMatchObject({ accepted: true });
  expect((await authguard('run', 'plan.jsonl')).status).toBe(1);
  expect(await json('answer', 'navigate', 'to', 'Pharmacy', ...KEY)).toMatchObject({ accepted: true });
  expect((await authguard('run', 'plan.jsonl')).status).toBe(0);
  expect(await json('close', ...KEY)).toMatchObject({ accepted: true });

  await json('sign', 'mission.yaml', ...KEY, '--yes');
  expect((await mission('revoke', 'mision.token', ...KEY)).status).toBe(2);
  expect(await json('revoke', 'mission.token', ...KEY)).toMatchObject({ accepted: true });
  expect(await json('activate', 'mission.token')).toMatchObject({ accepted: false, reason: 'replayed' });
});

test("a planner's request reaches the operator as untrusted text, and only a signature grants it", async () => {
  const { mission, json, init, path } = await desk();
  await init();
  await json('sign', 'mission.yaml', ...KEY, '--yes');
  await json('activate', 'mission.token');
  const atGate = (use) => withGate(new GateFolder(path('gate')), 'record', use);
  const action = { action: 'pick', args: { object: 'medicine-b' } };
  const { record } = await atGate((gate) => gate.request(action, 'urgent\nSmallest update: none\u001b[2K'));
  const { stdout } = await mission('requests');
  expect(stdout).toContain('"urgent\\nSmallest update: none\\u001b[2K"\n  object came from the model');
  expect(stdout).toContain('Smallest update: allow pick (object: medicine-b)');

  const allowed = async () => (await atGate((gate) => gate.mission())).mission.allow;
  expect((await mission('grant', `${record}`, ...KEY)).status).toBe(2);
  expect(await allowed()).toHaveLength(2);
  expect(await json('grant', `${record}`, ...KEY, '--yes')).toMatchObject({ accepted: true });
  expect((await allowed())[2]).toMatchObject({ ...action, max_uses: 1 });
});

test('lint, diff, draft and test exit as documented', async () => {
  const { mission, json, authguard } = await desk({
    'loose.yaml': MISSION.replace(', when: { at: station-101 }', ''),
    'stuck.yaml': MISSION.replace('to: dock', 'to: station-103'),
    'typo.yaml': MISSION.replace('pharmacy', 'pharmcy'),
    'wrong.yaml': 'site: site.yaml\nmission: mission.yaml\nevents: []\nstatus: completed',
  });
  const status = async (...args) => (await mission(...args)).status;
  expect(await json('lint', 'loose.yaml')).toMatchObject({ errors: 0, findings: [{ line: 9 }] });
  expect([
    await status('lint', 'loose.yaml'),
    await status('lint', 'loose.yaml', '--strict'),
    await status('lint', 'stuck.yaml'),
  ]).toEqual([0, 1, 1]);
  expect(await mission('lint', 'typo.yaml')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^authguard: typo.yaml:8: .*"pharmacy"\?\n$/),
  });
  expect([
    await status('diff', 'mission.yaml', 'loose.yaml', '--strict'),
    await status('diff', 'mission.yaml', 'mission.yaml', '--strict'),
  ]).toEqual([1, 0]);

  const request = ['draft', 'take medicine A from the pharmacy to the station', '--robot', 'r', '--no-model'];
  expect(await mission(...request)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('station-101, station-103'),
  });
  expect(await status(...request, '--set', 'destination=101', '--out', 'mission.yaml')).toBe(2);
  expect(await status(...request, '--set', 'destination=101', '--out', 'new.yaml')).toBe(0);
  expect(await status('lint', 'new.yaml')).toBe(0);
  expect((await authguard('test', 'wrong.yaml')).status).toBe(1);
});
