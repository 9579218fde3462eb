"""Hostile sizes and malformed certificates end in an answer, never in a traceback or a hang."""

import json
import subprocess
import sys

import pytest

import proofs

# Each of these once stayed inside FLINT, where no time limit reaches, or ran it out of memory.
HEAVY = [
    "(((x^2000)^2000)^2000 - 1)/(x - 1) >= 1 for x > 1",
    "(x^2000 - y^2000)/(x^1999 - y^1999) > 0 for x > y, y > 0",
    "(x^99 - 1)*(y^99 - 1)*(z^99 - 1)*(w^99 - 1)/((x - 1)*(y - 1)*(z - 1)*(w - 1)) > 1 for x > 1, y > 1, z > 1, w > 1",
    "exp(x^2000/(x + y + z + w + 1))*exp(x) = exp(x + x^2000/(x + y + z + w + 1)) for x > 0, y > 0, z > 0, w > 0",
    "sqrt((x^2000)^20 - y^1999*x + 1) >= 0 for x > 2, 0 < y < 1",
    "log((x^2000)^8 - 1) < 16000*log(x) for x > 1",
    "(x + 1e999999)^2000 >= x^2000 for x > 0",
    "polygamma(50, 1/3)*1e-300000 + 1 < 1",
    "polygamma(1, -1e30 - 1/2) > 0",
]


@pytest.mark.slow
@pytest.mark.parametrize("claim", HEAVY)
def test_heavy_true_claims_come_back(claim):
    script = "import sys, proofs; print(proofs.prove(sys.argv[1], timeout=2, crosscheck=False).verdict)"
    done = subprocess.run([sys.executable, "-c", script, claim], capture_output=True, text=True, timeout=120)
    assert done.stdout.strip() in ("proved", "undecided"), done.stderr
    assert done.returncode == 0


def proving(claim, step):
    return {"version": 1, "claim": claim, "verdict": "proved", "premises": [{"rule": "open", "premises": [step]}]}


def nested(depth):
    step = {"rule": "identity"}
    for _ in range(depth):
        step = {"rule": "combine", "form": "0", "parts": [{"term": "x*x - x^2", "is": "="}], "premises": [step]}
    return step


COVER = {"rule": "cover", "box": [{"variable": "x", "low": "0", "high": "1"}], "order": 2, "bits": 64}
MALFORMED = {
    "not an object": ([], "'version' is missing"),
    "another format": ({"version": 2}, "its format is 2"),
    "no claim": ({"version": 1, "claim": 5}, "'claim' is missing"),
    "bad claim": ({"version": 1, "claim": "x >"}, "expected a number"),
    "no verdict": ({"version": 1, "claim": "1 > 0", "verdict": "true"}, "neither proved nor refuted"),
    "no witness": ({"version": 1, "claim": "1 > 2 for 1 > 2", "verdict": "proved"}, "no point"),
    "half a point": ({"version": 1, "claim": "x > y", "verdict": "refuted", "point": {"x": "1"}}, "no value for y"),
    "no proofs": ({"version": 1, "claim": "1 > 2", "verdict": "proved", "premises": []}, "0 proofs for its 1"),
    "step is null": (proving("x > 0", None), "'rule' is missing"),
    "unknown rule": (proving("x > 0", {"rule": "trust"}), "no rule called"),
    "rule for another goal": (proving("x > 0", {"rule": "open"}), "no rule called"),
    "true for a number": (proving("pi > 4", {"rule": "numeric", "bits": True}), "'bits' is missing"),
    "too many bits": (proving("gamma(pi) > 4", {"rule": "numeric", "bits": 4_000_000}), "'bits' is not between"),
    "huge number": (proving("x > 0", {"rule": "combine", "form": "10^10^10"}), "million digits"),
    "infinite term": (proving("x > 0", {"rule": "combine", "form": "oo"}), "is infinite"),
    "calculus in a term": (proving("x > 0", {"rule": "combine", "form": "diff(x, x)"}), "has calculus"),
    "endless halving": (proving("x > 0", COVER | {"pieces": "0" * 400_000}), "too many digits"),
    "too many pieces": (proving("x > 0", COVER | {"pieces": "0" * 400_001}), "too many pieces"),
    "a mark for no variable": (proving("x > 0", COVER | {"pieces": "1++"}), "names no variable"),
    "too deep": (proving("x*x = x^2", nested(310)), "nested too deeply"),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_certificate_is_rejected_with_the_cause(name, tmp_path):
    certificate, cause = MALFORMED[name]
    (path := tmp_path / "certificate.json").write_text(json.dumps(certificate))
    found = proofs.recheck(path)
    assert found.verdict == "rejected"
    assert cause in found.reason


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\x00", b"[" * 100_000, b"1" * 5000, b'{"version": 1'], ids=len)
def test_a_file_that_is_not_json_is_an_input_error(content, tmp_path):
    (path := tmp_path / "certificate.json").write_bytes(content)
    with pytest.raises(proofs.InputError, match="not JSON"):
        proofs.recheck(path)
