"""`statproof paper`, from the command line to a compiled report."""

import json
import subprocess
import sys

import pytest

import proofs
from proofs.cli.main import main
from tests.report.pdflatex import compile_cleanly


def run_command(folder, *words):
    command = [sys.executable, "-m", "proofs", "paper", *words, "--json", "--out", str(folder)]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout), folder


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return run_command(tmp_path_factory.mktemp("first"))


@pytest.fixture(scope="module")
def classics(tmp_path_factory):
    return run_command(tmp_path_factory.mktemp("classics"), "mle-classics", "--grid", "1000")


def test_the_main_job_prints_its_table_and_findings(tmp_path, capsys):
    assert main(["paper", "--grid", "20", "--jobs", "1", "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr()
    assert "Theorem 2" in printed.err
    assert all(words in printed.out for words in ("Theorem 1", "Lemma 3", "5. Theorem 2 rests", "all as expected"))
    assert len(list(tmp_path.glob("figure-*.pdf"))) == 3
    assert "erf" not in (tmp_path / "report.tex").read_text()


@pytest.mark.parametrize(
    ("option", "value"), [("--grid", "0"), ("--digits", "-1"), ("--jobs", "0"), ("--timeout", "0")]
)
def test_a_bad_option_is_refused_and_writes_nothing(tmp_path, capsys, option, value):
    assert main(["paper", option, value, "--out", str(tmp_path / "report")]) == 2
    assert value in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_every_result_of_the_first_paper_is_proved_and_every_inequality_is_on_the_grid(first):
    answer, _ = first
    for topic in ("Theorem 1", "Lemma 1", "Lemma 2", "Lemma 3", "Theorem 2", "(2.3)", "(2.4)", "Ratio decreases"):
        steps = [step for step in answer["steps"] if step["label"].startswith(topic)]
        assert {step["verdict"] for step in steps} == {"proved"}
        for step in steps:
            if {"<", ">"} & set(step["claim"].partition(" for ")[0]):
                grid = step["grid"]
                assert (grid["points"], grid["digits"], grid["violations"]) == (10_000, 50, 0)
                assert grid["reach"] >= 1e9
    assert any(step["cites"] for step in answer["steps"] if step["label"] == "Theorem 2: contraction")


@pytest.mark.slow
def test_the_first_paper_has_its_findings_and_numbers(first):
    answer, _ = first
    assert len(answer["findings"]) == 5
    assert not any("Not confirmed" in finding for finding in answer["findings"])
    assert answer["numbers"]["em_limit"] == pytest.approx(4.0901703870559155183, abs=1e-12)
    assert answer["numbers"]["em_rate"] == pytest.approx(0.39878475166740495032, abs=1e-6)
    assert (answer["numbers"]["sd_q"], answer["numbers"]["sd_em"]) == pytest.approx((7.08068, 4.03689), rel=0.01)


@pytest.mark.slow
def test_the_classics_refute_the_five_mistakes_and_nothing_else(classics):
    answer, _ = classics
    refuted = [step for step in answer["steps"] if step["verdict"] == "refuted"]
    topics = ["A sum of exponentials", "Concavity of the normal", "Neyman and Scott", "Half-Cauchy", "Lomax"]
    assert [step["label"].partition(":")[0] for step in refuted] == topics
    assert all(step["counterexample"] for step in refuted)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["first", "classics"])
def test_each_decided_step_has_a_certificate_that_is_accepted(request, name):
    answer, folder = request.getfixturevalue(name)
    decided = [step for step in answer["steps"] if step["verdict"] in ("proved", "refuted")]
    for step, path in zip(decided, sorted((folder / "certificates").iterdir()), strict=True):
        certificate = json.loads(path.read_text())
        assert (certificate["claim"], proofs.recheck(certificate).verdict) == (step["claim"], step["verdict"])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["first", "classics"])
def test_the_report_compiles_with_nothing_off_the_page(request, name):
    compile_cleanly(request.getfixturevalue(name)[1] / "report.tex")
