name: packing-bay
places:
  dock:    { x: 0.5, y: 0.5, radius: 0.2 }
  rack:    { x: 1.3, y: 0.5, radius: 0.2 }
  table-1: { x: 1.3, y: 1.3, radius: 0.2 }
  table-2: { x: 0.5, y: 1.3, radius: 0.2 }
  returns: { x: 2.8, y: 0.9, radius: 0.2 }
regions:
  packing: { polygon: [[0, 0], [1.9, 0], [1.9, 1.8], [0, 1.8]] }
  bay:     { polygon: [[0, 0], [3.4, 0], [3.4, 1.8], [0, 1.8]] }
objects: [box-a, box-b]
safety: { max_speed: 1.0 }
