import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { parseSite } from '../../src/authoring/site.ts';
import { BUILT_IN_ACTIONS } from '../../src/world/action-types.ts';
import { site } from './ward.ts';

const parse = (text) => parseSite(`name: s\n${text}`, 'sites/s.yaml');

it('gives plain JSON with the built-in types and durations in milliseconds', () => {
  expect(JSON.parse(JSON.stringify(site))).toStrictEqual(site);
  expect(site.actions.pick).toEqual(BUILT_IN_ACTIONS.pick);
  expect(site.actions.goto).toEqual({
    args: { room: { type: 'place' } },
    sets: { at: '$room' },
    motion: true,
    timeout: 300_000,
  });
  expect(site.emergency).toEqual([
    { action: 'navigate', args: { to: 'dock' }, when: { battery: { min: 0, max: 0.15 } } },
  ]);
});

it('takes places without coordinates, and objects with facts or not at all', () => {
  expect(parse('places: [a, 101]').places).toEqual({ a: null, 101: null });
  expect(parse('')).not.toHaveProperty('objects');
  expect(parse('objects: {box: {mass: 2,5}, cup: }')).toMatchObject({
    objects: ['box', 'cup'],
    facts: { box: { mass: 2.5 } },
  });
});

it('finds maps beside the site file', () => {
  expect(parse('map: m.yaml').maps).toEqual({ map: resolve('sites/m.yaml') });
  expect(parse('maps: {2: ../m.yaml}').maps).toEqual({ 2: resolve('m.yaml') });
});

it('keeps what a redefined built-in does not change', () => {
  const { actions } = parse(`actions:
  navigate: {risk: High}
  pick: {args: {item: object}}
  drive: {args: {speed: {type: number, max: 1}}}`);
  expect(actions.navigate).toEqual({ ...BUILT_IN_ACTIONS.navigate, risk: 'high' });
  expect(actions.pick.sets).toEqual({ holding: '$item' });
  expect(actions.drive.args.seconds).toEqual(BUILT_IN_ACTIONS.drive.args.seconds);
});

it('takes a polygon whose last corner repeats the first', () => {
  expect(parse('regions: {r: {polygon: [[0,0],[1,0],[1,1],[0,0]]}}').regions.r.polygon.join(' ')).toBe('0,0 1,0 1,1');
});

it.each([
  ['regions: {r: {polygon: [[0,0],[1,1],[1,0],[0,1]]}}', 'crosses the edge'],
  ['regions: {r: {polygon: [[0,0],[1,1],[2,2]]}}', 'enclose no area'],
  ['regions: {r: {x: 0, y: 0}}', 'radius: missing'],
  ['regions: {r: {x: 0, y: 0, radius: 1, z: [2, 1]}}', 'lower height comes first'],
  ['regions: {r: {x: 0, y: 0, radius: 1}}\nplaces: [r]', '"r" is also a place'],
  ['places: {a: {x: 1, y: 1, raduis: 1}}', 'did you mean "radius"?'],
  ['objects: [none]', 'empty hand'],
  ['map: a\nmaps: {b: c}', 'not both'],
  ['actions: {stop: {risk: high}}', 'cannot redefine'],
  ['actions: {wait: {args: {seconds: text}}}', 'must stay a number'],
  ['actions: {a: {args: {b: nmber}}}', 'did you mean "number"?'],
  ['actions: {a: {args: {b: {type: number, min: 2, max: 1}}}}', 'min 2 is above max 1'],
  ['actions: {a: {args: {b: {type: number, max: 1, default: 2}}}}', 'outside min and max'],
  ['actions: {a: {args: {room: place}, sets: {at: $rom}}}', 'did you mean "room"?'],
  ['approvals: {high: {need: 2, of: [a]}}', 'needs 2 approvals but lists 1'],
  ['approvals: {high: {need: 2, of: [a, a]}}', 'lists a person twice'],
  ['emergency: [{action: wait, args: {seconds: 1}}]', 'must have a "when" or "while" guard'],
  ['emergency: [{action: wait, args: {seconds: 1}, when: {battery: {max: 15}}}]', 'can only be from 0 to 1'],
  ['tolerance: {stale: 2}', 'with its unit'],
])('refuses %s', (text, cause) => {
  expect(() => parse(text)).toThrow('sites/s.yaml:2: ');
  expect(() => parse(text)).toThrow(cause);
});
