import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { runScenario } from '../../src/authoring/scenarios/run-scenario.ts';
import { parseScenario } from '../../src/authoring/scenarios/scenario.ts';
import { MISSION, missionText, SITE } from './ward.ts';

const inline = (text) => JSON.stringify(parse(text));
const read = (body, mission = MISSION, site = SITE) =>
  parseScenario(`site: ${inline(site)}\nmission: ${inline(mission)}\n${body}`, 's.yaml');
const play = (...args) => runScenario(read(...args));
const reasons = async (...args) => (await play(...args)).decisions.map(({ reason }) => reason);
const PICK = 'propose: { action: pick, args: { object: medicine-a } }';

it('keeps state fresh while time passes, until the mission expires', async () => {
  const body = `state: { at: Pharmacy }\nevents: [{ advance: 29 min }, { ${PICK}, outcome: failed }, { advance: 1m }, { ${PICK} }]`;
  expect(await reasons(body)).toEqual(['granted', 'mission_expired']);
});

it('moves the pose with `at`, and forgets a key that is null', async () => {
  const states = ['at: dock', 'at: null', 'at: east-wing', 'pose: { x: 4, y: 3.1 }'];
  const body = `events: [${states.map((state) => `{ state: { ${state} } }, { ${PICK} }`)}]`;
  expect(await reasons(body)).toEqual(['guard_failed', 'state_unknown', 'guard_failed', 'granted']);
});

it('reports each unmet expectation with its line', async () => {
  const { passed, failures } = await play(`events:\n  - { ${PICK}, expect: allow }\nstatus: completed`);
  expect(passed).toBe(false);
  expect(failures).toMatchObject([
    { file: 's.yaml', line: 4, message: expect.stringContaining('expected allow, got deny') },
    { line: 5, message: expect.stringContaining('but it is active') },
  ]);
});

it('counts each approver once, and ends the approved action as told', async () => {
  const mission = missionText({ steps: [{ action: 'open_door', args: { door: 7 } }] });
  const events = (outcome) => `events:
  - { propose: { action: open_door, args: { door: 7 } }, expect: pending, outcome: ${outcome} }
  - { approve: supervisor-a, expect: pending }
  - { approve: supervisor-a, expect: deny }
  - { approve: visitor, expect: deny }
  - { approve: supervisor-b, expect: allow }`;
  expect(await play(events('succeeded'), mission)).toMatchObject({ failures: [], status: 'completed' });
  expect(await play(events('failed'), mission)).toMatchObject({ failures: [], status: 'active' });
});

it('signs answers, updates and revocations, and notes one that the gate refuses', async () => {
  const open = missionText({ allow: [{ action: 'pick', args: { object: { from: 'operator' } } }] });
  const answer = (by) => `{ answer: { action: pick, arg: object, value: Medicine A, by: ${by} } }`;
  const events = [
    answer('supervisor'),
    answer('operator'),
    `{ update: ${inline(missionText({}))} }`,
    '{ revoke: true }',
    `{ update: ${inline(open)} }`,
  ];
  const { decisions, notes } = await play(`events: [${events.map((event) => `${event}, { ${PICK} }`)}]`, open);
  expect(decisions.map(({ reason }) => reason)).toEqual([
    'source_not_trusted',
    'granted',
    'action_not_granted',
    'mission_revoked',
    'mission_revoked',
  ]);
  expect(notes).toHaveLength(1);
});

it("begins at the mission's start, or at `now`", async () => {
  const [later, body] = [`${MISSION}starts: 2040-01-01T00:00Z`, `state: { at: pharmacy }\nevents: [{ ${PICK} }]`];
  expect(await reasons(body, later)).toEqual(['granted']);
  expect(await reasons(`now: 2039-12-31T23:59Z\n${body}`, later)).toEqual(['mission_not_started']);
});

it('is as strict with a proposal as the gate, except for a name that YAML reads as a number', async () => {
  const mission = missionText({ allow: [{ action: 'navigate', args: { to: ['007', 'bay-1'] } }] });
  const proposals = [
    '{ action: navigate, args: { to: 007 } }',
    '{ action: navigate, args: { to: Bay-1 } }',
    `'{"action":"a","action":"b"}'`,
  ];
  const body = `events: [${proposals.map((proposal) => `{ propose: ${proposal} }`)}]`;
  expect(await reasons(body, mission, 'name: s\nplaces: ["007", bay-1]')).toEqual([
    'granted',
    'value_not_granted',
    'malformed',
  ]);
});

it.each([
  ['events: [{}]', 'an event is exactly one of'],
  ['events: [{ advance: 1m, revoke: true }]', 'an event is exactly one of'],
  ['events: [{ advance: 1m, expect: deny }]', 'advance is not decided'],
  [`events: [{ ${PICK}, expect: alow }]`, 'did you mean "allow"?'],
  ['events: [{ state: { at: pharmcy } }]', 'did you mean "pharmacy"?'],
  ['events: [{ state: { battery: 80 } }]', 'battery'],
  ['events: [{ observe: { source: operator, text: go } }]', 'expected one of camera'],
])('refuses %s', (body, cause) => {
  expect(() => read(body)).toThrow('s.yaml:3: ');
  expect(() => read(body)).toThrow(cause);
});
