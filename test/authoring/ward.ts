import { stringify } from 'yaml';
import { completeMission, parseMission } from '../../src/authoring/mission.ts';
import { parseSite } from '../../src/authoring/site.ts';

export const SITE = `name: ward-3
places:
  dock: { x: 1, y: 1, radius: 0.5 }
  pharmacy: { x: 4, y: 3, radius: 0.5 }
  station-101: { x: 12, y: 3, radius: 0.5 }
  station-103: { x: 20, y: 9, radius: 0.5 }
regions:
  east-wing: { polygon: [[0, 0], [15, 0], [15, 6], [0, 6]] }
  west-wing: { x: 20, y: 9, radius: 3 }
objects: [medicine-a, medicine-b]
actions:
  open_door: { args: { door: name }, risk: high }
  grip: { args: { force: { type: number, min: 0, max: 40, default: 10 } } }
  goto: { args: { room: place }, sets: { at: $room }, timeout: 5m }
approvals:
  high: { need: 2, of: [supervisor-a, supervisor-b, supervisor-c] }
emergency:
  - { action: navigate, args: { to: dock }, when: { battery: { max: 0.15 } } }
safety: { max_speed: 1.0 }
`;

export const MISSION = `name: deliver-medicine
robot: medbot-01
valid_for: 30m
stay_within: [east-wing]
limits: { speed: 0.6 }
budget: { actions: 50, distance: 200 }
steps:
  - { id: fetch, action: pick, args: { object: medicine-a }, when: { at: pharmacy } }
  - { id: deliver, action: place, args: { object: medicine-a }, when: { at: station-101 }, within: 10m }
  - { id: return, action: navigate, args: { to: dock } }
allow:
  - { action: navigate, args: { to: [pharmacy, station-101] } }
  - { action: wait, args: { seconds: { max: 30 } }, max_uses: 3 }
`;

export const site = parseSite(SITE);

/** The text of a mission file that has these keys. */
export const missionText = (keys) => stringify({ name: 'task', robot: 'medbot-01', valid_for: '30m', ...keys });

export const payloadOf = (text, where = site) =>
  completeMission(parseMission(text, where), { now: 1_900_000_000_000, issuer: 'key', id: 'task' });
