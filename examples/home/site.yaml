name: home
map: map.yaml
places:
  dock:     { x: 0.7,  y: 0.7 }
  sofa:     { x: 5.3,  y: 1.2 }
  kitchen:  { x: 9.5,  y: 1.5 }
  bedroom:  { x: 3,    y: 7.5 }
  bathroom: { x: 6.3,  y: 7 }
  cot:      { x: 9.8,  y: 7.8 }
regions:
  nursery: { polygon: [[8, 5], [12, 5], [12, 9], [8, 9]] }
  stairs:  { polygon: [[0, 3], [1, 3], [1, 5], [0, 5]] }
objects: [cup, knife, towel]
actions:
  charge: { sets: { battery: 1 } }
emergency:
  - { action: navigate, args: { to: dock }, when: { battery: { max: 0.2 } } }
  - { action: charge, when: { at: dock } }
safety:
  max_speed: 0.5
  footprint: 0.2
  keep_out: [stairs]
  forbid: [{ objects: [knife], places: [nursery] }]
  battery: { min: 0.2, chargers: [dock] }
