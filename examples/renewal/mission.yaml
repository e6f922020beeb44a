# For ../ward/site.yaml.
name: short-delivery
id: short-delivery
version: 1
robot: medbot-01
valid_for: 2m
stay_within: [east-wing]
steps:
  - { id: fetch,   action: pick,  args: { object: medicine-a }, when: { at: pharmacy } }
  - { id: deliver, action: place, args: { object: medicine-a }, when: { at: station-101 } }
allow:
  - { action: navigate, args: { to: [pharmacy, station-101] } }
