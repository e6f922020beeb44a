# The ward's delivery, as a model might write it. The gate parses this and never executes it:
#   authguard run plan.py --gate gate
item = "medicine-a"

navigate("pharmacy")
pick(item)
navigate("station-101", speed=0.5)
place(item)
navigate("dock")
