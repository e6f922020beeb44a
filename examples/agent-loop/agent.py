"""A tool-calling loop whose every action goes through the gate. Needs only Python 3.15.

    export OPENAI_BASE_URL=http://localhost:11434/v1 MODEL=your-model   # and OPENAI_API_KEY, if it needs one
    python3 agent.py http://localhost:7410 gate/planner.token "Take the medicine to station 101"

In LangChain, RAI or ROSA, keep your own loop, and make the body of each robot tool a call of `Gate.act`.
"""

import json
import os
import sys
import urllib.error
import urllib.request
import uuid

MAX_TURNS = 30


def call(url, token, body=None, headers=None):
    data = None if body is None else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", **(headers or {})}
    with urllib.request.urlopen(urllib.request.Request(url, data, headers), timeout=660) as response:
        return json.load(response)


class Gate:
    def __init__(self, url, token):
        self.url, self.token = url, token

    def get(self, route):
        return call(f"{self.url}/v1/{route}", self.token)

    def act(self, action, args):
        """Proposes an action, waits for it to end, and says what happened in words for the model."""
        key = {"Idempotency-Key": str(uuid.uuid4())}
        request = (f"{self.url}/v1/actions?wait=600", self.token, {"action": action, "args": args}, key)
        try:
            answer = call(*request)
        except urllib.error.HTTPError as refusal:
            answer = json.load(refusal)
        except OSError:
            answer = call(*request)  # with the same key, so the action cannot run twice
        if answer["decision"] == "deny":
            return f"Denied, and not run. {answer.get('message', '')}"
        outcome = answer.get("outcome", {"outcome": "stopped"})
        return f"{outcome['outcome']} {outcome.get('message', '')}".strip()

    def stop(self):
        call(f"{self.url}/v1/stop", self.token, {})


def run(gate, task):
    endpoint = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1") + "/chat/completions"
    messages = [{"role": "system", "content": gate.get("mission")["text"]}, {"role": "user", "content": task}]
    for _ in range(MAX_TURNS):
        request = {"model": os.environ["MODEL"], "messages": messages, **gate.get("tools?format=openai")}
        message = call(endpoint, os.environ.get("OPENAI_API_KEY", "none"), request)["choices"][0]["message"]
        messages.append(message)
        if not message.get("tool_calls"):
            return message["content"]
        for tool_call in message["tool_calls"]:
            name, written = tool_call["function"]["name"], tool_call["function"]["arguments"]
            try:
                args = json.loads(written or "{}")
            except ValueError:
                args = written  # the gate denies it, and says why
            result = gate.act(name, args)
            print(f"{name} {json.dumps(args)}: {result}", flush=True)
            messages.append({"role": "tool", "tool_call_id": tool_call["id"], "content": result})
    return "The model did not finish."


if __name__ == "__main__":
    if len(sys.argv) != 4 or "MODEL" not in os.environ:
        sys.exit(__doc__)
    url, token_file, task = sys.argv[1:]
    with open(token_file) as file:
        gate = Gate(url, file.read().strip())
    try:
        print(run(gate, task))
    finally:
        gate.stop()
