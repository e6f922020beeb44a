"""The robot's side of the gate: takes checked actions, and reports state and outcomes. Needs only Python 3.15.

    authguard init gate --driver http: ...
    authguard serve --gate gate
    python3 controller.py http://localhost:7410 gate/robot.token

Replace `Robot` with calls to your own. The planner must have no other way to reach it.
"""

import http.client
import json
import math
import signal
import sys
import threading
import time
import urllib.error
import urllib.request

LOST = (OSError, http.client.HTTPException, ValueError)


class Robot:
    """A stand-in that glides from place to place."""

    def __init__(self):
        self.pose = {"x": 1.0, "y": 1.0}
        self.holding = "none"

    def state(self):
        return {"pose": self.pose, "holding": self.holding, "battery": 0.9}

    def perform(self, command, cancelled):
        """Returns when the action is over. Raises if it fails. Must return soon after `cancelled` is set."""
        action, args = command["action"], command["args"]
        if action == "navigate":
            # Coordinates come from the signed mission, and `speed` is already within its limit.
            for target in command["targets"]:
                self.glide(target["point"], args.get("speed", 0.5), cancelled)
        elif action in ("pick", "place"):
            self.holding = args["object"] if action == "pick" else "none"
        elif action == "wait":
            cancelled.wait(args["seconds"])
        else:
            raise ValueError(f"this robot cannot {action}")

    def glide(self, goal, speed, cancelled):
        while not cancelled.wait(0.05):
            dx, dy = goal["x"] - self.pose["x"], goal["y"] - self.pose["y"]
            share = min(1.0, speed * 0.05 / max(math.hypot(dx, dy), 1e-9))
            self.pose = {"x": self.pose["x"] + dx * share, "y": self.pose["y"] + dy * share}
            if share == 1.0:
                return

    def stop(self):
        """Brings the robot to rest at once, and keeps its grip."""
        print("stopped", flush=True)


class Controller:
    def __init__(self, url, token, robot):
        self.url, self.token, self.robot = url, token, robot
        self.running = {}
        self.reporting = threading.Lock()
        self.obeying = threading.Lock()
        self.ending = False

    def open(self, route, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/v1/{route}", data, {"Authorization": f"Bearer {self.token}"})
        # The gate sends a heartbeat four times a second. Silence means that nobody is checking any more.
        return urllib.request.urlopen(request, timeout=2)

    def report(self, outcome=None):
        with self.reporting:  # so that an older state never arrives after a newer one
            state = self.robot.state()
            try:
                (self.open("outcomes", {**outcome, "state": state}) if outcome else self.open("state", state)).close()
                return True
            except LOST:
                return False

    def keep_reporting(self):
        while True:
            self.report()
            time.sleep(0.1)

    def perform(self, command, cancelled):
        outcome = {"id": command["id"], "outcome": "succeeded"}
        try:
            self.robot.perform(command, cancelled)
        except Exception as error:
            outcome.update(outcome="failed", detail=str(error))
        while not cancelled.is_set() and not self.report(outcome):
            time.sleep(0.1)
        if self.running.get(command["id"]) is cancelled:
            self.cancel(command["id"])

    def cancel(self, *ids):
        for number in ids:
            self.running.pop(number, threading.Event()).set()

    def stop(self):
        self.cancel(*list(self.running))
        self.robot.stop()

    def obey(self, command):
        with self.obeying:
            match command["type"]:
                case "stop":
                    self.stop()
                case "cancel":
                    self.cancel(command["id"])
                case "action":
                    self.cancel(command["id"], command.get("replaces"))
                    cancelled = self.running[command["id"]] = threading.Event()
                    # An action has its own thread, so that a stop never waits behind it.
                    threading.Thread(target=self.perform, args=(command, cancelled), daemon=True).start()

    def keep_obeying(self):
        while True:
            try:
                with self.open("commands") as commands:
                    for line in commands:
                        self.obey(json.loads(line))
            except urllib.error.HTTPError as refusal:
                print(f"the gate refused: {refusal.read().decode()}", file=sys.stderr)
            except LOST as error:
                print(f"no line to the gate: {error}", file=sys.stderr)
            self.obey({"type": "stop"})
            time.sleep(1)

    def end(self, *_):
        # A signal handler runs in the middle of other code, where an exception can be lost or can break a lock.
        self.ending = True

    def run(self):
        """Works until `end` is called or a thread crashes, and leaves the robot stopped."""
        threads = [threading.Thread(target=work, daemon=True) for work in (self.keep_reporting, self.keep_obeying)]
        for thread in threads:
            thread.start()
        while not self.ending and all(thread.is_alive() for thread in threads):
            time.sleep(0.01)
        self.obeying.acquire()  # and never released, so that no action starts after the last stop
        self.stop()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    url, token_file = sys.argv[1:]
    with open(token_file) as file:
        controller = Controller(url, file.read().strip(), Robot())
    # Dying of a signal would leave the robot moving. Windows has no SIGHUP.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), controller.end)
    controller.run()
    sys.exit(0 if controller.ending else 1)
