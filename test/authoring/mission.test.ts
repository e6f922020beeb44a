import { describe, expect, it } from 'vitest';
import { completeMission, parseMission } from '../../src/authoring/mission.ts';
import { parseSite } from '../../src/authoring/site.ts';
import { missionSchema } from '../../src/mission/mission.ts';
import { MISSION, missionText, payloadOf, site } from './ward.ts';

const parse = (text) => parseMission(text, site, 'm.yaml');
const wait = (id, more) => ({ id, action: 'wait', args: { seconds: 1 }, ...more });
const order = (steps) => parse(missionText({ steps })).steps.map(({ id, after }) => `${id}<${after}`);

it('makes a payload that the token schema accepts unchanged', () => {
  const mission = payloadOf(MISSION);
  expect(missionSchema.parse(JSON.parse(JSON.stringify(mission)))).toStrictEqual(mission);
  expect(mission.expires - mission.starts).toBe(1_800_000);
  expect(mission.steps[1]).toMatchObject({ after: ['fetch'], attempts: 3, within: 600_000 });
  expect(mission.allow[1].args).toEqual({ seconds: { min: 0, max: 30 } });
});

it('has a fresh id and nonce each time, and counts from its start', () => {
  const draft = parse(`${MISSION}starts: 2030-01-01T00:00Z`);
  const [a, b] = [1, 2].map(() => completeMission(draft, { now: 0, issuer: 'key' }));
  expect(a.id).not.toBe(b.id);
  expect(a.nonce).not.toBe(b.nonce);
  expect(a.expires).toBe(Date.UTC(2030, 0, 1, 0, 30));
  const late = parse(`${MISSION}starts: 9999-12-31T23:59Z`);
  expect(() => completeMission(late, { now: 0, issuer: 'key' })).toThrow('after the year 9999');
});

it('carries only what gives it meaning', () => {
  const draft = parse(MISSION);
  expect(Object.keys(draft.actions).sort()).toEqual(['navigate', 'pick', 'place', 'wait']);
  expect(Object.keys(draft.regions)).toEqual(['east-wing']);
  expect(draft).not.toHaveProperty('objects');
  const open = parse(
    missionText({
      allow: [{ action: 'pick', args: { object: { not: 'medicine-a' } }, when: { at: { not: 'west-wing' } } }],
    }),
  );
  expect(open.objects).toEqual(site.objects);
  expect(Object.keys(open.regions)).toEqual(['west-wing']);
});

it.each([
  ['30m', 'PT30M'],
  ['0.6', '0,6'],
  ['max: 30', 'max: "30"'],
  ['station-101', 'Station 101'],
  ['medicine-a', 'MEDICINE_A'],
  ['[east-wing]', 'East Wing'],
  ['action: pick', 'action: Pick'],
  ['\n', '\r\n'],
])('reads %j and %j alike', (clean, typed) => expect(parse(MISSION.replaceAll(clean, typed))).toEqual(parse(MISSION)));

it("gives names the site's spelling", () => {
  const odd = parseSite('name: s\nplaces: [007, no, caf\u00e9]');
  const text = `${missionText({})}allow: [{action: navigate, args: {to: [007, no, cafe\u0301]}}]`;
  expect(parseMission(text, odd).allow[0].args.to).toEqual(['007', 'no', 'caf\u00e9']);
});

describe('steps', () => {
  it('wait for the one before, unless they say otherwise', () => {
    expect(order([wait('a', { after: 'c' }), wait('b', { after: [] }), wait('c')])).toEqual(['a<c', 'b<', 'c<b']);
  });

  it('are named after their action when they have no id', () => {
    expect(order([wait(), wait('wait-2'), wait()])).toEqual(['wait<', 'wait-2<wait', 'wait-3<wait-2']);
  });

  it('keep that name however the action is spelt, or an update would forget their progress', () => {
    expect(order([wait(undefined, { action: 'Wait' })])).toEqual(['wait<']);
  });

  it('repeat round by round', () => {
    const steps = [wait('a'), { repeat: 2, steps: [wait('b'), wait('c')] }, wait('d', { after: 'b' })];
    expect(order(steps)).toEqual(['a<', 'b.1<a', 'c.1<b.1', 'b.2<c.1', 'c.2<b.2', 'd<b.2']);
  });

  it('finish all of a round before the next opens', () => {
    const steps = [{ repeat: 2, steps: [wait('a'), wait('b', { after: [] })] }, wait('c')];
    expect(order(steps)).toEqual(['a.1<', 'b.1<', 'a.2<a.1,b.1', 'b.2<a.1,b.1', 'c<a.2,b.2']);
  });

  it('repeat inside a repeat, up to a limit', () => {
    const nested = (repeat) => [{ repeat, steps: [{ repeat, steps: [wait('a')] }] }];
    expect(order(nested(2))).toEqual(['a.1.1<', 'a.1.2<a.1.1', 'a.2.1<a.1.2', 'a.2.2<a.2.1']);
    expect(() => order(nested(1e9))).toThrow('more than 5000 steps');
  });
});

it('may ask for more approval than the site, never less', () => {
  const rule = (need, of) => parse(missionText({ approvals: { high: { need, of } } })).approvals.high;
  expect(rule(2, ['supervisor-a', 'supervisor-b']).of).toHaveLength(2);
  expect(() => rule(1, ['supervisor-a'])).toThrow('cannot need fewer');
  expect(() => rule(2, ['supervisor-a', 'visitor'])).toThrow('not visitor');
});

it.each([
  ['valid_for', 'valid_fro', 3, 'did you mean "valid_for"?'],
  ['30m', '30', 3, 'with its unit'],
  ['30m', '30m\nstarts: 2030-01-01 08:00', 4, 'no time zone'],
  ['[east-wing]', '[east-wnig]', 4, 'did you mean "east-wing"?'],
  ['[east-wing]', '[]', 4, 'the list is empty'],
  ['speed: 0.6', 'sped: 0.6', 5, 'did you mean "speed"?'],
  ['speed: 0.6', 'speed: -1', 5, 'at least 0'],
  ['action: pick', 'action: pik', 8, 'did you mean "pick"?'],
  ['object: medicine-a', 'objet: medicine-a', 8, 'did you mean "object"?'],
  ['medicine-a', 'medicine-c', 8, 'unknown object "medicine-c"'],
  ['args: { object: medicine-a }, ', '', 8, 'could never match'],
  ['id: fetch,', 'id: fetch, after: return,', 8, 'fetch after return after deliver after fetch'],
  ['id: fetch,', 'id: fetch, after: retrun,', 8, 'did you mean "return"?'],
  ['at: pharmacy', 'at: { from: any }', 8, 'a guard takes no "from"'],
  ['at: pharmacy', 'batery: 1', 8, 'did you mean "battery"?'],
  ['id: deliver', 'id: fetch', 9, 'used twice'],
  ['navigate, args: { to: dock }', 'stop', 10, 'cannot be a step'],
  ['to: dock', 'to: { max: 3 }', 10, 'only a number can have a range'],
  ['to: dock', 'to: { from: camera }', 10, 'expected one of operator'],
  ['to: dock', 'to: { x: 1 }', 10, 'y: missing'],
  ['[pharmacy, station-101]', '[]', 12, 'the list is empty'],
  ['max: 30', 'min: 31, max: 30', 13, 'min 31 is above max 30'],
  ['{ max: 30 }', '{}', 13, 'the range is empty'],
  ['max_uses: 3', 'max_uses: 0', 13, 'more than 0'],
  ['max_uses: 3', 'after: fetch, until: fetch', 13, 'ends before it begins'],
])('refuses %j written as %j', (clean, typed, line, cause) => {
  expect(() => parse(MISSION.replace(clean, typed))).toThrow(`m.yaml:${line}: `);
  expect(() => parse(MISSION.replace(clean, typed))).toThrow(cause);
});
