start: dock
objects: { pallet-12: inbound, pallet-13: inbound }
