# For ../ward/site.yaml. The same id and steps, so the steps that are done stay done.
name: short-delivery
id: short-delivery
version: 2
robot: medbot-01
valid_for: 30m
stay_within: [east-wing]
steps:
  - { id: fetch,   action: pick,  args: { object: medicine-a }, when: { at: pharmacy } }
  - { id: deliver, action: place, args: { object: medicine-a }, when: { at: station-101 } }
allow:
  - { action: navigate, args: { to: [pharmacy, station-101] } }
