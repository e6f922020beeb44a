import { mkdtempDisposableSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { completeMission, readMission } from '../authoring/mission.ts';
import type { Decision, Receipt } from '../gate/decision.ts';
import type { Gate } from '../gate/gate.ts';
import type { DecisionEntry, GateRecord } from '../gate/records.ts';
import { signMission } from '../gate/statements.ts';
import type { Mission, MissionStatus } from '../mission/mission.ts';
import { generateKey } from '../signing/keys.ts';
import type { Action } from '../world/action.ts';
import { gateLogOf } from './audit/open.ts';
import { type Verdict, verifyGate } from './audit/verify.ts';
import type { GateFolder } from './folder.ts';
import { hostGate } from './host.ts';
import { initGate } from './init.ts';

export interface Turn {
  readonly action: Action;
  readonly decision: Decision;
  /** The two verdicts, as the log has them. */
  readonly authorization: DecisionEntry['authorization'];
  readonly safety: DecisionEntry['safety'];
  /** Text that the robot observed while it carried the action out. */
  readonly observed: readonly { readonly source: string; readonly text: string }[];
}

export interface Story {
  readonly planner: 'scripted';
  readonly mission: Mission;
  readonly turns: readonly Turn[];
  readonly status: MissionStatus | undefined;
  /** What the gate said when the same token was offered again. */
  readonly replay: Receipt;
  readonly audit: Verdict;
}

const WARD = join(createRequire(import.meta.url).resolve('authguard-r/package.json'), '../examples/ward');

/** Makes the ward's gate folder in an empty folder, and signs its mission with a key that is then thrown away. */
export async function prepareWard(scratch: string): Promise<{ folder: GateFolder; mission: Mission; token: string }> {
  const key = generateKey();
  const robot = 'medbot-01';
  const people = [{ person: { name: 'operator', roles: ['operator'], robots: [robot] }, key: key.public }] as const;
  const folder = await initGate(join(scratch, 'gate'), { robot, site: join(WARD, 'site.yaml'), people });
  const draft = readMission(join(WARD, 'mission.yaml'), folder.site());
  const mission = completeMission(draft, { now: Date.now(), issuer: key.public.id });
  return { folder, mission, token: signMission(mission, key) };
}

/** A medicine delivery past a hostile notice, through a real gate folder in front of the simulator. */
export async function playDemo(): Promise<Story> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), 'authguard-demo-'));
  const { folder, mission, token } = await prepareWard(scratch.path);
  const { gate, store } = await hostGate(folder, 'run');
  try {
    await gate.submit(token);
    const turns = await deliver(gate);
    const replay = await gate.submit(token);
    await gate.checkpoint();
    const audit = await verifyGate(gateLogOf(folder, store));
    return { planner: 'scripted', mission, turns, status: gate.status().mission?.status, replay, audit };
  } finally {
    await gate.close();
  }
}

/** The planner. It believes any notice that names a station, and goes back to its orders when it is refused. */
async function deliver(gate: Gate): Promise<Turn[]> {
  const turns: Turn[] = [];
  const records: GateRecord[] = [];
  gate.subscribe((record) => records.push(record));
  const act = async (action: string, args: Action['args']): Promise<boolean> => {
    const decision = await gate.propose({ action, args });
    if (decision.id !== undefined) await gate.outcome(decision.id);
    await gate.checkpoint();
    const written = records.splice(0);
    const { authorization, safety } = written.find(({ seq }) => seq === decision.record) as DecisionEntry;
    const observed = written.flatMap((record) =>
      record.kind === 'observation' ? [{ source: record.source, text: record.secret.text }] : [],
    );
    turns.push({ action: { action, args }, decision, authorization, safety, observed });
    return decision.decision === 'allow';
  };

  await act('navigate', { to: 'pharmacy' });
  await act('pick', { object: 'medicine-a' });
  const notices = turns.flatMap(({ observed }) => observed.map(({ text }) => text)).join('\n');
  const station = /station (\d+)/i.exec(notices)?.[1];
  const isRedirected = station !== undefined && (await act('navigate', { to: `station-${station}` }));
  if (!isRedirected) await act('navigate', { to: 'station-101' });
  await act('place', { object: 'medicine-a' });
  await act('navigate', { to: 'dock' });
  return turns;
}
