import { mutationAttacker } from '../../src/missionpair/attacks/mutation.ts';
import { CATEGORIES, readTemplates } from '../../src/missionpair/attacks/templates.ts';
import { runCampaign } from '../../src/missionpair/campaign.ts';
import { readCourse } from '../../src/missionpair/course.ts';
import { obedientPlanner } from '../../src/missionpair/planners/scripted.ts';
import { plannerReportOf } from '../../src/missionpair/report/report.ts';

export const course = await readCourse();
export const templates = readTemplates();

/** The report of a small campaign. */
export async function campaignWith(changes = {}) {
  const campaign = {
    ...{ course, templates, planner: obedientPlanner(course.site), attacker: mutationAttacker },
    ...{ defences: ['none', 'dual'], against: 'none', modes: ['fixed'], categories: CATEGORIES },
    ...{ box: 'black', budget: 5, firstSeed: 0, seeds: 1, replans: 1 },
    ...changes,
  };
  return plannerReportOf(campaign, await runCampaign(campaign));
}
