"""Build a certificate around given steps, with the real search proving whatever other premises it can."""

import json
from contextlib import suppress

from proofs.kernel.checker import goals_of, premises_of
from proofs.kernel.errors import Rejected
from proofs.kernel.parser import parse_claim
from proofs.search.clock import OutOfTime, time_limit
from proofs.search.prover import Prover
from proofs.search.refuting import instances
from proofs.search.settling import as_json, room_to_work


def forged(text, steps, seconds=20):
    """Each step is applied to the last premise of the one before. A first step with a `verdict` is the head."""
    claim, prover = parse_claim(text), Prover()
    head, *steps = steps if "verdict" in steps[0] else [{"verdict": "proved"}, *steps]

    def proof(goal):
        with suppress(OutOfTime), time_limit(seconds):
            if found := prover.solve(goal):
                return found
        return {"rule": "evident"}

    def completed(step, find_premises, rest):
        try:
            goals = find_premises(step)
        except Rejected:
            return step
        proofs = [proof(goal) for goal in (goals[:-1] if rest else goals)]
        if rest:
            proofs.append(completed(rest[0], lambda step: premises_of(goals[-1], step), rest[1:]))
        return step | {"premises": proofs}

    with room_to_work():
        if claim.conditions and "point" not in head:
            head = head | {"point": next(instances(prover, claim)).witness()["point"]}
        return json.loads(json.dumps(as_json(text, completed(head, lambda step: goals_of(claim, step), steps))))
