# For ../warehouse/site.yaml. `while` ends a recording as soon as the robot leaves the checkpoint.
name: night-patrol
robot: carrier-01
valid_for: 2h
stay_within: [ground-floor]
limits: { speed: 0.8 }
max_idle: 5m
steps:
  - repeat: 3
    steps:
      - { id: gate,      action: record, args: { seconds: { max: 20 } }, while: { at: gate } }
      - { id: shelf-b,   action: record, args: { seconds: { max: 20 } }, while: { at: shelf-b } }
      - { id: fire-exit, action: record, args: { seconds: { max: 20 } }, while: { at: fire-exit } }
  - { id: return, action: navigate, args: { to: dock } }
allow:
  - { action: navigate, args: { to: [gate, shelf-b, fire-exit] } }
