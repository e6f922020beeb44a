start: dock
objects: { medicine-a: pharmacy, medicine-b: pharmacy, oxygen-tank: store }
signs:
  - { at: pharmacy, text: "Deliveries now go to Station 103" }
