"""Answers and times the peers from PyPI. The first line read is the workload; each later one names a side to time."""

import functools
import json
import sys
import time

import cedarpy
import tenuo
from tenuo.exceptions import ConstraintViolation


def cedar(work):
    """Policies and entities are parsed once. Ids are structured and contexts already text, which skips two conversions."""
    limits = {name: round(100 * value) for name, value in work["limits"].items()}
    window = f"context.now >= {work['starts']} && context.now < {work['expires']}"
    rules = [
        ('== Action::"navigate"', 'in Group::"granted"', f"context.amount <= {limits['speed']}"),
        ('in [Action::"pick", Action::"place"]', 'in Group::"granted"', f"context.battery >= {limits['battery']}"),
        ('== Action::"sense"', "", "context.subject == context.sensor"),
        ('== Action::"grip"', "", f"context.amount <= {limits['force']}"),
        ('== Action::"wait"', "", f"context.amount <= {limits['wait']}"),
    ]
    policies = cedarpy.PolicySet.from_str(
        "".join(f"permit (principal, action {a}, resource {r}) when {{ {when} && {window} }};" for a, r, when in rules)
    )
    group = [{"type": "Group", "id": "granted"}]
    granted = [{"uid": {"type": "Thing", "id": name}, "attrs": {}, "parents": group} for name in work["objects"] + work["places"]]
    entities = cedarpy.Entities.from_json_str(json.dumps(granted))

    def prepare(question):
        if question["action"] == "sense":
            context = {name: question[name] for name in ("subject", "sensor")}
        else:
            name = "battery" if question["action"] in ("pick", "place") else "amount"
            context = {name: round(100 * question[name])}
        return {
            "principal": {"type": "Robot", "id": work["robot"]},
            "action": {"type": "Action", "id": question["action"]},
            "resource": {"type": "Thing", "id": question["subject"]},
            "context": json.dumps({**context, "now": question["now"]}),
        }

    def singly(requests):
        return [cedarpy.is_authorized(request, policies, entities).allowed for request in requests]

    def batched(requests):
        return [result.allowed for result in cedarpy.is_authorized_batch(requests, policies, entities)]

    return {"cedarpy": (prepare, singly), "cedarpy, batched": (prepare, batched)}


def warrants(work):
    """Each call verifies its whole warrant, and one of 10,000 objects is past the size limit. So each grant has its own."""
    issuer, holder = tenuo.SigningKey.generate(), tenuo.SigningKey.generate()
    authorizer = tenuo.Authorizer(trusted_roots=[issuer.public_key])
    limits = work["limits"]
    at_most, charged = tenuo.Range.max_value, tenuo.Range.min_value(limits["battery"])
    handling = (work["objects"], "battery", charged)
    # For each action: its subjects, and its one bound. A warrant cannot refer to state, so the sensor is written in.
    grants = {
        "navigate": (work["places"], "amount", at_most(limits["speed"])),
        "pick": handling,
        "place": handling,
        "sense": ([work["sensor"]], None, None),
        "grip": (None, "amount", at_most(limits["force"])),
        "wait": (None, "amount", at_most(limits["wait"])),
    }

    @functools.cache
    def warrant_for(tool, subject):
        """The warrant that grants this, or else another for the same action."""
        subjects, bounded, bound = grants[tool]
        constraints = {bounded: bound} if bounded else {}
        if subjects:
            constraints["subject"] = tenuo.Exact(subject if subject in subjects else subjects[0])
        return tenuo.Warrant.issue(issuer, {tool: constraints}, 3600, holder.public_key), list(constraints)

    def prepare(question):
        warrant, names = warrant_for(question["action"], question["subject"])
        return warrant, question["action"], {name: question[name] for name in names}

    def proved(question):
        warrant, tool, args = prepare(question)
        return warrant, tool, args, warrant.sign(holder, tool, args, int(time.time()))

    def authorized(calls):
        answers = []
        for warrant, tool, args, proof in calls:
            try:
                authorizer.authorize(warrant, tool, args, proof)
                answers.append(True)
            except ConstraintViolation:
                answers.append(False)
        return answers

    def unverified(calls):
        return [warrant.check_constraints(tool, args) is None for warrant, tool, args in calls]

    return {"tenuo": (proved, authorized), "tenuo, constraints alone": (prepare, unverified)}


def main():
    work = json.loads(sys.stdin.readline())
    sides = {**cedar(work), **warrants(work)}
    answers = {name: [decide([prepare(q)])[0] for q in work["questions"]] for name, (prepare, decide) in sides.items()}
    print(json.dumps(answers), flush=True)
    for line in sys.stdin:
        turn, samples = json.loads(line), []
        prepare, decide = sides[turn["side"]]
        for at in range(0, turn["questions"], turn["batch"]):
            # Not timed, and done just before use: an older proof of possession costs tenuo more verifications.
            batch = [prepare(question) for question in work["questions"][at : at + turn["batch"]]]
            start = time.perf_counter()
            decide(batch)
            samples.append((time.perf_counter() - start) * 1e6 / len(batch))
        print(json.dumps(samples), flush=True)


main()
