name: inspect-the-bench
robot: labbot
valid_for: 30m
stay_within: [lab]
limits: { speed: 0.3, turn_rate: 1 }
steps:
  - { id: go,     action: navigate, args: { to: bench } }
  - { id: light,  action: lamp, args: { lit: true }, when: { at: bench } }
  - { id: return, action: navigate, args: { to: dock } }
allow:
  - { action: drive }
  - { action: sense, args: { sensor: camera } }
