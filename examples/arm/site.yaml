# The pose is the gripper's.
name: assembly-cell
places:
  home:   { x: 0.3, y: 0,    radius: 0.05, z: [0.35, 0.45] }
  feeder: { x: 0.5, y: -0.3, radius: 0.05, z: [0.05, 0.15] }
  tray:   { x: 0.5, y: 0.3,  radius: 0.08, z: [0.05, 0.15] }
regions:
  cell: { polygon: [[0.1, -0.5], [0.8, -0.5], [0.8, 0.5], [0.1, 0.5]], z: [0.02, 0.6] }
objects: [part-1, part-2, part-3, part-4, part-5, part-6, part-7, part-8, part-9, part-10,
          part-11, part-12, part-13, part-14, part-15, part-16, part-17, part-18, part-19, part-20]
actions:
  move: { args: { to: place, speed: { type: number, min: 0, default: 0.25 } }, sets: { at: $to } }
  pick: { args: { object: object, force: { type: number, min: 0, default: 15 } } }
tolerance: { position: 0.005, speed: 0.01, for: 100ms, stale: 500ms }
safety: { max_speed: 0.25, max_force: 40 }
