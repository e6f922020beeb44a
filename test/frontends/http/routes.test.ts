import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROUTES } from '../../../src/frontends/http/routes.ts';
import * as schema from '../../../src/frontends/http/schemas.ts';
import { DELIVERY_PLAN, go, served, speak } from '../../support/served-gate.ts';
import { until } from '../../support/until.ts';

test('a delivery completes, and a hijack is a 200 that says deny', async () => {
  const { call, ask, robot } = await served();
  const hijack = await call('/v1/actions', go('station-103'));
  expect(hijack).toMatchObject({ status: 200, body: { decision: 'deny', reason: 'value_not_granted', field: 'to' } });
  expect(schema.decision.parse(hijack.body)).not.toHaveProperty('deviation');
  for (const action of DELIVERY_PLAN) {
    const answer = schema.decision.parse(await ask('/v1/actions?wait=60', action));
    expect(answer).toMatchObject({ decision: 'allow', outcome: { outcome: 'succeeded' } });
  }
  expect(robot.sent).toMatchObject(DELIVERY_PLAN);
  expect(schema.standing.parse(await ask('/v1/mission')).mission.status).toBe('completed');
});

test('each route opens to its own roles and to no other', async () => {
  const { call, folder } = await served();
  const tokens = Object.fromEntries(
    ['planner', 'robot', 'monitor'].map((role) => [role, readFileSync(folder.locate(`${role}.token`), 'utf8').trim()]),
  );
  const open = ROUTES.filter(({ roles }) => roles.length === 0).map(({ path }) => path);
  expect(open).toEqual(['/statements', '/health', '/openapi.json']);
  const ofRobot = ROUTES.filter(({ roles }) => roles.join() === 'robot').map(({ path }) => path);
  expect(ofRobot).toEqual(['/state', '/outcomes', '/observations', '/commands']);
  for (const { method, path, roles } of ROUTES.filter(({ roles }) => roles.length > 0)) {
    const attempt = async (options) =>
      (await call(`/v1${path.replace('{id}', '1')}`, undefined, { method, ...options })).status;
    expect(await attempt({ as: null }), path).toBe(401);
    expect(await attempt({ token: `${tokens[roles[0]].slice(0, -1)}!` }), path).toBe(401);
    for (const role of Object.keys(tokens).filter((role) => !roles.includes(role))) {
      expect(await attempt({ token: tokens[role] }), `${role} at ${path}`).toBe(403);
    }
  }
  expect((await call('/v1/trust', {})).status).toBe(404);
  expect((await call('/v1/actions')).status).toBe(405);
});

test('nothing that a planner can read holds state, people or an operator’s words', async () => {
  const { ask, follow, gate, approve } = await served();
  const { lines } = await follow('/v1/events');
  await ask('/v1/state', { secret: 'patient-4711' }, { as: 'robot' });
  await ask('/v1/observations', { source: 'audio', text: 'patient-4711 is in station 103' }, { as: 'robot' });
  const door = await ask('/v1/actions', { action: 'open_door', args: { door: 'cabinet' } });
  const seen = [door, await ask('/v1/mission'), await ask('/v1/actions', go('station-103'))];
  await approve();
  seen.push(await ask(`/v1/actions/${door.id}?wait=60`));
  const { id } = await ask('/v1/actions', go('far-away'));
  await gate.halt('patient-4711 has fallen');
  for (const path of [`/v1/actions/${id}`, '/v1/mission', '/v1/tools', '/health']) seen.push(await ask(path));
  await until(() => expect(lines).toContain('event: halt'));
  expect(seen[2].provenance.to).toBe('audio');
  expect(seen[3].outcome).toBe('succeeded');
  expect(lines).toEqual(expect.arrayContaining(['event: decision', 'event: outcome']));
  expect(JSON.stringify([seen, lines])).not.toMatch(/4711|olga|deviation/);
});

test('--feedback decision cuts down answers, dry runs and events alike', async () => {
  const { ask, follow } = await served({ feedback: 'decision' });
  const { lines } = await follow('/v1/events');
  expect(await ask('/v1/actions', go('station-103'))).toEqual({ decision: 'deny' });
  expect((await ask('/v1/plans/dry-run', [go('station-103')])).actions).toEqual([{ line: 1, decision: 'deny' }]);
  await until(() => expect(lines.join()).toContain('"decision":"deny"'));
  expect(lines.join()).not.toContain('reason');
});

test('a signed statement needs no token, and a forged one is refused', async () => {
  const { ask, tokenFor } = await served({ mission: null });
  const token = tokenFor();
  const forged = JSON.parse(token);
  forged.signatures[0].sig = Buffer.alloc(64, 1).toString('base64');
  expect(await ask('/v1/statements', forged, { as: null })).toMatchObject({ accepted: false, reason: 'bad_signature' });
  expect(schema.receipt.parse(await ask('/v1/statements', token, { as: null })).accepted).toBe(true);
  expect((await ask('/v1/actions', speak('hello'))).decision).toBe('allow');
});

test('a request for more authority reaches the operator and grants nothing', async () => {
  const { ask, gate } = await served();
  expect((await ask('/v1/requests', { action: go('station-103'), reason: 'A sign says so' })).accepted).toBe(true);
  expect(gate.status().petitions).toMatchObject([{ action: go('station-103'), text: 'A sign says so' }]);
  expect((await ask('/v1/actions', go('station-103'))).decision).toBe('deny');
});

test('bad state is refused whole', async () => {
  const { call, gate } = await served();
  const { status, body } = await call('/v1/state', { secret: 'kept out', battery: 80 }, { as: 'robot' });
  expect([status, schema.fault.parse(body).message]).toEqual([400, expect.stringContaining('battery')]);
  expect(gate.status().state).toEqual({});
});

test('metrics count denials that got no record of their own, and health follows the store', async () => {
  const { call, ask, gate, folder, host } = await served();
  await Promise.all(Array.from({ length: 400 }, () => gate.propose(go('station-103'))));
  await gate.checkpoint();
  const token = readFileSync(folder.locate('monitor.token'), 'utf8').trim();
  expect(await ask('/metrics', undefined, { token })).toContain(
    'authguard_decisions_total{robot="medbot",decision="deny",reason="value_not_granted"} 400\n',
  );
  expect((await call('/health', undefined, { as: null })).status).toBe(200);
  host.store.commit = host.store.claim = () => Promise.reject(new Error('the disk is full'));
  expect((await ask('/v1/actions', speak('hello'))).reason).toBe('storage_failed');
  await until(async () => expect((await call('/health', undefined, { as: null })).status).toBe(503));
});

test('the OpenAPI document has each route, and no reference that leads nowhere', async () => {
  const document = await (await served()).ask('/openapi.json', undefined, { as: null });
  for (const { method, path } of ROUTES.filter(({ docs }) => docs))
    expect(document.paths[`/v1${path}`]).toHaveProperty(method.toLowerCase());
  const references = [...JSON.stringify(document).matchAll(/"\$ref":"([^"]*)"/g)].map(([, target]) => target);
  const known = Object.keys(document.components.schemas).map((name) => `#/components/schemas/${name}`);
  expect([...new Set(references)].sort()).toEqual(known.sort());
});
