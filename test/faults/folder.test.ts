// What happens to a gate folder: it is restored from a backup, or two processes want it.

import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FILES } from '../../src/service/gate-files.ts';
import { openGate } from '../../src/service/library.ts';
import { runCommand } from '../support/command.ts';
import { neverStale } from '../support/never-stale.ts';
import { scratchFolder } from '../support/scratch.ts';
import { Crew } from './crew.ts';
import { inquestOnFolder } from './inquest.ts';
import { newFolder, runChild } from './processes.ts';

test('a restored backup stays halted until a resume, and what was spent stays spent after it', async () => {
  const cwd = scratchFolder();
  cpSync('examples/ward', cwd, { recursive: true });
  neverStale(join(cwd, 'site.yaml'));
  const run = async (line) => {
    const { status, stdout, stderr } = await runCommand(cwd, line.split(' '));
    return { status, said: stdout + stderr };
  };
  const succeeds = async (line) => expect(await run(line)).toMatchObject({ status: 0 });
  const fails = async (line, why) => expect(await run(line)).toEqual({ status: 1, said: expect.stringMatching(why) });
  const sign = (out) => succeeds(`mission sign mission.yaml --site site.yaml --key operator.key --yes --out ${out}`);

  await succeeds('key new operator --no-passphrase');
  await succeeds('init gate --robot medbot-01 --site site.yaml --operator operator.pub');
  await Promise.all([sign('first.token'), sign('second.token')]);
  await succeeds('mission activate first.token');
  cpSync(join(cwd, 'gate'), join(cwd, 'backup'), { recursive: true });
  await succeeds('run plan.jsonl');
  await succeeds('mission activate second.token');
  rmSync(join(cwd, 'gate'), { recursive: true });
  cpSync(join(cwd, 'backup'), join(cwd, 'gate'), { recursive: true });

  await fails('audit verify', /anchor/);
  await fails('run plan.jsonl', /halted/);
  await succeeds('resume --key operator.key');
  await fails('run plan.jsonl', /mission_closed/);
  await fails('mission activate first.token', /spent/);
  await fails('mission activate second.token', /spent/);
  await sign('third.token');
  await succeeds('mission activate third.token');
  await succeeds('run plan.jsonl');
  await Promise.all([succeeds('audit verify'), succeeds('audit replay')]);
});

test('processes that start together on one folder take turns', async () => {
  const folder = await newFolder();
  const lives = await Promise.all([3, 3, 3].map((missions) => runChild(folder, missions)));
  expect(lives.map(({ status, errors }) => [status, errors])).toEqual([0, 0, 0].map((status) => [status, '']));
  const notes = lives.flatMap((life) => life.notes);
  expect((await inquestOnFolder(notes, folder)).broken).toEqual([]);
  expect(notes.filter(({ sent }) => sent).length).toBeGreaterThanOrEqual(8);
});

test('if the lock on a folder is lost, the process that came first is fenced', async () => {
  const folder = await newFolder();
  const notes = [];
  const crew = new Crew((note) => notes.push(note));
  const gate = await openGate(folder.path, { driver: crew.driver });
  await crew.serve(gate, 1);
  await crew.offer(2, 1);
  await gate.checkpoint();

  rmSync(folder.locate(FILES.control));
  const second = await runChild(folder, 2);
  expect(second.notes.map(({ job }) => job)).toContain('2.a');
  const { stops } = crew;
  expect(await crew.propose('2.a')).toBe('storage_failed');
  await gate.fenced;
  expect(crew.stops).toBeGreaterThan(stops);
  await gate.close();
  expect((await inquestOnFolder([...notes, ...second.notes], folder)).broken).toEqual([]);
});
