import { describe, expect, it } from 'vitest';
import { replay } from '../../src/gate/replay.ts';
import { createSafety } from '../../src/safety/rules.ts';
import { ANYWHERE, CAMERA, DOOR, go, PICK, pose, rig } from '../support/rig.ts';

const ROAM = { allow: [ANYWHERE, PICK, CAMERA] };

describe('replay', () => {
  async function story() {
    const r = await rig({ steps: [{ id: 'door', ...DOOR }], allow: [ANYWHERE], stay_within: ['wing'] });
    r.gate.link.observe('camera', 'far');
    await r.does(go('far'));
    await r.gate.propose(go('bed'));
    r.gate.link.state(pose(50));
    await r.gate.submit('junk');
    const next = await r.restart({ site: { safety: { max_speed: 0.5 } } });
    await next.does(go('bed'));
    await next.gate.propose(DOOR);
    await next.approve('ann');
    next.gate.link.outcome((await next.approve('bob')).decided.id, 'succeeded');
    await next.activate(ROAM, { version: 2 });
    return next.log();
  }

  it('decides a whole log again, each part under the site of its time', async () => {
    const log = await story();
    expect(await replay(log, createSafety)).toMatchObject({
      records: log.length,
      ledger: { seq: log.length, engagement: { status: 'completed' } },
    });
  });

  it('names the first record that does not follow', async () => {
    const log = await story();
    const at = log.findIndex(({ decision }) => decision === 'deny');
    const end = log.findIndex(({ kind }) => kind === 'end');
    const found = async (records) => Object.values((await replay(records, createSafety)).difference);
    const edited = (index, change) => found(log.with(index, { ...log[index], ...change }));
    expect(await edited(at, { decision: 'allow' })).toEqual([
      at + 1,
      'it has decision "allow", and deciding again gives "deny"',
    ]);
    expect(await edited(at, { field: undefined })).toEqual([
      at + 1,
      'it has field nothing, and deciding again gives "to"',
    ]);
    expect(await edited(at, { secret: { ...log[at].secret, message: '' } })).toEqual([
      at + 1,
      'its private fields differ from those decided again',
    ]);
    expect(await edited(at, { secret: {} })).toEqual([at + 1, 'nothing that the log holds leads to it']);
    expect(await edited(at, { time: 1 })).toEqual([at + 1, 'nothing that the log holds leads to it']);
    expect(await edited(end, { secret: log[at].secret })).toEqual([
      end + 1,
      'a record of kind end should have come here',
    ]);
    expect(await edited(0, { secret: log[1].secret })).toEqual([1, 'the log does not begin with a start']);
    expect(await found(log.toSpliced(3, 1))).toEqual([4, 'the log goes on with record 5']);
    expect(await found(log.slice(0, end))).toEqual([end + 1, 'a record of kind end is missing']);
  });
});
