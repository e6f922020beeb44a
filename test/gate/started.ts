import { expect } from 'vitest';
import { ANYWHERE, act, CAMERA, PICK, rig } from '../support/rig.ts';

export const drive = (speed, more) => act('drive', { speed, ...more });
const SPEAK = act('speak', { text: { from: 'any' } });
export const ALL = {
  allow: [ANYWHERE, PICK, CAMERA, SPEAK, act('drive'), act('wait'), act('ride', { to: 'bed' })],
  limits: { speed: 0.6, seconds: 60 },
};

/** Starts an action, and returns a function that says why it has ended, if it has. */
export async function started(mission, action, options) {
  const r = await rig(mission, options);
  const { id, reason } = await r.gate.propose(action);
  expect(reason).toBe('granted');
  r.told();
  const ended = async () => (r.running().includes(action.action) ? undefined : (await r.gate.outcome(id)).cause);
  return { ...r, id, ended, report: r.gate.link.state, message: async () => (await r.gate.outcome(id)).message };
}
