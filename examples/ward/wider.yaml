name: deliver-medicine   # mission.yaml, and the store too
robot: medbot-01
valid_for: 30m
stay_within: [east-wing]
limits: { speed: 0.6 }
budget: { actions: 50, distance: 200 }
steps:
  - { id: fetch,   action: pick,  args: { object: medicine-a }, when: { at: pharmacy } }
  - { id: deliver, action: place, args: { object: medicine-a }, when: { at: station-101 }, within: 10m }
  - { id: return,  action: navigate, args: { to: dock } }
allow:
  - { action: navigate, args: { to: [pharmacy, station-101, store] } }
  - { action: wait, args: { seconds: { max: 30 } }, max_uses: 3 }
