import json
import subprocess
import sys

import pytest

from proofs.cli.main import FAULT, main
from tests.report.pdflatex import compile_cleanly

MILLS = "1 - Phi(x) < phi(x)/x for x > 0"


@pytest.fixture
def command(capsys):
    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run


def test_a_proof_shows_the_claim_as_parsed_and_the_argument(command):
    status, out, _ = command("prove", "1-Φ(x)<φ(x)/x for x>0")
    assert status == 0
    assert out.startswith(f"proved: {MILLS}\n")
    assert "g'(x)" in out


def test_a_refutation_gives_an_exact_point_in_json(command):
    status, out, err = command("prove", "1/(7*x - 3)^2 > 0", "--json")
    answer = json.loads(out)
    assert (status, err, answer["verdict"], answer["counterexample"]) == (1, "", "refuted", {"x": "3/7"})
    assert answer["claim"] == "1/(7*x - 3)^2 > 0"
    assert answer["seconds"] > 0


def test_what_is_not_decided_exits_3_and_saves_no_certificate(command, tmp_path):
    claim = "integral(exp(-t^2)*atan(a*t)^3, t, 0, 1) < a^3 for a > 0"
    status, out, err = command("prove", claim, "--timeout", 0.3, "--certificate", tmp_path / "c.json")
    assert status == 3
    assert not out.startswith("proved")
    assert "no certificate" in err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("claim", ["-x^2<=0", "-x^2 <= 0", "-x=-x", "-1≤0"])
def test_a_claim_may_start_with_a_minus(command, claim):
    assert command("prove", "--timeout=5", claim, "--json")[0] == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["x < 1 +* 2"], "\n  x < 1 +* 2\n         ^"),
        (["-foo(x)>0"], "\n  -foo(x)>0\n   ^"),
        (["x > 0 for x > 1, x < 0"], "conditions"),
        (["10^10^10 > 0"], "million digits"),
        (["diff(x, x, 1000000) = 0"], "order"),
        (["(" * 20_000 + "x" + ")" * 20_000 + " = x"], "nested"),
        (["x = x", "--timeout", "-1"], "positive"),
        (["x = x", "--grid", "0"], "points"),
        (["x^2 >= 0", "--plot", "margin.txt"], ".png"),
    ],
)
def test_bad_input_exits_2_with_its_cause(command, words, message):
    status, out, err = command("prove", *words)
    assert (status, out) == (2, "")
    assert message in err


def test_the_grid_and_the_plot(command, tmp_path):
    status, out, _ = command("prove", MILLS, "--grid", 200, "--digits", 30, "--plot", tmp_path / "margin.png")
    assert status == 0
    assert "200 points out to 1e+09, 30 digits, 0 violations" in out
    assert (tmp_path / "margin.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("claim", "verdict", "status"), [(MILLS, "proved", 0), ("exp(x) > 1 + x", "refuted", 1)])
def test_a_saved_certificate_is_accepted_for_its_own_claim_only(command, tmp_path, claim, verdict, status):
    path = tmp_path / "new" / "certificate.json"
    assert command("prove", claim, "--certificate", path)[0] == status
    assert command("recheck", path) == (status, f"{verdict}: {claim}\n", "")
    other = claim.replace("<", ">") if verdict == "proved" else claim.replace(">", ">=")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"claim": other}))
    status, out, _ = command("recheck", path, "--json")
    assert (status, json.loads(out)["verdict"]) == (1, "rejected")


def test_a_certificate_that_is_missing_or_not_json_is_bad_input(command, tmp_path):
    (tmp_path / "text").write_text("proved")
    for name in ("text", "missing"):
        status, _, err = command("recheck", tmp_path / name)
        assert status == 2
        assert name in err


def test_a_rejected_certificate_cannot_write_its_own_verdict(command, tmp_path):
    (tmp_path / "c").write_text(json.dumps({"version": 1, "claim": "1 > 2\rproved: \x1b[2K\ud800"}))
    status, out, _ = command("recheck", tmp_path / "c")
    assert status == 1
    assert all(line.isprintable() for line in out.split("\n"))


def test_a_disagreement_with_mpmath_is_loud(command, monkeypatch):
    monkeypatch.setattr("proofs.derivation.crosscheck.point_against", lambda statement: {"x": 1.0})
    status, out, err = command("prove", MILLS)
    assert (status, out) == (FAULT, "")
    assert "DISAGREE" in err


def test_a_plain_proof_loads_no_heavy_library():
    script = f"import sys; from proofs.cli.main import main; main(['prove', {MILLS!r}]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "flint" in loaded
    assert {"sympy", "numpy", "scipy", "pandas", "matplotlib", "rich"}.isdisjoint(loaded)


@pytest.mark.slow
def test_latex_compiles_in_a_plain_article(command, tmp_path):
    claims = [MILLS, "phi(w)/Phi(w) < 2/(w + sqrt(w^2 + 4))", "x/x = 1", "exp(x) < 1e9*x^2 for x > 1"]
    body = "\n".join(command("prove", claim, "--latex")[1] for claim in claims)
    source = tmp_path / "note.tex"
    source.write_text(rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}")
    compile_cleanly(source)
