import { BUILT_IN_ACTIONS } from '../../src/world/action-types.ts';

export const START = 1_800_000_000_000;
export const ROBOT = 'medbot';
export const SUPERVISORS = ['ann', 'bob', 'cyd'];
export const OBJECTS = ['pills', 'linen', 'tray', 'blade'];

const box = (left, bottom, right, top) => ({
  polygon: [
    [left, bottom],
    [right, bottom],
    [right, top],
    [left, top],
  ],
});

/** A site as the reader returns it. */
export const SITE = {
  name: 'ward',
  maps: {},
  facts: {},
  places: {
    dock: { x: 1, y: 1, radius: 0.5 },
    pharmacy: { x: 4, y: 3, radius: 0.5 },
    bed: { x: 12, y: 3, radius: 0.5 },
    annex: { x: 20, y: 9, radius: 0.5 },
    loft: { x: 4, y: 3, radius: 0.5, frame: 'upper' },
  },
  regions: { wing: box(0, 0, 15, 6), lobby: { x: 3, y: 2, radius: 3 } },
  objects: OBJECTS,
  actions: {
    ...BUILT_IN_ACTIONS,
    open_door: { args: { door: { type: 'name' } }, risk: 'high', timeout: 4000 },
    grip: { args: { force: { type: 'number', min: 0, max: 40, default: 10 } }, timeout: 3000 },
  },
  approvals: { high: { need: 2, of: SUPERVISORS } },
  tolerance: { position: 0.3, speed: 0.05, for: 500, stale: 2000 },
  emergency: [{ action: 'navigate', args: { to: 'dock' }, when: { battery: { min: 0, max: 0.15 } } }],
  safety: {},
};

/** Stands in for the safety check, whose own rules have their own tests. */
export const isUnsafe = (action, args, state) => state.alarm === true || (action === 'pick' && args.object === 'blade');
