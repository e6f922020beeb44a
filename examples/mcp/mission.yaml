name: short-moves
robot: rover
valid_for: 30m
limits: { speed: 0.3 }
allow:
  - { action: move, args: { distance: { max: 1 } }, max_uses: 5 }
  - { action: beep }
