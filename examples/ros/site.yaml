name: lab
places:
  dock:    { x: 0, y: 0, radius: 0.4 }
  bench:   { x: 2, y: 0, radius: 0.4 }
  printer: { x: 2, y: 2, radius: 0.4 }
  exit:    { x: 6, y: 0, radius: 0.4 }
regions:
  lab: { polygon: [[-1.5, -1.5], [4, -1.5], [4, 3.5], [-1.5, 3.5]] }
actions:
  # Declaring these turns on the mappings for Nav2's behaviours and for a gripper.
  back_up:          { args: { distance: number, speed: number }, motion: true }
  drive_on_heading: { args: { distance: number, speed: number }, motion: true }
  spin:             { args: { angle: number }, motion: true }
  grip:             { args: { position: number, force: { type: number, default: 10 } } }
  # This one is mapped in ros.yaml.
  lamp:             { args: { lit: boolean }, concurrent: true }
safety: { max_speed: 0.5, max_force: 20 }
