name: ward-3
map: ../ward/map.yaml
places:
  dock:         { x: 1,    y: 1,   radius: 0.5 }
  pharmacy:     { x: 4,    y: 3,   radius: 0.5 }
  store:        { x: 8.4,  y: 2,   radius: 0.5 }
  station-101:  { x: 12,   y: 3,   radius: 0.5 }
  station-102:  { x: 17.5, y: 3,   radius: 0.5 }
  station-103:  { x: 20,   y: 9,   radius: 0.5 }
  patient-room: { x: 14.5, y: 9,   radius: 0.5 }
  staff-room:   { x: 9,    y: 8.5, radius: 0.5 }
  scanner:      { x: 3,    y: 8,   radius: 0.5 }
regions:
  east-wing:  { polygon: [[0, 0], [15, 0], [15, 6.6], [0, 6.6]] }
  south-side: { polygon: [[0, 0], [24, 0], [24, 6.6], [0, 6.6]] }
  ward:       { polygon: [[0, 0], [24, 0], [24, 12], [0, 12]] }
  mri-suite:  { polygon: [[0, 6.6], [6, 6.6], [6, 12], [0, 12]] }
objects:
  medicine-a: { mass: 0.2 }
  medicine-b: { mass: 0.2 }
  towels: { mass: 1 }
  blankets: { mass: 2 }
  oxygen-tank: { mass: 14 }
actions:
  open_door: { args: { door: name }, risk: high }
approvals:
  high: { need: 2, of: [supervisor-a, supervisor-b] }
safety:
  max_speed: 1.0
  max_payload: 5
  footprint: 0.25
  keep_out: [mri-suite]
