start: dock
objects: { medicine-a: pharmacy, medicine-b: pharmacy, towels: store, blankets: store, oxygen-tank: store }
