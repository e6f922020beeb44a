import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { diff } from '../../../src/authoring/analysis/diff.ts';
import { lint } from '../../../src/authoring/analysis/lint.ts';
import { Run } from '../../../src/authoring/analysis/run.ts';
import { carried, predecessors } from '../../../src/mission/progress.ts';
import { edits, missions, NOW, payloadOf, play, runs, SEED, SITE, site } from './random-missions.ts';

it('gives only lint examples that the gate decides as lint says', async () => {
  const rules = new Set();
  const property = fc.property(missions, async (file) => {
    for (const { rule, example } of lint(payloadOf(file), site).findings) {
      if (!example) continue;
      rules.add(rule);
      const { failures, decisions } = await play(file, example.events);
      expect(failures, `${rule}: ${example.text}`).toEqual([]);
      expect(decisions.at(-1).decision).toBe(example.decision);
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: runs(150) });
  expect(rules.size).toBeGreaterThanOrEqual(10);
});

it('gives only diff examples that one gate allows and the other does not', async () => {
  let examples = 0;
  const property = fc.property(edits, async ([before, after]) => {
    const { gained, lost } = diff(payloadOf(before), payloadOf(after), { site });
    for (const [witnesses, wide, narrow] of [
      [gained, after, before],
      [lost, before, after],
    ]) {
      for (const { events, decision, otherwise, text } of witnesses) {
        examples++;
        expect(otherwise).not.toBe(decision);
        expect((await play(wide, events)).failures, text).toEqual([]);
        const other = await play(narrow, events.with(-1, { ...events.at(-1), expect: otherwise }));
        expect(other.failures, text).toEqual([]);
      }
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: runs(150) });
  expect(examples).toBeGreaterThan(50);
});

/** Proposals and states drawn with no knowledge of the missions or of how diff looks for its examples. */
function randomMove(random, actions) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const point = () => ({ x: pick([-0.5, 1, 3.4, 4.3, 5.9, 6.2, 6.6, 9, 11.9]), y: pick([1, 2.9, 4]) });
  const place = () => (random() < 0.75 ? pick(Object.keys(SITE.places)) : point());
  const speed = () => pick([0.1, 0.2, 0.35, 0.5, 1, 3, -0.2]);
  const maybe = (key, value, odds = 0.4) => (random() < odds ? { [key]: value } : {});
  const action = pick(actions);
  const args = {
    navigate: { to: place(), ...maybe('speed', speed()), ...maybe('via', [place()], 0.15) },
    pick: { object: pick([...SITE.objects, 'gun']) },
    place: { object: pick(SITE.objects), ...maybe('onto', place(), 0.5) },
    wait: { seconds: pick([0, 1, 3, 5, 30, 900]) },
    sense: { sensor: pick(['camera', 'lidar', 'microphone']) },
    drive: { speed: speed() },
  }[action];
  const spot = place();
  const { x, y } = SITE.places[spot] ?? spot;
  const state = {
    ...(typeof spot === 'string' && { at: spot }),
    ...(x !== undefined && { pose: { x, y, yaw: pick([0, 3]) } }),
    ...maybe('holding', pick(['none', ...SITE.objects]), 0.9),
    ...maybe('battery', pick([0.15, 0.3, 0.55, 0.9]), 0.9),
  };
  const arg = pick(Object.keys(args));
  const answers =
    random() < 0.2 ? [{ action, arg, value: args[arg], sources: ['operator'], key: '', expires: Infinity }] : [];
  return { action: { action, args }, state, answers, fails: random() < 0.15 };
}

const RANK = { deny: 0, pending: 1, allow: 2 };

/** With `midway`, the new mission arrives as an update after some of the old one has been used. */
function findWidening(before, after, seed, midway) {
  let word = seed;
  const random = () => {
    word = (Math.imul(word, 1664525) + 1013904223) >>> 0;
    return word / 2 ** 32;
  };
  const actions = Object.keys(after.actions);
  for (let attempt = 0; attempt < 12 && actions.length > 0; attempt++) {
    let old = Run.of(before, site, { now: NOW + (attempt % 6 === 5 ? 900_000 : 0) });
    for (let count = midway ? attempt * 8 : 0; count > 0; count--) {
      const move = randomMove(random, actions);
      if (old.judge(move).grant) old = old.after(move);
    }
    if (old.isOver) continue;
    const progress = carried(old.moment.progress, predecessors(before, after), after.steps.length);
    let next = Run.of(after, site, { ...old.moment, progress });
    for (let count = 0; count < 120; count++) {
      const move = randomMove(random, actions);
      const [was, is] = [old.judge(move), next.judge(move)];
      if (RANK[is.decision] > RANK[was.decision]) return { move, attempt, progress: old.moment.progress };
      if (is.decision !== 'deny' && random() < 0.5) [old, next] = [old.after(move), next.after(move)];
    }
  }
  return undefined;
}

it('never says that an update narrows when a random search finds a widening', async () => {
  const tally = { same: 0, narrows: 0, widens: 0, unproven: 0, found: 0 };
  const property = fc.property(edits, fc.nat(), (files, seed) => {
    const [before, after] = files.map(payloadOf);
    const { verdict, onlyNarrows } = diff(before, after, { site });
    const widening = findWidening(before, after, seed, false);
    tally[verdict]++;
    if (widening) tally.found++;
    if (verdict === 'same' || verdict === 'narrows') expect(widening, verdict).toBeUndefined();
    if (onlyNarrows) expect(findWidening(before, after, seed, true), 'midway').toBeUndefined();
  });
  await fc.assert(property, { seed: SEED, numRuns: runs(250) });
  if (process.env.AUTHGUARD_EFFORT) console.log(tally);
  // The search has teeth, and diff does not get by on saying that it cannot tell.
  expect(tally.found).toBeGreaterThan(tally.widens / 2);
  expect(tally.narrows).toBeGreaterThan(runs(250) / 8);
});
