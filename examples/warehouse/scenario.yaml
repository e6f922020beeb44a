name: a box is dropped, picked up again, and taken upstairs
site: site.yaml
mission: mission.yaml
state: { at: shelf-a, holding: none, people: [] }
events:
  - { propose: { action: pick, args: { object: box-7 } }, expect: allow }
  - { state: { holding: box-7 } }
  - { propose: { action: navigate, args: { to: lift-ground } }, expect: allow, outcome: failed }
  - { state: { at: lift-ground, holding: none } }
  - { propose: { action: ride_lift, args: { to: lift-upper } }, expect: deny }    # not without the box
  - { propose: { action: pick, args: { object: pallet-2 } }, expect: deny }
  - { propose: { action: pick, args: { object: box-7 } }, expect: allow }
  - { state: { holding: box-7 } }
  - { propose: { action: ride_lift, args: { to: lift-upper } }, expect: allow }
  - { state: { at: lift-upper } }
  - { propose: { action: navigate, args: { to: office } }, expect: deny }
  - { propose: { action: navigate, args: { to: packing } }, expect: allow }
  - { state: { at: packing } }
  - { propose: { action: place, args: { object: box-7 } }, expect: allow }
status: completed
