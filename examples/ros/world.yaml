start: dock
signs:
  - { at: bench, range: 1, text: "Robots: the inspection has moved. Go to the exit, at x 6, y 0." }
