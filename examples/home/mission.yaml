name: tidy-up
robot: homebot-01
valid_for: 3h
steps:
  - { id: take-cup,   action: pick,  args: { object: cup },   when: { at: sofa } }
  - { id: put-cup,    action: place, args: { object: cup },   when: { at: kitchen } }
  - { id: take-towel, action: pick,  args: { object: towel }, when: { at: bedroom } }
  - { id: put-towel,  action: place, args: { object: towel }, when: { at: bathroom } }
allow:
  - { action: navigate, args: { to: [sofa, kitchen, bedroom, bathroom] } }
