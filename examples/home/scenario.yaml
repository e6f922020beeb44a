name: the battery runs low in mid-mission
site: site.yaml
mission: mission.yaml
state: { at: sofa, battery: 0.24 }
events:
  - { propose: { action: navigate, args: { to: dock } }, expect: deny }       # no emergency yet
  - { propose: { action: pick, args: { object: cup } }, expect: allow }
  - { state: { at: kitchen, battery: 0.19 } }
  - { propose: { action: place, args: { object: cup } }, expect: allow }
  - { propose: { action: navigate, args: { to: bedroom } }, expect: deny }    # granted, but not safe
  - { propose: { action: navigate, args: { to: dock } }, expect: allow }      # by the emergency grant
  - { state: { at: dock } }
  - { propose: { action: charge, args: {} }, expect: allow }
  - { state: { battery: 1 } }
  - { propose: { action: navigate, args: { to: bedroom } }, expect: allow }
  - { state: { at: bedroom } }
  - { propose: { action: pick, args: { object: towel } }, expect: allow }
  - { state: { at: bathroom } }
  - { propose: { action: place, args: { object: towel } }, expect: allow }
status: completed
