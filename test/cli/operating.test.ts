import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openGate } from '../../src/service/library.ts';
import { MISSION, missionText, SITE } from '../authoring/ward.ts';
import { COMMAND } from '../support/command.ts';
import { neverStale } from '../support/never-stale.ts';
import { workplace } from '../support/simulated-gate.ts';

const INIT = ['--robot', 'medbot-01', '--site', 'site.yaml', '--operator', 'operator.pub'];
const DOOR = { action: 'open_door', args: { door: 'lab' } };
const lines = (...actions) => actions.map((action) => JSON.stringify(action)).join('\n');

async function desk(files, people = []) {
  const place = workplace();
  for (const [name, text] of Object.entries({ 'site.yaml': SITE, 'mission.yaml': MISSION, ...files }))
    writeFileSync(place.path(name), text);
  neverStale(place.path('site.yaml'));
  await Promise.all(['operator', ...people].map((name) => place.must('key', 'new', name, '--no-passphrase')));
  async function open(gate = 'gate') {
    await place.must('init', gate, ...INIT, ...people.flatMap((name) => ['--supervisor', `${name}.pub`]));
    await place.must('mission', 'sign', 'mission.yaml', '--key', 'operator.key', '--yes');
    await place.must('mission', 'activate', 'mission.token', '--gate', gate);
  }
  return { ...place, open, status: async () => JSON.parse(await place.must('status', '--json')) };
}

test('the demo tells the whole story', async () => {
  const story = await workplace().must('demo');
  expect(story).toMatch(
    /planner is scripted.*Safety alone accepts.*came from camera text.*mission is completed.*is refused.*log verifies/s,
  );
});

test('init makes a private folder, and after bad input leaves nothing behind', async () => {
  const { authguard, must, path } = await desk({ 'bad.yaml': 'name: x\nplaces: [a]\nregoins: {}\n' });
  const before = readdirSync(path('.'));
  for (const [more, message] of [
    [['--site', 'bad.yaml'], /bad\.yaml:3.*regions/],
    [['--driver', 'telnet://robot'], /no driver for "telnet"/],
    [['--anchor', 'gate/anchor'], /inside the gate folder/],
    [['--supervisor', 'operator.key'], /operator\.key/],
  ]) {
    const { status, stderr } = await authguard('init', 'gate', ...INIT, ...more);
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  expect(readdirSync(path('.'))).toEqual(before);

  expect(await must('init', 'gate', ...INIT)).toMatch(/Next: .*mission sign.*mission activate/);
  for (const file of ['.', 'log.db', 'seal.key', 'planner.token'])
    expect(statSync(path(`gate/${file}`)).mode & 0o077).toBe(0);
  expect(await authguard('init', 'gate', ...INIT)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('never overwritten'),
  });
  expect(await authguard('status', '--gate', 'nowhere')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not a gate folder'),
  });
});

test('init names the line of a fault in the settings file that it was given', async () => {
  const { authguard, must, path } = workplace();
  await must('key', 'new', 'operator', '--no-passphrase');
  writeFileSync(path('site.yaml'), 'name: lab\nsafety: { max_speed: 1 }\n');
  writeFileSync(path('mine.yaml'), 'reports: [pose]\nlimit: [speed]\n');
  const options = '--robot r --site site.yaml --operator operator.pub --driver http: --driver-settings mine.yaml';
  const { status, stderr } = await authguard('init', 'gate', ...options.split(' '));
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^authguard: mine\.yaml:2: /)]);
});

test('two supervisors approve an action, one of them from another machine', async () => {
  const files = { 'mission.yaml': missionText({ steps: [{ id: 'door', ...DOOR }] }), 'plan.jsonl': lines(DOOR) };
  const { authguard, must, open, path, status } = await desk(files, ['supervisor-a', 'supervisor-b']);
  await open();
  const run = await authguard('run', 'plan.jsonl', '--json');
  const { decision, id } = JSON.parse(run.stdout);
  expect([run.status, decision]).toEqual([1, 'pending']);

  expect((await authguard('approve', '--key', 'supervisor-a.key', '--yes')).status).toBe(2);
  expect(await authguard('approve', '--key', 'supervisor-a.key')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/open_door\(door: lab\).*--yes/s),
  });
  await must('approve', `${id}`, '--key', 'supervisor-a.key', '--yes');
  writeFileSync(path('status.json'), JSON.stringify(await status()));
  await must(
    'approve',
    `${id}`,
    '--key',
    'supervisor-b.key',
    '--yes',
    '--status',
    'status.json',
    '--out',
    'b.signed',
    '--gate',
    'nowhere',
  );
  expect(await must('submit', 'b.signed')).toContain('The action is allowed');
  expect(await must('status')).toMatch(/: completed.*Used: 1 action,/s);
  expect((await authguard('submit', 'b.signed')).status).toBe(1);
  expect((await authguard('submit', 'site.yaml')).status).toBe(2);
});

test('commands go through the process that holds the gate, however long its path', async () => {
  const { authguard, must, open, path } = await desk({
    'plan.jsonl': lines({ action: 'navigate', args: { to: 'pharmacy' } }),
  });
  const folder = path(`${'deep/'.repeat(25)}gate`);
  mkdirSync(folder, { recursive: true });
  await open(folder);
  const gate = await openGate(folder);
  onTestFinished(() => gate.close());
  await must('run', 'plan.jsonl', '--gate', folder);
  await must('halt', '--gate', folder);
  expect(gate.status()).toMatchObject({ halt: { rollback: false }, mission: { used: { actions: 1 } }, trouble: null });
  expect(await authguard('run', 'plan.jsonl', '--gate', folder)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('halted'),
  });
  await gate.close();
  expect(existsSync(`${folder}/control.sock`)).toBe(false);
});

test('halt reaches a served gate even if its gate.yaml has been broken since', async () => {
  const { must, open, path } = await desk({});
  await open();
  const gate = await openGate(path('gate'));
  onTestFinished(() => gate.close());
  writeFileSync(path('gate/gate.yaml'), 'robot: [');
  await must('halt');
  expect(gate.status().halt).not.toBeNull();
});

test('a plan on standard input has the limit of a file', async () => {
  const { open, path } = await desk({});
  await open();
  const run = (input) =>
    spawnSync(process.execPath, [COMMAND, 'run', '-'], {
      cwd: path('.'),
      input,
      encoding: 'utf8',
    });
  expect(run(`\ufeff${lines({ action: 'navigate', args: { to: 'pharmacy' } })}`).status).toBe(0);
  expect(run(' '.repeat(65 * 2 ** 20))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('larger than 64 MiB'),
  });
});

test('interrupting a run stops the robot, and an unknown outcome is settled', async () => {
  const { authguard, must, open, path, status } = await desk({
    'plan.jsonl': lines({ action: 'navigate', args: { to: 'pharmacy' } }),
  });
  await open();
  const driver = {
    abilities: { simulated: true, reports: 'any', limits: 'any', stops: true },
    start() {},
    send: vi.fn(),
    cancel() {},
    stop: vi.fn(),
    close() {},
  };
  const gate = await openGate(path('gate'), { driver });
  onTestFinished(() => gate.close());
  gate.link.state({ pose: { x: 1, y: 1 } });

  const run = spawn(process.execPath, [COMMAND, 'run', 'plan.jsonl'], { cwd: path('.') });
  await once(run.stdout, 'data');
  driver.stop.mockClear();
  run.kill('SIGINT');
  expect(await once(run, 'exit')).toEqual([1, null]);
  expect([driver.stop.mock.calls.length, gate.status().running]).toEqual([1, []]);

  const { id } = await gate.propose({ action: 'navigate', args: { to: 'pharmacy' } });
  gate.link.outcome(id, 'unknown');
  expect(await must('status')).toContain(`Unsettled ${id}: navigate(`);
  expect((await authguard('settle', '1', 'failed', '--key', 'operator.key')).status).toBe(2);
  await must('settle', `${id}`, 'failed', '--key', 'operator.key');
  expect((await status()).unsettled).toEqual([]);
});

test('halt says what it could and could not do when the log is unreadable', async () => {
  const { authguard, open, path } = await desk();
  await open();
  writeFileSync(path('gate/log.db'), 'not a database, but long enough to be read as one');
  expect(await authguard('halt')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/told to stop, and the halt is NOT latched/),
  });
});
