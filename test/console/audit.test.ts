import { readdirSync, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { describe, expect, it, vi } from 'vitest';
import { until } from '../support/until.ts';
import { openWard } from './open.ts';

const allow = [{ action: 'sense', args: { sensor: 'camera' } }];

/** One denial, then more allowed actions than a page holds. */
async function busyWard() {
  const ward = await openWard({ name: 'watch', robot: 'medbot-01', valid_for: '1h', allow });
  const denied = await ward.act('speak', { text: '=hidden words' });
  for (let turn = 0; turn < 200; turn++) await ward.act('sense', { sensor: 'camera' });
  await ward.gate.checkpoint();
  return { ...ward, denied };
}

async function verdictOf({ call, admin }) {
  await call('audit/verification', admin, {});
  return vi.waitUntil(async () => {
    const verdict = await call('audit/verification', admin);
    return verdict.state !== 'checking' && verdict;
  }, 60_000);
}

describe('the audit view', () => {
  it('pages through every record once, and finds an old one', async () => {
    const { call, admin, gate, denied } = await busyWard();
    const seen = [];
    for (let page = { next: undefined }; page.next !== null; seen.push(...page.lines.map(({ seq }) => seq))) {
      page = await call('audit/search', admin, { to: page.next });
    }
    const { records } = gate.status();
    expect(seen).toEqual(Array.from({ length: records }, (_, index) => records - index));
    const { lines, next } = await call('audit/search', admin, { decision: ['deny'] });
    expect([lines.map(({ seq }) => seq), next]).toEqual([[denied.record], null]);
  });

  it('says that the log verifies, and that it does not once its anchor is replaced', async () => {
    const ward = await openWard();
    await ward.gate.checkpoint();
    const { records } = ward.gate.status();
    expect(await verdictOf(ward)).toMatchObject({ state: 'ok', done: records, anchored: records });
    writeFileSync(ward.folder.locate(ward.folder.config.anchor.file), 'something else\n');
    expect(await verdictOf(ward)).toMatchObject({
      state: 'failed',
      problem: expect.stringMatching(/not a checkpoint/),
    });
  });

  it('exports the stored records, by a ticket that is good once', async () => {
    const { call, admin, fetch, host } = await busyWard();
    const exported = async (asked) => `/api/downloads/${(await call('audit/exports', admin, asked)).ticket}`;
    const whole = await exported({ filter: {}, format: 'jsonl', withPrivate: false });
    expect(await (await fetch(whole)).text()).toBe(`${(await host.store.read(1, 1000)).join('\n')}\n`);
    expect((await fetch(whole)).status).toBe(403);
    const opened = await exported({ filter: { decision: ['deny'] }, format: 'csv', withPrivate: true });
    expect((await (await fetch(opened)).text()).trim().split('\n')).toEqual([
      expect.any(String),
      expect.stringContaining('hidden words'),
    ]);
  });

  it.runIf(process.platform === 'linux')('lowers the priority of a job, and not of the gate', async () => {
    const { call, admin, fetch } = await busyWard();
    const threads = () => readdirSync('/proc/self/task').map(Number);
    const [before, own] = [threads(), getPriority()];
    const added = () => threads().filter((thread) => !before.includes(thread));
    const { ticket } = await call('audit/exports', admin, { filter: {}, format: 'jsonl', withPrivate: false });
    const { body } = await fetch(`/api/downloads/${ticket}`);
    await vi.waitFor(() => expect(added().map((thread) => getPriority(thread))).toContain(19), {
      timeout: 60_000,
      interval: 1,
    });
    expect(getPriority()).toBe(own);
    await body.cancel();
  });

  it('runs only so many exports, and makes room when their readers leave', async () => {
    const { call, admin, fetch, act } = await busyWard();
    const ask = () => call('audit/exports', admin, { filter: {}, format: 'jsonl', withPrivate: false });
    const unread = [];
    for (let reader = 0; reader < 4; reader++) unread.push(await fetch(`/api/downloads/${(await ask()).ticket}`));
    expect((await ask()).http).toBe(429);
    expect((await act('sense', { sensor: 'camera' })).decision).toBe('allow');
    for (const { body } of unread) await body.cancel();
    await until(async () => expect((await ask()).http).toBe(200));
  });
});
