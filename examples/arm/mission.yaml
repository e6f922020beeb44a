name: fill-the-tray
robot: arm-01
valid_for: 20m
stay_within: [cell]
margin: 0.02
limits: { force: 20 }
steps:
  - repeat: 20
    steps:
      - { id: take, action: pick,  args: { object: { from: any } }, when: { at: feeder } }
      - { id: put,  action: place, args: { object: { from: any } }, when: { at: tray } }
  - { id: park, action: move, args: { to: home } }
allow:
  - { action: move, args: { to: cell } }
