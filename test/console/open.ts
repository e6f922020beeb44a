import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { completeMission, parseMission, readMission } from '../../src/authoring/mission.ts';
import { openConsole } from '../../src/console/index.ts';
import { signMission, signStatement } from '../../src/gate/statements.ts';
import { GateFolder } from '../../src/service/folder.ts';
import { hostGate } from '../../src/service/host.ts';
import { initGate } from '../../src/service/init.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { neverStale } from '../support/never-stale.ts';
import { softPasskey } from '../support/passkey.ts';

export const ORIGIN = 'https://gate.example';

/** A GET without a body. */
export function callerOf(opened, base = '') {
  return async (path, session, body?, method = body === undefined ? 'GET' : 'POST') => {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    const init = { method, body: text, headers: { authorization: `Bearer ${session}` } };
    const response = await opened.fetch(new Request(`${ORIGIN}${base}/api/${path}`, init));
    return { ...(await response.json()), http: response.status };
  };
}

/** The ward's gate and its console in this process, for one test. Simulated actions take no time. */
export async function openWard(written?) {
  const robot = written?.robot ?? 'medbot-01';
  const scratch = mkdtempSync(join(tmpdir(), 'console-'));
  const key = generateKey();
  const people = [{ person: { name: 'operator', roles: ['operator'], robots: [robot] }, key: key.public }];
  const made = await initGate(join(scratch, 'gate'), { robot, site: 'examples/ward/site.yaml', people });
  neverStale(made.locate(made.config.site));
  const folder = new GateFolder(made.path);
  const host = await hostGate(folder, 'run');
  const { gate } = host;
  const opened = openConsole(host, { origin: ORIGIN });
  onTestFinished(async () => {
    opened.close();
    await host.close();
    rmSync(scratch, { recursive: true });
  });
  const draft = written ? parseMission(written, gate.site) : readMission('examples/ward/mission.yaml', gate.site);
  await gate.submit(signMission(completeMission(draft, { now: Date.now(), issuer: key.public.id }), key));

  const fetch = (path, init?) => opened.fetch(new Request(ORIGIN + path, init));
  const call = callerOf(opened);
  const link = () => new URL(opened.signInLink()).hash.replace('#link=', '');
  const invitation = (person, role, { by = key, expires = Date.now() + 3_600_000 } = {}) =>
    signStatement('invitation', { robot, person, roles: [role], expires }, by);
  async function enrol(text, device = softPasskey(ORIGIN)) {
    const { spki, passkey } = device.key;
    return { device, ...(await call('passkeys', '', { invitation: text, spki, credential: passkey.credential })) };
  }
  async function act(action, args) {
    const decision = await gate.propose({ action, args });
    if (decision.id) await gate.outcome(decision.id);
    return decision;
  }
  const { session: admin } = await call('sessions/link', '', { link: link() });
  /** A frame does not wait long for the log, so this asks again once the store has answered for each piece. */
  async function frame(path = 'frame') {
    await gate.checkpoint();
    await call(path, admin);
    for (let piece = 0; piece < 10; piece++) await host.store.span();
    return call(path, admin);
  }
  return { host, gate, folder, scratch, opened, fetch, call, link, invitation, enrol, act, admin, frame };
}
