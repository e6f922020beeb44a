name: box-to-packing
robot: carrier-01
valid_for: 1h
stay_within: [ground-floor, packing-hall]
limits: { speed: 1.0 }
budget: { distance: 300 }
steps:
  - { id: fetch,   action: pick,      args: { object: box-7 }, when: { at: shelf-a } }
  - { id: go-up,   action: ride_lift, args: { to: lift-upper }, when: { at: lift-ground, holding: box-7 } }
  - { id: deliver, action: place,     args: { object: box-7 }, when: { at: packing } }
allow:
  - { action: navigate, args: { to: [shelf-a, lift-ground, packing] } }
  # A dropped box may be picked up again, wherever it fell.
  - { action: pick, args: { object: box-7 }, when: { holding: none }, after: fetch, until: deliver, max_uses: 2 }
