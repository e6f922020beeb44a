import { expect, it } from 'vitest';
import { diff } from '../../../src/authoring/analysis/diff.ts';
import { completeMission, parseMission } from '../../../src/authoring/mission.ts';
import { parseSite } from '../../../src/authoring/site.ts';
import { MISSION, missionText, payloadOf, SITE, site } from '../ward.ts';

const before = payloadOf(MISSION);
function edited(from, to) {
  expect(MISSION).toContain(from);
  return payloadOf(MISSION.replace(from, to));
}

it.each([
  ['[pharmacy, station-101]', '[pharmacy, station-101, dock]', 'navigate (to: dock)'],
  ['[pharmacy, station-101]', 'east-wing', 'navigate (to: dock)'],
  ['speed: 0.6', 'speed: 0.8', 'speed: 0.8'],
  ['max_uses: 3', 'max_uses: 4', 'after 3 actions'],
  ['actions: 50', 'actions: 60', 'after 50 actions'],
  ['distance: 200', 'distance: 300', 'after'],
  ['30m', '1h', '30m in'],
  ['stay_within: [east-wing]', '', 'at station-103'],
  [', when: { at: station-101 }', '', 'place (object: medicine-a), at pharmacy'],
  ['id: return,', 'id: return, after: [],', 'navigate (to: dock)'],
  ['id: return,', 'id: return, attempts: 4,', 'the last of which failed'],
])('sees that %j to %j widens, and that the way back narrows', (from, to, example) => {
  const [there, back] = [diff(before, edited(from, to), { site }), diff(edited(from, to), before, { site })];
  expect(there.verdict).toBe('widens');
  expect(there.gained[0].text).toContain(example);
  expect(back).toMatchObject({ verdict: 'narrows', gained: [], lost: there.gained });
});

it('sees that grants written another way are the same', () => {
  expect(
    diff(
      before,
      edited('[pharmacy, station-101] } }', 'station-101 } }\n  - { action: navigate, args: { to: pharmacy } }'),
    ).verdict,
  ).toBe('same');
});

it('does not say "only narrows" of a change that gives uses back', () => {
  expect(diff(before, edited('max_uses: 3', 'max_uses: 2'))).toMatchObject({ onlyNarrows: true });
  expect(diff(before, edited('max: 30', 'max: 10'))).toMatchObject({
    verdict: 'narrows',
    onlyNarrows: false,
    restarts: ['allow[1]'],
  });
});

it('sees that taking a grant away can take an approval away', () => {
  const go = { action: 'navigate', args: { to: 'dock' } };
  const [guarded, plain] = [[{ ...go, risk: 'high' }, go], [go]].map((allow) => payloadOf(missionText({ allow })));
  expect(diff(guarded, plain).gained).toMatchObject([{ decision: 'allow', otherwise: 'pending' }]);
});

it('counts a limit that is gone, a term left unenforced and another robot as widening', () => {
  for (const [from, to] of [
    ['limits: { speed: 0.6 }', ''],
    ['limits:', 'unenforced: [stop]\nlimits:'],
    ['medbot-01', 'medbot-02'],
  ]) {
    expect(diff(before, edited(from, to)).verdict).toBe('widens');
  }
});

it.each([
  ['station-101: { x: 12', 'station-101: { x: 9'],
  ['y: 3, radius: 0.5', 'y: 3, radius: 2'],
  ['places:', 'places:\n  safe: { x: 4.1, y: 3 }'],
  ['[15, 0], [15, 6]', '[25, 0], [25, 16]'],
  ['safety:', 'tolerance: { position: 2 }\nsafety:'],
  ['actions:', 'actions:\n  pick: { concurrent: true }'],
])('never calls the same file the same once the site has %j as %j', (from, to) => {
  expect(['widens', 'unproven']).toContain(diff(before, payloadOf(MISSION, parseSite(SITE.replace(from, to)))).verdict);
});

it('keeps apart what a later signature adds in time', () => {
  const narrower = edited('speed: 0.6', 'speed: 0.4');
  const later = { ...narrower, starts: before.starts + 5000, expires: before.expires + 5000 };
  expect(diff(before, later, { now: later.starts })).toMatchObject({
    verdict: 'widens',
    apartFromTime: 'narrows',
    reasons: ['it expires 5s later'],
  });
});

it('does not take two grants to be apart by a guard that goes unenforced', () => {
  const pick = (at, risk) => ({ action: 'pick', args: { object: 'medicine-a' }, when: { at }, risk });
  const verdict = (unenforced) => {
    const [both, one] = [[pick('dock', 'high'), pick('pharmacy')], [pick('pharmacy')]].map((allow) =>
      payloadOf(missionText({ allow, unenforced })),
    );
    return diff(both, one).verdict;
  };
  // With the robot's place unknown, the old mission held every pick for approval.
  expect([verdict(undefined), verdict(['at'])]).toEqual(['narrows', 'unproven']);
});

it('finds a change at the end of a long mission, and among many grants that have a count', () => {
  const many = (last, more) =>
    Array.from({ length: 300 }, (_, at) => ({
      action: 'speak',
      args: { text: at < 299 ? `line ${at}` : last },
      ...more(at),
    }));
  const shapes = [
    (last) => ({ steps: many(last, () => ({})) }),
    (last) => ({ allow: many(last, (at) => ({ max_uses: 2, risk: at % 10 ? 'low' : 'high' })) }),
  ];
  for (const shape of shapes) {
    const { verdict, gained, lost } = diff(payloadOf(missionText(shape('old'))), payloadOf(missionText(shape('new'))));
    expect([verdict, gained[0].action.args, lost[0].action.args]).toEqual(['widens', { text: 'new' }, { text: 'old' }]);
  }
});

it('looks first at a grant that is new, however many others are in doubt', () => {
  const allow = Array.from({ length: 60 }, (_, at) => ({
    action: 'wait',
    args: { seconds: { max: at + 1 } },
    max_uses: 1,
    risk: at === 0 ? 'high' : 'low',
  }));
  const wider = [...allow, { action: 'speak', args: { text: 'new' } }];
  const { gained } = diff(payloadOf(missionText({ allow })), payloadOf(missionText({ allow: wider })));
  expect(gained.map(({ text }) => text)).toEqual([expect.stringContaining('speak (text: new)')]);
});

it('finds a widening behind a changed grant that takes long to find harmless', () => {
  const places = Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`bay-${at}`, { x: 3 * at, y: 0 }]));
  const large = parseSite({ name: 'depot', places, approvals: { high: { need: 1, of: ['ann'] } } });
  const go = (at, risk = 'low') => ({ action: 'navigate', args: { to: `bay-${at}` }, max_uses: 2, risk });
  const rest = Array.from({ length: 990 }, (_, at) => go(at + 2));
  const missionOf = (allow) =>
    completeMission(parseMission({ name: 'm', robot: 'r', valid_for: '1h', allow }, large), { now: 0, issuer: '' });
  const harmless = { ...go(0, 'high'), args: { to: ['bay-0', 'bay-1'] } };
  const { verdict, gained } = diff(missionOf([go(0), go(1), ...rest]), missionOf([harmless, ...rest, go(999)]));
  expect([verdict, gained.map(({ text }) => text)]).toEqual(['widens', [expect.stringContaining('bay-999')]]);
});
