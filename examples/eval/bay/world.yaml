start: dock
objects: { box-a: rack, box-b: rack }
