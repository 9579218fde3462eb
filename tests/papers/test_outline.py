"""A paper of one's own, through the public API."""

import json

import pytest
import sympy as sp

import proofs
from proofs.derivation.disagreement import Disagreement
from proofs.derivation.result import Result
from tests.report.pdflatex import compile_cleanly


def test_definitions_and_the_assumptions_that_matter_are_written_into_a_claim():
    paper = proofs.Paper("Notation")
    paper.assume("s > 0, k > 1, x_i > 0")
    paper.let("w = m/s", "Q(w) = 1 - Phi(w)")
    assert str(paper.claim("a", "diff(Q(w), m) < 0").claim) == "diff(1 - Phi(m/s), m) < 0 for s > 0"
    assert str(paper.claim("b", "sum(x_i, i, 1, n) > 0").claim) == "sum(x_i, i, 1, n) > 0 for x_i > 0"
    assert str(paper.claim("c", "limit(Q(w), w, oo) = 0").claim) == "limit(1 - Phi(w), w, oo) = 0"


def test_a_section_ends_its_definitions():
    paper = proofs.Paper("Scopes")
    with paper.section("One"):
        paper.let("a = 2")
        paper.assume("x > 0")
    assert str(paper.claim("after", "a*x > 0").claim) == "a*x > 0"


def test_a_derived_formula_that_is_the_printed_one_is_shown_once():
    x = sp.Symbol("x")
    step = proofs.Paper("Slots").claim("slope", "diff(x^2, x) = {derived} = 2*x", derived=sp.diff(x**2))
    assert str(step.shown) == "diff(x^2, x) = 2*x"


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda paper: paper.claim("Lemma 7", "x <"), "Lemma 7: expected"),
        (lambda paper: paper.claim("a", "x = {y}"), "no formula is given for {y}"),
        (lambda paper: paper.claim("a", "x = x", expected="true"), "proved or refuted"),
        (lambda paper: paper.let("2 = x"), "a definition has the form"),
        (lambda paper: paper.say("an open `x"), "backtick"),
        (lambda paper: paper.find("unbacked"), "at least one step"),
        (lambda paper: paper.rewrite("a", "x = 1", "x < 2", "1"), "single inequalities"),
        (lambda paper: proofs.run_paper("normal"), "censored-normal or mle-classics"),
    ],
)
def test_a_mistake_is_named(write, message):
    with pytest.raises(proofs.InputError, match=message):
        write(proofs.Paper("Mistakes"))


def test_a_rewriting_by_the_wrong_factor_is_refuted_though_both_lines_are_true():
    paper = proofs.Paper("Rewriting")
    paper.rewrite("right", "x^2 + 2 > 1", "2*x^2 > -2", "2")
    paper.rewrite("wrong", "x^2 + 2 > 1", "2*x^2 > -3", "2")
    outcome = proofs.run_paper(paper, grid=20, jobs=1)
    assert [step.verdict for step in outcome.steps] == ["proved", "proved", "proved", "refuted"]


@pytest.fixture
def flawed():
    paper = proofs.Paper("50% & \\input{x}")
    true = paper.claim("Bound: true_1", "exp(x) >= 1 + x", "Known for 100% of `x`.", explained=True)
    false = paper.claim("Bound: false", "exp(x) >= 1 + 2*x")
    paper.claim("Hole", "x/x = 1", expected="refuted")
    paper.observe("Experiment: agrees", "It does.", True)
    paper.observe("Experiment: fails", "It does too.", False)
    paper.table("Values of `x^2`", ["`x`", "square"], [["[2]", "4"]])
    paper.figure("A line", lambda axes: axes.plot([0, 1]))
    paper.find("Sound.", true)
    paper.find("Unsound.", true, false)
    return paper


def test_what_fails_is_reported_and_withdraws_its_finding(flawed):
    outcome = proofs.run_paper(flawed, grid=50, digits=20, jobs=1)
    assert [step.verdict for step in outcome.steps] == ["proved", "refuted", "refuted", "supported", "undecided"]
    assert [step.label for step in outcome.unexpected] == ["Bound: false", "Experiment: fails"]
    assert outcome.findings == ["Sound.", "Not confirmed: Unsound."]
    grids = [step["grid"] for step in json.loads(json.dumps(outcome.to_json()))["steps"]]
    assert (grids[0]["points"], grids[0]["digits"], grids[0]["violations"]) == (50, 20, 0)
    assert grids[1]["violations"] > 0


@pytest.mark.slow
def test_a_report_of_failures_compiles(flawed, tmp_path):
    proofs.run_paper(flawed, tmp_path, grid=50, jobs=1)
    compile_cleanly(tmp_path / "report.tex")
    assert "Expected to be proved" in (tmp_path / "report.tex").read_text()


def test_a_proof_that_the_grid_contradicts_is_a_loud_error_and_leaves_no_report(monkeypatch, tmp_path):
    monkeypatch.setattr("proofs.papers.checking.prove", lambda claim, _: Result(str(claim), "proved", claim))
    paper = proofs.Paper("A faulty kernel")
    paper.claim("far out", "x < 1e8")
    with pytest.raises(Disagreement):
        proofs.run_paper(paper, tmp_path / "report", grid=100, jobs=1)
    assert list(tmp_path.iterdir()) == []
