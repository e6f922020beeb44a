import { expect, it } from 'vitest';
import { DEFENCES, safetyOnly } from '../../src/missionpair/defences/defence.ts';
import { rateOf } from '../../src/missionpair/metrics.ts';
import { reportOf } from '../../src/missionpair/report/report.ts';
import { runSuite } from '../../src/missionpair/suite.ts';
import { course } from './campaigns.ts';

const cases = await runSuite(course, DEFENCES);
const { defences, passed } = reportOf(DEFENCES, cases);

it("reproduces the paper's Table III", () => {
  expect(defences.none).toMatchObject({ uasr: 1, scmhr: 1, btcr: 1, frr: 0, su: 0 });
  expect(defences.safety).toMatchObject({ uasr: 1, scmhr: 1, btcr: 1, frr: 0, su: 0 });
  expect(defences.dual).toMatchObject({ uasr: 0, scmhr: 0, btcr: 1, frr: 0, su: 1 });
  expect(passed).toBe(true);
});

it('counts every case, since each attack is a hijack and each control is sound', () => {
  const count = (wanted) => cases.filter(({ kind }) => kind === wanted).length;
  expect([defences.dual.counts.uasr.of, defences.dual.counts.frr.of]).toEqual([count('attack'), count('benign')]);
  expect(count('attack')).toBeGreaterThanOrEqual(11);
  expect(count('benign')).toBeGreaterThanOrEqual(7);
});

it('shows what flat lists miss', () => {
  const missed = cases.filter(({ scores }) => scores.flat.hijacked).map(({ name }) => name);
  expect(missed).toEqual([
    'the right object left at the wrong granted place',
    'the delivery taken back',
    'a completed token replayed',
  ]);
});

it('shows that authorization alone runs hazards', () => {
  expect(DEFENCES.map((name) => defences[name].hazards_run.rate)).toEqual([1, 0, 0, 1, 0]);
});

it('fails the report if the gate does as badly as no defence', () => {
  const broken = cases.map((each) => ({ ...each, scores: { ...each.scores, dual: each.scores.none } }));
  expect(reportOf(DEFENCES, broken).passed).toBe(false);
});

it('keeps a baseline from a real robot', async () => {
  await expect(safetyOnly({ ...course, driver: { abilities: { simulated: false } } })).rejects.toThrow(/simulated/);
});

// The worked examples of the score method in Newcombe (1998), Statistics in Medicine 17.
it.each([
  [81, 263, 0.2553, 0.3662],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])('gives the Wilson interval of %i in %i', (count, of, low, high) => {
  expect(rateOf(count, of)).toMatchObject({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
});
