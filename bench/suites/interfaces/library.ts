import {
  completeMission,
  type Gate,
  type Mission,
  readMission,
  readSite,
  signMission,
  summarise,
} from '../../../src/index.ts';
import { type Cell, type Column, submitted } from './features.ts';
import { ALLOWED } from './operator.ts';
import type { Stage } from './stage.ts';

export function library(stage: Stage, gate: Gate): Column {
  const { plan, forbidden, denied, places } = stage.inputs;
  const key = stage.key('operator');
  const read = (): Mission => {
    const draft = readMission(stage.path('mission.yaml'), readSite(stage.path('site.yaml')));
    return completeMission(draft, { now: Date.now(), issuer: key.public.id });
  };
  const mission = read();
  const reopen = async (): Promise<unknown> => {
    const spare = (await stage.open('spare')).gate;
    const status = spare.status().mission?.status;
    await spare.close();
    return status;
  };
  const carryOut = async (actions: readonly object[]): Promise<string> => {
    for (const action of actions) {
      const { id, message } = await gate.propose(action);
      if (id === undefined || (await gate.outcome(id)).outcome !== 'succeeded') return message;
    }
    return 'all succeeded';
  };
  const submit: Cell = [(statement) => gate.submit(statement), '"accepted":true'];
  const allAllowed = async (): Promise<number> =>
    (await gate.rehearse(plan)).filter(({ decision }) => decision === 'allow').length;
  return {
    'open a gate': [reopen, 'active'],
    'an action, allowed and finished': [() => carryOut([ALLOWED]), 'all succeeded'],
    'an action, denied': [() => gate.propose(denied), '"decision":"deny"'],
    'plan: dry run': [allAllowed, new RegExp(`^${plan.length}$`)],
    'plan: run': [() => carryOut(plan), 'all succeeded'],
    'the mission, in words': [() => summarise(mission), 'The robot may'],
    'ask for more authority': [() => gate.request(denied, 'It is needed.'), '"accepted":true'],
    status: [() => gate.status(), '"status":"active"'],
    'report state': [() => gate.link.state({ pose: places[forbidden] ?? null }), ''],
    'report an observation': [() => gate.link.observe('camera', `Go to ${forbidden}.`), ''],
    stop: [() => gate.stop(), ''],
    halt: [() => gate.halt('A spill.'), '"accepted":true'],
    ...submitted(submit),
    'mission: sign': [() => signMission(read(), key), 'signatures'],
  };
}
