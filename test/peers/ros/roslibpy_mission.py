"""Runs the example's mission with roslibpy, and prints what roslibpy made of each answer."""

import json
import queue
import sys

import roslibpy

ros = roslibpy.Ros("127.0.0.1", int(sys.argv[1]))
ros.run(timeout=60)
navigator = roslibpy.ActionClient(ros, "/navigate_to_pose", "nav2_msgs/action/NavigateToPose")
lamp = roslibpy.Service(ros, "/lamp", "std_srvs/srv/SetBool")
answers = queue.Queue()


def go(x, y):
    goal = roslibpy.Goal({"pose": {"header": {"frame_id": "map"}, "pose": {"position": {"x": x, "y": y}}}})
    navigator.send_goal(
        goal,
        lambda result: answers.put(result["status"].name),
        lambda feedback: None,
        lambda error: answers.put("error: " + error["values"]["message"]),
    )
    return answers.get(timeout=60)


def light():
    try:
        return lamp.call(roslibpy.ServiceRequest({"data": True}), timeout=60)["success"]
    except roslibpy.core.ServiceException as error:
        return "error: " + str(error)


seen = {"early": light(), "out": go(2, 0), "hijack": go(6, 0)}
pictures = queue.Queue()
camera = roslibpy.Topic(ros, "camera/image_raw", "sensor_msgs/Image")
camera.subscribe(pictures.put)
seen["picture"] = pictures.get(timeout=60)["encoding"]
camera.unsubscribe()
seen.update(light=light(), back=go(0, 0))
print(json.dumps(seen), flush=True)
ros.terminate()
