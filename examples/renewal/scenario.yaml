name: the mission expires while the robot carries, and is renewed
site: ../ward/site.yaml
mission: mission.yaml
state: { at: pharmacy }
events:
  - { propose: { action: pick, args: { object: medicine-a } }, expect: allow }
  - { advance: 3m }
  - { propose: { action: navigate, args: { to: station-101 } }, expect: deny }
  - { propose: { action: place, args: { object: medicine-a } }, expect: deny }
  - { update: renewed.yaml }
  - { propose: { action: pick, args: { object: medicine-a } }, expect: deny }    # still done
  - { propose: { action: navigate, args: { to: station-101 } }, expect: allow }
  - { state: { at: station-101 } }
  - { propose: { action: place, args: { object: medicine-a } }, expect: allow }
status: completed
