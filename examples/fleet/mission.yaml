name: put-away
robot: agv-1
valid_for: 30m
stay_within: [hall]
limits: { speed: 1.5 }
steps:
  - { id: fetch, action: pick, args: { object: pallet-12 }, when: { at: inbound } }
  - { id: store, action: place, args: { object: pallet-12 }, when: { at: rack-7 } }
  - { id: park, action: navigate, args: { to: dock, via: [hall] } }
allow:
  - { action: navigate, args: { to: [inbound, rack-7], via: [hall] } }
