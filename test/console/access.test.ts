import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { getRequestListener } from '@hono/node-server';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { listen } from '../../src/frontends/http/listener.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { softPasskey } from '../support/passkey.ts';
import { ORIGIN, openWard } from './open.ts';

const INSIDE = [
  ['frame'],
  ['plan'],
  ['audit/records/1'],
  ['audit/verification'],
  ...['halt', 'drafts', 'previews', 'statements', 'audit/search', 'audit/verification', 'audit/exports'].map((path) => [
    path,
    {},
  ]),
];

function letPass(milliseconds) {
  const now = performance.now();
  const spy = vi.spyOn(performance, 'now').mockReturnValue(now + milliseconds);
  onTestFinished(() => spy.mockRestore());
}

async function signInWith({ call }, device, changes?) {
  const { challenge } = await call('challenges', '', {});
  return { challenge, credential: device.key.passkey.credential, assertion: `${device.assert(challenge, changes)}` };
}

describe('signing in', () => {
  it("is needed for everything, and neither the planner's nor the robot's token will do", async () => {
    const { call, folder, gate, link } = await openWard();
    for (const token of ['', link(), folder.bearerToken('planner'), folder.bearerToken('robot')]) {
      for (const [path, body] of INSIDE) expect((await call(path, token, body)).http, path).toBe(401);
    }
    expect((await call('sessions/link', '', { link: folder.bearerToken('planner') })).http).toBe(403);
    expect(gate.status().halt).toBeNull();
  });

  it('by a link works once, and for an hour', async () => {
    const { call, link } = await openWard();
    const [first, second] = [{ link: link() }, { link: link() }];
    const { session } = await call('sessions/link', '', first);
    expect((await call('frame', session)).viewer.roles).toEqual(['administrator']);
    expect((await call('sessions/link', '', first)).http).toBe(403);
    letPass(3_600_001);
    expect((await call('sessions/link', '', second)).http).toBe(403);
  });

  it('by a passkey needs a fresh challenge, this origin and a verified user', async () => {
    const ward = await openWard();
    const { device } = await ward.enrol(ward.invitation('ana', 'supervisor'));
    const send = (body) => ward.call('sessions/passkey', '', body);
    const good = await signInWith(ward, device);
    expect((await ward.call('frame', (await send(good)).session)).viewer.name).toBe('ana');
    const refused = [
      good,
      { ...good, challenge: 'mine', assertion: `${device.assert('mine')}` },
      await signInWith(ward, device, { origin: 'https://other.example' }),
      await signInWith(ward, device, { flags: 0x01 }),
      await signInWith(ward, softPasskey(ORIGIN)),
    ];
    for (const body of refused) expect((await send(body)).http).toBe(403);
    const late = await signInWith(ward, device);
    letPass(301_000);
    expect((await send(late)).http).toBe(403);
  });

  it('ends at once on signing out, or when the passkey is revoked', async () => {
    const ward = await openWard();
    const { call, admin, gate } = ward;
    const { session, device } = await ward.enrol(ward.invitation('ana', 'operator'));
    expect((await call('frame', session)).http).toBe(200);
    await gate.trust({ change: 'revoke', keys: [device.key.id] });
    await call('sessions', admin, undefined, 'DELETE');
    for (const ended of [session, admin]) expect((await call('frame', ended)).http).toBe(401);
    expect((await call('sessions/passkey', '', await signInWith(ward, device))).http).toBe(403);
  });
});

describe('an invitation', () => {
  it('enrols one passkey, even when two devices race', async () => {
    const { enrol, invitation, gate } = await openWard();
    const text = invitation('ana', 'supervisor');
    const tries = await Promise.all([enrol(text), enrol(text)]);
    expect(tries.map(({ http }) => http).sort()).toEqual([200, 403]);
    expect((await enrol(text)).message).toMatch(/has been used/);
    expect(gate.status().trust.keys.filter(({ person }) => person === 'ana')).toHaveLength(1);
  });

  it("is refused if it has expired, or is a stranger's or a supervisor's", async () => {
    const { enrol, invitation, gate } = await openWard();
    const supervisor = generateKey();
    await gate.trust({
      change: 'add',
      person: { name: 'bo', roles: ['supervisor'], robots: ['*'] },
      key: supervisor.public,
    });
    for (const options of [{ expires: Date.now() - 1000 }, { by: generateKey() }, { by: supervisor }]) {
      expect((await enrol(invitation('ana', 'operator', options))).http).toBe(403);
    }
    expect(gate.status().trust.people.map(({ name }) => name)).toEqual(['operator', 'bo']);
  });

  it('is not spent by a key that cannot be used', async () => {
    const { enrol, invitation } = await openWard();
    const text = invitation('ana', 'supervisor');
    expect((await enrol(text, { key: { ...generateKey().public, passkey: { credential: 'a' } } })).http).toBe(400);
    expect((await enrol(text)).http).toBe(200);
  });
});

describe('private fields', () => {
  it('reach an operator by every route, and a supervisor by none', async () => {
    const { gate, call, enrol, invitation, act } = await openWard();
    gate.link.observe('camera', 'SECRET sign');
    await act('speak', { text: 'SECRET words' });
    await gate.propose('SECRET nonsense');
    await gate.request({ action: 'speak', args: { text: 'SECRET' } }, 'SECRET plea');
    await gate.halt('SECRET reason');
    const last = gate.status().records;
    const routes = [
      ['frame'],
      ['audit/search', {}],
      ...[4, 3, 2, 1, 0].map((back) => [`audit/records/${last - back}`]),
    ];
    for (const role of ['operator', 'supervisor']) {
      const { session } = await enrol(invitation(`some-${role}`, role));
      for (const [path, body] of routes) {
        const answer = await call(path, session, body);
        expect([answer.http, JSON.stringify(answer).includes('SECRET')], path).toEqual([200, role === 'operator']);
      }
      const { http } = await call('audit/exports', session, { filter: {}, format: 'csv', withPrivate: true });
      expect(http).toBe(role === 'operator' ? 200 : 403);
    }
  });
});

describe('the page', () => {
  it('comes with a policy that allows only its own files', async () => {
    const { fetch } = await openWard();
    for (const path of ['/', '/assets/app.js', '/api/frame']) {
      const policy = (await fetch(path)).headers.get('content-security-policy');
      expect(policy).toMatch(/^default-src 'none';.*script-src 'self';.*require-trusted-types-for 'script'/);
      expect(policy).not.toMatch(/unsafe|\*|http/);
    }
    expect((await fetch('/api/frame')).headers.get('cache-control')).toBe('no-store');
  });

  it('is sent whole each time, unless the browser has it', async () => {
    const { fetch } = await openWard();
    const etag = (await fetch('/assets/app.js')).headers.get('etag');
    expect(await (await fetch('/assets/app.js')).text()).toBe(readFileSync('dist/page/app.js', 'utf8'));
    expect((await fetch('/assets/app.js', { headers: { 'if-none-match': etag } })).status).toBe(304);
  });

  it('is under 150 kB gzipped, font and all', () => {
    const sizes = readdirSync('dist/page').map((file) => gzipSync(readFileSync(`dist/page/${file}`)).length);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(150_000);
  });

  it('may send a body without a length, up to the same limit', async () => {
    const { opened, link } = await openWard();
    const answer = getRequestListener(opened.fetch, { overrideGlobalObjects: false });
    const listener = await listen({ host: '127.0.0.1', port: 0 }, answer);
    onTestFinished(() => listener.close());
    async function statusFor(link) {
      const init = { method: 'POST', body: new Blob([JSON.stringify({ link })]).stream(), duplex: 'half' };
      return (await fetch(`http://127.0.0.1:${listener.port}/api/sessions/link`, init)).status;
    }
    expect([await statusFor(link()), await statusFor('x'.repeat(20_000))]).toEqual([200, 413]);
  });

  it('is told what is wrong with a bad request', async () => {
    const { call, admin } = await openWard();
    expect((await call('passkeys', '', 'x'.repeat(20_000))).http).toBe(413);
    for (const [path, body] of [
      ['sessions/link', '{'],
      ['audit/search', { to: -1 }],
      ['audit/records/x', undefined],
      ['drafts', { kind: 'invitation', body: {} }],
      ['drafts', { kind: 'resumption', body: {} }],
      ['previews', 'name: an unsigned mission'],
    ]) {
      expect(await call(path, admin, body), path).toEqual({ http: 400, message: expect.any(String) });
    }
  });
});
