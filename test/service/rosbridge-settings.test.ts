import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseSite } from '../../src/authoring/site.ts';
import { mappingsOf } from '../../src/protocols/ros/mappings.ts';
import { parseRosSettings, readRosSettings } from '../../src/service/rosbridge-settings.ts';
import { fileOf } from '../support/ros.ts';

const site = parseSite(`
name: test
actions:
  open_door: { args: { door: name, force: { type: number, default: 5 } } }
  dance: { args: {}, motion: true }`);
const DOOR = 'service: doors, type: door_msgs/Set, action: open_door';

describe('a mappings file', () => {
  test('reads the same however it was saved or spelt', () => {
    const clean = 'namespace: /r1\ndistro: kilted\nstamped: true\nframe: map\nnames:\n  spin: none\n  odom: /r1/o\n';
    const sloppy =
      '\ufeffnamespace: r1/\r\ndistro: Kilted\r\nstamped: Yes\r\nframe: /map\r\nnames:\r\n  spin: False\r\n  odom: o';
    const settings = readRosSettings(fileOf(clean), site);
    expect(readRosSettings(fileOf(sloppy), site)).toEqual(settings);
    expect(settings.names).toMatchObject({ odom: '/r1/o', cmd_vel: '/r1/cmd_vel' });
    expect(settings.names).not.toHaveProperty('spin');
  });

  test('in the manual is valid', () => {
    const [, text] = /```yaml\n(.*?)```/s.exec(readFileSync('docs/ros-mappings.md', 'utf8'));
    expect(parseRosSettings(text, site).commands.map(({ name }) => name)).toEqual([
      '/robot1/doors/set',
      '/robot1/move_base_simple/goal',
    ]);
  });

  test.each([
    ['names: { cmd_val: x }', /cmd_vel/],
    ['names: { cmd_vel: "~/x" }', /not a plain ROS name/],
    ['version: 2', /version 1/],
    [`commands: { ${DOOR}, topic: t, fields: { id: door } }`, /one of topic, service/],
    [`commands: { ${DOOR} }`, /no field carries the argument door/],
    [`commands: { ${DOOR}, fields: { id: dor } }`, /no argument "dor".*door/],
    [`commands: { ${DOOR}, fields: { id: door }, fixed: { id.a: 1 } }`, /carries an argument already/],
    [`commands: { ${DOOR}, fields: { behavior_tree: door } }`, /may not set this/],
    ['commands: { service: d, type: Set, action: dance }', /expected a type such as/],
    ['commands: { service: d, type: a/Set, action: danse }', /no action "danse"/],
    ['commands: { topic: d, type: a/B, action: dance }', /a topic has no result/],
    ['commands: { topic: initialpose, type: a/B, action: navigate, fields: { pose: to } }', /checks rest on it/],
    ['commands: { topic: odom, type: a/B, action: navigate, fields: { pose: to } }', /checks rest on it/],
    ['commands: { service: n/set_parameters, type: a/B, action: dance }', /checks rest on it/],
  ])('%s is refused with its line and cause', (text, cause) => {
    const read = () => readRosSettings(fileOf(`# mine\n${text}`), site);
    expect(read).toThrow(/ros\.yaml:2: /);
    expect(read).toThrow(cause);
  });

  test('maps field by field, and a field that is not mapped must be absent, at its default or fixed', () => {
    const text = `commands: { ${DOOR}, fields: { request.id: door }, fixed: { request.open: true } }`;
    const [door] = mappingsOf(parseRosSettings(text, site), site);
    const action = { action: 'open_door', args: { door: 'east' } };
    for (const more of [{}, { open: true }, { speed: 0, tags: [], inner: { flag: false, note: '' } }]) {
      expect(door.read({ request: { id: 'east', ...more } })).toEqual(action);
    }
    for (const more of [{ open: false }, { speed: 1 }, { tags: ['a'] }, { inner: { flag: true } }, { 'a.b': 0 }]) {
      expect(() => door.read({ request: { id: 'east', ...more } })).toThrow();
    }
    const write = (force) =>
      door.write(
        { ...action, args: { door: 'east', force }, type: site.actions.open_door, targets: [] },
        { distro: 'jazzy' },
      );
    expect(write(5)).toEqual({ request: { id: 'east', open: true } });
    // The robot would not get the force that was checked.
    expect(write(1)).toBeUndefined();
  });
});
