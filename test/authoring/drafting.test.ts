import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { lint } from '../../src/authoring/analysis/lint.ts';
import { draftMission } from '../../src/authoring/drafting/draft.ts';
import { draftFromPlan } from '../../src/authoring/drafting/from-plan.ts';
import { readPlan } from '../../src/authoring/plan.ts';
import { parseSite, parseTemplates } from '../../src/authoring/site.ts';
import { payloadOf, SITE, site } from './ward.ts';

const DELIVER = 'take medicine A from the pharmacy to Station 101';
const draft = async (request, options) => parse(await draftMission(request, { site, robot: 'r', ...options }));
const questions = (request, options) =>
  draft(request, options).then(
    () => [],
    (error) => error.questions.map(({ key, choices }) => `${key}: ${choices}`),
  );

describe('templates', () => {
  it('tie each action to its object, its place and its turn', async () => {
    expect(await draft(`${DELIVER} at 0,3 m/s within 10 minutes.`)).toMatchObject({
      valid_for: '10m',
      limits: { speed: 0.3 },
      steps: [
        { action: 'pick', args: { object: 'medicine-a' }, when: { at: 'pharmacy' } },
        { action: 'place', args: { object: 'medicine-a' }, when: { at: 'station-101' } },
      ],
      allow: [
        { args: { to: 'pharmacy' }, until: 'fetch' },
        { args: { to: 'station-101' }, after: 'fetch' },
      ],
    });
  });

  it.each([
    [`${DELIVER} and return to the dock`, 3],
    [`${DELIVER}, then bring medicine b to 103 from station 101; go back to the dock`, 5],
    ['patrol the pharmacy, Station 101 and the dock twice', 6],
    ['inspect the pharmacy and the dock with the thermal camera', 2],
    ['pick up medicine B and put it on station 101', 2],
    ['drive within the east wing', 0],
  ])('make of %j a mission that lint has nothing against', async (request, steps) => {
    const mission = payloadOf(await draftMission(request, { site, robot: 'r' }));
    expect(mission.steps).toHaveLength(steps);
    expect(lint(mission, site).findings).toEqual([]);
  });

  it.each([
    ['take medicine A from the pharmacy to the station', ['destination: station-101,station-103']],
    ['take a medicine from the pharmacy to station 101', ['object: medicine-a,medicine-b']],
    ['take medicine A to station 101', ['source: dock,pharmacy,station-101,station-103']],
    ['take medicine A from the pharmacy to station 102', ['destination: station-101,station-103']],
    [`${DELIVER} via station 103`, ['destination: station-101,station-103']],
    ['go to the dock, then inspect the dock', ['2.sensor: ']],
  ])('ask about %j', async (request, expected) => expect(await questions(request)).toEqual(expected));

  it('take answers, and ask again after one that settles nothing', async () => {
    const answers = ['station', '101'];
    const options = { answers: { object: 'Medicine A' }, ask: async () => answers.shift() };
    expect(await draft('take the medicine from the pharmacy to the station', options)).toEqual(await draft(DELIVER));
  });

  it.each([
    ['sing a song', 'No template fits'],
    [`${DELIVER} or 103`, 'cannot weigh "or"'],
    ["don't go to the dock", 'cannot weigh'],
    ['drive within the east wing then go to the dock', 'a mission of its own'],
    ['patrol the dock 99999999 times', 'more than 5000 steps'],
  ])('refuse %j', (request, cause) => expect(draft(request)).rejects.toThrow(cause));

  it("can be a site's own", async () => {
    const text = `${SITE}templates:
  unlock:
    about: open a door
    say: open|unlock [the] door {door} at {where}
    fields: { door: name, where: place }
    steps: [{ action: open_door, args: { door: $door }, when: { at: $where } }]`;
    const { steps } = await draft('Unlock door B at the pharmacy', { templates: parseTemplates(text) });
    expect(steps).toMatchObject([{ action: 'open_door', args: { door: 'b' }, when: { at: 'pharmacy' } }]);
    expect(() => parseSite(text.replace('$where', '$were'))).toThrow('did you mean "where"?');
  });
});

describe('a model', () => {
  const saying = (...tasks) => ({ model: { name: 'm', ask: async () => JSON.stringify({ tasks }) } });
  const delivery = { task: 'deliver', object: 'medicine-a', source: 'the pharmacy', destination: 'Station 101' };

  it('reads what no pattern fits', async () => {
    expect(await draft('Station 101 needs medicine A from the pharmacy', saying(delivery))).toEqual(
      await draft(DELIVER),
    );
  });

  it.each([
    ['guess among stations', 'send medicine A from the pharmacy to the station', 'destination'],
    ['take an article for a name', 'send a medicine from the pharmacy to station 101', 'object'],
    ['supply a place that was not said', 'send medicine A to station 101', 'source'],
  ])('cannot %s', async (_, request, key) => {
    expect(await questions(request, saying(delivery))).toEqual([expect.stringContaining(`${key}: `)]);
  });

  const LOOSE = 'send medicine A from the pharmacy to station 101';
  it.each([
    [
      'turn a delivery round',
      LOOSE,
      [{ ...delivery, source: 'station 101', destination: 'pharmacy' }],
      'no use for it',
    ],
    ['drop part of the request', `${LOOSE} and then to 103`, [delivery], '"103"'],
    ['add a task', LOOSE, [delivery, { task: 'go', destination: 'pharmacy' }], 'does not give the destination'],
  ])('cannot %s', (_, request, tasks, cause) => expect(draft(request, saying(...tasks))).rejects.toThrow(cause));

  it('gives way to a pattern that fits when its own reading fails', async () => {
    expect(await draft(DELIVER, saying({ task: 'go', destination: 'pharmacy' }))).toEqual(await draft(DELIVER));
  });

  it.each(['Sure!', '{"tasks":[]}', '{"tasks":[{"task":"go","destination":{"from":"any"}}]}'])(
    'gets nowhere with %s',
    (text) =>
      expect(draft(LOOSE, { model: { name: 'm', ask: async () => text } })).rejects.toThrow(
        'did not answer with a list',
      ),
  );
});

describe('from a plan', () => {
  const from = (actions, where = site) =>
    parse(
      draftFromPlan(readPlan(actions.map((action) => JSON.stringify(action)).join('\n')), {
        site: where,
        robot: 'r',
        file: 'p',
      }),
    );
  const go = (to, more) => ({ action: 'navigate', args: { to, ...more } });

  it('has a step with the very values of each action but stop', () => {
    const plan = [
      go('dock', { speed: 0.2, via: ['pharmacy'] }),
      go({ x: 1, y: 2 }),
      { action: 'speak', args: { text: 'no' } },
    ];
    expect(from([...plan, { action: 'stop' }])).toEqual({
      name: 'from-plan',
      robot: 'r',
      valid_for: '30m',
      steps: plan,
    });
  });

  it('puts a point on the floor that the robot has reached', () => {
    const floors = parseSite('name: s\nplaces: { lift: { x: 0, y: 0, frame: upper } }');
    expect(from([go('lift'), go({ x: 1, y: 2 })], floors).steps[1].args.to).toEqual({ x: 1, y: 2, frame: 'upper' });
  });

  it.each([
    [go('Station-101'), 'did you mean "station-101"'],
    [go({ from: 'any' }), 'must be the name of a place'],
    [{ action: 'pik', args: {} }, 'did you mean "pick"'],
  ])('names the line of %j', (action, cause) => {
    expect(() => from([go('dock'), action])).toThrow(new RegExp(`^p:2: .*${cause}`));
  });
});
