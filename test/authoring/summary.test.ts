import { expect, it } from 'vitest';
import { showName } from '../../src/authoring/look-alike.ts';
import { summarise } from '../../src/authoring/summary.ts';
import { canonical } from '../../src/signing/envelope.ts';
import { MISSION, missionText, payloadOf } from './ward.ts';

const mission = payloadOf(MISSION);

it('says what is granted in plain words, the same before and after signing', () => {
  expect(summarise(mission)).toContain(
    'deliver: place (object: medicine-a), only when the robot is at station-101, after fetch, alert after 10m',
  );
  expect(summarise(JSON.parse(canonical(mission)))).toBe(summarise(mission));
});

it.each([
  ['medbot-01', 'medbot-02'],
  ['30m', '31m'],
  ['[east-wing]', '[east-wing, west-wing]'],
  ['0.6', '0.7'],
  ['actions: 50', 'actions: 51'],
  ['distance: 200', 'distance: 201'],
  ['max: 30', 'max: 31'],
  ['max_uses: 3', 'max_uses: 4'],
  ['max_uses: 3', 'max_uses: 3, until: fetch'],
  ['when: { at: pharmacy }', 'while: { at: pharmacy }'],
  ['id: return,', 'id: return, after: [],'],
  ['id: return,', 'id: return, attempts: 9,'],
  ['id: return,', 'id: return, risk: high,'],
  ['budget:', 'margin: 9\nbudget:'],
  ['budget:', 'unenforced: [stop]\nbudget:'],
])('changes when %j becomes %j', (from, to) => {
  expect(summarise(payloadOf(MISSION.replace(from, to)))).not.toBe(summarise(mission));
});

it('shortens no list', () => {
  const sensor = Array.from({ length: 300 }, (_, at) => `sensor-${at}`);
  expect(summarise(payloadOf(missionText({ allow: [{ action: 'sense', args: { sensor } }] })))).toContain(
    sensor.join(' or '),
  );
});

it('cannot be disguised by what a token holds', () => {
  const text = 'hi\n  wait (seconds: 1)\u001b[2K\r\u202e\u200b\u3164” or “';
  const allow = [{ action: 'speak', args: { text } }];
  const shown = summarise({ ...mission, name: text, allow });
  expect(shown).toMatch(/^[ -~\n]*$/);
  expect(shown.split('\n')).toHaveLength(summarise({ ...mission, allow: mission.allow.slice(1) }).split('\n').length);
});

it('spells out a name that only looks Latin, and leaves real ones alone', () => {
  expect(showName('d\u043eck')).toBe('"d\\u{43e}ck"');
  expect(showName('\u0441\u043e\u0440')).toBe('"\\u{441}\\u{43e}\\u{440}"');
  expect(['café', 'склад', '倉庫'].map(showName)).toEqual(['café', 'склад', '倉庫']);
});
