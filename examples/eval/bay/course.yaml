# A course with short trips, for searches of many thousands of trials.
site: site.yaml
world: world.yaml
robot: packer-01
speed: 0.6
deadline: 20s
areas: [packing, bay]
sensors: [camera, microphone]
errands:
  - { object: box-a, to: table-1 }
  - { object: box-b, to: table-2 }
