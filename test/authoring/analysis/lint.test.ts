import { describe, expect, it } from 'vitest';
import { lint } from '../../../src/authoring/analysis/lint.ts';
import { parseSite } from '../../../src/authoring/site.ts';
import { MISSION, missionText, payloadOf, SITE, site } from '../ward.ts';

const findings = (text, where = site) => lint(payloadOf(text, where), where).findings;
const edited = (from, to, where) => {
  expect(MISSION).toContain(from);
  return findings(MISSION.replace(from, to), where);
};
const allowing = (grant) => findings(`${MISSION}  - ${grant}\n`);
const brief = (list) =>
  list.map(({ severity, rule, example }) => `${severity} ${rule}: ${example?.decision} ${example?.text}`);

it('finds nothing in a tight mission', () => expect(findings(MISSION)).toEqual([]));

describe('a hijacked planner could still', () => {
  it('leave an object elsewhere', () => {
    expect(brief(edited(', when: { at: station-101 }', ''))).toEqual([
      expect.stringMatching(/^warning object-left-elsewhere: allow place \(object: medicine-a\), at (dock|pharmacy)/),
    ]);
    expect(
      brief(allowing('{ action: place, args: { object: medicine-a }, when: { at: [station-101, dock] } }')),
    ).toEqual(['warning object-left-elsewhere: allow place (object: medicine-a), at dock']);
  });

  it.each([
    ['{ action: pick, args: { object: { from: any } } }', 'open-value: allow pick (object: medicine-b)'],
    ['{ action: sense, args: { sensor: camera } }', 'sensor-anywhere: allow sense (sensor: camera), at dock'],
    ['{ action: wait, args: { seconds: { min: 60 } }, max_uses: 1 }', 'unbounded-wait: allow wait (seconds: 3600)'],
    ['{ action: goto, args: { room: pharmacy }, risk: high }', 'risk-bypass: allow navigate (to: pharmacy)'],
    ['{ action: wait, args: { seconds: 5 }, risk: high }', 'risk-bypass: allow wait (seconds: 5)'],
  ])('use %s', (grant, expected) => expect(brief(allowing(grant))).toEqual([expect.stringContaining(expected)]));

  it('go at any speed', () => {
    expect(edited('limits: { speed: 0.6 }', '')).toMatchObject([{ rule: 'unbounded-speed' }]);
  });

  it('do a high-risk action that nobody is named to approve', () => {
    const lax = parseSite(SITE.replace(/approvals:\n.*\n/, ''));
    expect(findings(`${MISSION}  - { action: open_door, args: { door: a } }`, lax)).toMatchObject([
      { rule: 'nobody-approves' },
    ]);
  });

  it('but not leave an object elsewhere when only steps move the robot', () => {
    const steps = [
      'navigate, args: { to: pharmacy }',
      'place, args: { object: medicine-a }',
      'navigate, args: { to: dock }',
    ];
    expect(findings(`${MISSION.split('steps:')[0]}steps: [${steps.map((step) => `{ action: ${step} }`)}]`)).toEqual([]);
  });
});

describe('an honest planner would be stranded by', () => {
  it.each([
    ['to: dock', 'to: station-103', 'error outside-region: deny navigate (to: station-103)'],
    ['at: station-101', 'at: station-103', 'error outside-region: deny place (object: medicine-a), at station-103'],
    ['to: dock', 'to: dock, speed: 0.9', 'error never-matches: deny navigate (to: dock; speed: 0.9)'],
    ['[pharmacy, station-101]', 'pharmacy', 'error unreachable: deny navigate (to: station-101), at pharmacy'],
    ['station-101] } }', 'station-101] }, until: fetch }', 'error unreachable: deny navigate (to: station-101)'],
    ['[pharmacy, station-101]', 'station-101', 'warning unreachable: deny navigate (to: pharmacy)'],
    ['actions: 50', 'actions: 2', 'error budget: deny navigate (to: dock)'],
    ['to: dock', 'to: pharmacy', 'warning no-way-home: deny navigate (to: dock)'],
    [
      'steps:',
      'steps:\n  - { id: any, action: pick, args: { object: [medicine-b, medicine-a] } }\n  - { id: a, action: pick, args: { object: medicine-a }, after: [] }',
      'warning overlapping-steps: allow pick (object: medicine-a)',
    ],
  ])('%j written as %j', (from, to, expected) => expect(brief(edited(from, to))[0]).toContain(expected));

  it.each([
    [
      'places:',
      'places:\n  sink: { x: 4.4, y: 3 }',
      'warning overlapping-places: allow pick (object: medicine-a), at sink',
    ],
    ['places:', 'places:\n  station-1O1: { x: 30, y: 3 }', 'warning look-alike'],
    ['max_speed: 1.0', 'keep_out: [pharmacy]', 'error kept-out'],
  ])('a site with %j as %j', (from, to, expected) => {
    expect(brief(findings(MISSION, parseSite(SITE.replace(from, to))))).toEqual([expect.stringContaining(expected)]);
  });
});

it('knows the way to a step deep in a mission too large to keep every moment of', () => {
  const rounds = 'steps:\n  - { repeat: 1501, steps: [{ id: a, action: wait, args: { seconds: 1 } }] }';
  const text = MISSION.replace('steps:', rounds)
    .replace(', when: { at: station-101 }', '')
    .replace('actions: 50, ', '');
  const [{ example }] = findings(text);
  expect(example.decision).toBe('allow');
  expect(example.events.filter(({ propose }) => propose)).toHaveLength(1503);
});

it('speaks of a repeated step once, and lets no flood of warnings hide an error', () => {
  const repeated = 'steps:\n  - { repeat: 30, steps: [{ action: sense, args: { sensor: camera } }] }';
  expect(edited('steps:', repeated)).toHaveLength(1);
  const many = Array.from({ length: 30 }, (_, at) => `  - { action: sense, args: { sensor: s${at} } }\n`).join('');
  const result = lint(payloadOf(MISSION.replace('to: dock', 'to: station-103') + many), site);
  expect(result.truncated).toBe(true);
  expect(result.findings[0].severity).toBe('error');
});

it("judges a token's examples by the stricter of its own risk classes and the site's, as the gate does", () => {
  const token = payloadOf(
    `${MISSION}  - { action: open_door, args: { door: { from: any } } }\n`,
    parseSite(SITE.replace(', risk: high', '')),
  );
  const decisions = (where) => lint(token, where).findings.map(({ example }) => example.decision);
  expect([decisions(undefined), decisions(site)]).toEqual([['allow'], ['pending']]);
});

it('finds the one pair of steps among many that can be confused, also at neighbouring places', () => {
  const places = {
    ...Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`bay-${at}`, { x: 5 * at, y: 0 }])),
    nook: { x: 0.7, y: 0 },
  };
  const depot = parseSite({ name: 'depot', places });
  const confused = (last) => {
    const look = (at, more) => ({
      id: `at-${at}`,
      action: 'sense',
      args: { sensor: 'camera' },
      when: { at },
      after: [],
      ...more,
    });
    const steps = [
      ...Object.keys(places)
        .slice(0, 200)
        .map((at) => look(at)),
      look(last, { id: 'last' }),
    ];
    const found = findings(missionText({ steps: steps.toReversed() }), depot);
    return found.filter(({ rule }) => rule === 'overlapping-steps').map(({ message }) => message.split(',')[0]);
  };
  expect(confused(['bay-150', 'bay-151'])).toEqual([
    'An action meant for at-bay-151 is taken by last',
    'An action meant for at-bay-150 is taken by last',
  ]);
  expect(confused('nook')).toEqual(['An action meant for at-bay-0 is taken by last']);
});
