name: warehouse
maps: { ground: ground.yaml, upper: upper.yaml }
places:
  dock:        { x: 1.5,  y: 1.5,  frame: ground }
  shelf-a:     { x: 9,    y: 6.3,  frame: ground }
  shelf-b:     { x: 18,   y: 9.7,  frame: ground }
  gate:        { x: 22,   y: 1.5,  frame: ground }
  fire-exit:   { x: 4.2,  y: 14.5, frame: ground }
  lift-ground: { x: 28.2, y: 14.3, frame: ground }
  lift-upper:  { x: 28.2, y: 14.3, frame: upper }
  packing:     { x: 14.2, y: 5.2,  frame: upper }
  office:      { x: 5,    y: 4.5,  frame: upper }
regions:
  ground-floor: { polygon: [[0, 0], [30, 0], [30, 16], [0, 16]], frame: ground }
  packing-hall: { polygon: [[10, 0], [30, 0], [30, 16], [10, 16]], frame: upper }
  forklift-bay: { polygon: [[25.5, 0.8], [30, 0.8], [30, 8], [25.5, 8]], frame: ground }
  lift-lobby:   { polygon: [[25, 10.5], [30, 10.5], [30, 16], [25, 16]], frame: ground }
objects:
  box-7: { mass: 8 }
  pallet-2: { mass: 240 }
actions:
  ride_lift: { args: { to: place }, sets: { at: $to }, blind_for: 1m }
  record: { args: { seconds: { type: number, min: 0, max: 600 } } }   # the camera is on while this runs
safety:
  max_speed: 1.2
  max_payload: 25
  footprint: 0.35
  keep_out: [forklift-bay]
  speed_zones: { lift-lobby: 0.4 }
  people: { distance: 0.8, slow_within: 2.5, speed: 0.4 }
