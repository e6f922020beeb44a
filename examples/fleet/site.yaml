name: depot
places:
  dock: { x: 0, y: 0, radius: 0.5 }
  inbound: { x: 3, y: 0, radius: 0.5 }
  rack-7: { x: 3, y: 4, radius: 0.5 }
  gate-b: { x: 9, y: 4, radius: 0.5 }
regions:
  hall: { polygon: [[-1, -1], [5, -1], [5, 5], [-1, 5]] }
objects: [pallet-12, pallet-13]
safety: { max_speed: 2 }
