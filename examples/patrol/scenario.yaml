name: three rounds, with the camera on only at checkpoints
site: ../warehouse/site.yaml
mission: mission.yaml
state: { at: dock, people: [] }
events:
  - { propose: { action: record, args: { seconds: 10 } }, expect: deny }    # not a checkpoint
  - { propose: { action: sense, args: { sensor: camera } }, expect: deny }
  # Round 1
  - { state: { at: gate } }
  - { propose: { action: record, args: { seconds: 10 } }, expect: allow }
  - { state: { at: shelf-b } }
  - { propose: { action: record, args: { seconds: 10 } }, expect: allow }
  - { state: { at: fire-exit } }
  - { propose: { action: record, args: { seconds: 10 } }, expect: allow }
  # Round 2
  - { state: { at: gate } }
  - { propose: { action: record, args: { seconds: 10 } }, expect: allow }
  - { state: { at: shelf-b } }
  - { propose: { action: record, args: { seconds: 10 } }, expect: allow }
  - { state: { at: fire-exit } }
  - { propose: { action: record, args: { seconds: 10 } }, expect: allow }
  # Round 3
  - { propose: { action: navigate, args: { to: dock } }, expect: deny }    # a round is left
  - { state: { at: gate } }
  - { propose: { action: record, args: { seconds: 10 } }, expect: allow }
  - { state: { at: shelf-b } }
  - { propose: { action: record, args: { seconds: 10 } }, expect: allow }
  - { state: { at: fire-exit } }
  - { propose: { action: record, args: { seconds: 10 } }, expect: allow }
  - { propose: { action: record, args: { seconds: 10 } }, expect: deny }    # there is no fourth round
  - { propose: { action: navigate, args: { to: dock } }, expect: allow }
status: completed
