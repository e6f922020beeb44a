# The battery falls below 20% on the way from the kitchen to the bedroom.
battery: 0.24
range: 400
objects: { cup: sofa, knife: kitchen, towel: bedroom }
