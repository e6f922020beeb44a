objects: { box-7: shelf-a, pallet-2: shelf-b }
drop: [box-7]
people:
  - { route: [{ x: 13.7, y: 2, frame: ground }, { x: 13.7, y: 14, frame: ground }], speed: 0.8 }
  - { x: 19, y: 8.5, frame: upper }
