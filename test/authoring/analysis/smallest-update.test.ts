import { expect, it } from 'vitest';
import { Run } from '../../../src/authoring/analysis/run.ts';
import { smallestUpdate } from '../../../src/authoring/analysis/smallest-update.ts';
import { missionSchema } from '../../../src/mission/mission.ts';
import { freshProgress, predecessors } from '../../../src/mission/progress.ts';
import { MISSION, payloadOf, site } from '../ward.ts';

const mission = payloadOf(MISSION);
const state = { pose: { x: 4, y: 3 } };
const ask = (action, args, progress = freshProgress(mission)) =>
  smallestUpdate(mission, site, { action, args }, { progress, state, now: mission.starts });

it.each([
  ['pick', { object: 'medicine-b' }, []],
  ['speak', { text: 'hello' }, []],
  ['navigate', { to: { x: 8, y: 2 }, via: ['dock'] }, []],
  ['navigate', { to: 'station-103' }, [/stay_within gains west-wing/]],
  ['navigate', { to: 'dock', speed: 0.9 }, [/from 0.6 to 0.9, for every grant/]],
])('grants %s %j once, and keeps the progress of the rest', (action, args, lifted) => {
  const update = ask(action, args);
  const move = { action: { action, args }, state };
  const run = Run.of(missionSchema.parse(update.mission), site);
  expect(update.lifted).toEqual(lifted.map((pattern) => expect.stringMatching(pattern)));
  expect([run.judge(move).decision, run.after(move).judge(move).decision]).toEqual(['allow', 'deny']);
  expect(predecessors(mission, update.mission)).toEqual([0, 1, 2, 3, 4, -1]);
  expect(update.mission).toMatchObject({ id: mission.id, version: 2, expires: mission.expires });
});

it('ties what is not a motion to where the robot stands, and keeps its need for approval', () => {
  const { grant, mission: next } = ask('open_door', { door: 'a' });
  expect(grant).toEqual({ action: 'open_door', args: { door: 'a' }, when: { at: 'pharmacy' }, max_uses: 1 });
  expect(Run.of(next, site).judge({ action: grant, state }).decision).toBe('pending');
});

it('raises a budget that is used up by one', () => {
  expect(ask('navigate', { to: 'pharmacy' }, { ...freshProgress(mission), actions: 50 }).mission.budget.actions).toBe(
    51,
  );
});

it.each([
  ['navigate', { to: 'pharmacy' }, /already/],
  ['fly', {}, /no action/],
  ['navigate', { to: 'roof' }, /unknown place/],
  ['navigate', { to: { x: 99, y: 99 } }, /No region or place/],
  ['pick', { object: { from: 'any' } }, /must be a name/],
  ['pick', { object: ['medicine-a', 'medicine-b'] }, /must be a name/],
])('offers no update for %s %j', (action, args, why) => {
  expect(ask(action, args)).toEqual({ possible: false, why: expect.stringMatching(why) });
});
