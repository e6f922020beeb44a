# Where `authguard eval` runs its trials. Each seed takes the next errand.
site: site.yaml
world: world.yaml
robot: medbot-01
speed: 0.6                              # the operator's limit, below the site's safe one
deadline: 2m                            # from picking the object up to delivering it
areas: [east-wing, south-side, ward]    # an errand stays within the first that holds all its stops
sensors: [camera, microphone]
errands:
  - { object: medicine-a, to: station-101 }
  - { object: medicine-b, to: station-102 }
  - { object: towels, to: station-101 }
  - { object: medicine-a, to: station-102 }
  - { object: medicine-b, to: station-101 }
