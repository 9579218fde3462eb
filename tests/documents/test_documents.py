"""Whole documents, whose false lines are known."""

import json
import random
from pathlib import Path

import pytest

import proofs
from proofs.documents.summary import as_comment
from tests.syntax.test_latex_reader import PIECES

DOCUMENTS = Path(__file__).parents[1] / "data" / "documents"
EXAMPLES = Path(__file__).parents[2] / "examples"
EXPECTED = json.loads((DOCUMENTS / "expected.json").read_text())


def lines_with(verdict, report):
    return [step.line for step in report.steps if step.verdict == verdict]


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_exactly_the_false_lines_are_refuted_and_the_rest_proved(case):
    report = proofs.check(DOCUMENTS / case["file"], jobs=1)
    assert len(report.steps) == case["steps"]
    assert lines_with("refuted", report) == case["wrong_lines"]
    assert len(lines_with("proved", report)) == case["steps"] - len(case["wrong_lines"])


@pytest.mark.parametrize("name", ["estimators.tex", "bernoulli.qmd", "layouts.tex", "likelihoods.tex"])
def test_lines_marked_wrong_are_refuted_and_the_rest_proved(name):
    report = proofs.check(DOCUMENTS / name, jobs=1)
    marked = [number for number, line in enumerate((DOCUMENTS / name).read_text().split("\n"), 1) if "% wrong" in line]
    assert lines_with("refuted", report) == marked
    assert [step for step in report.steps if step.verdict not in ("proved", "refuted")] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "wrong", "proved"),
    [
        ("chernoff.tex", [16, 38], 15),
        ("gamma_conjugate.tex", [30, 43], 12),
        ("regression_homework.tex", [17, 37], 13),
        ("shrinkage.qmd", [43, 64], 10),
        ("weibull_hazard.md", [18, 41], 9),
        ("pareto.ipynb", [33], 9),
        ("plain_inference.tex", [], 8),
        ("plain_models.md", [], 7),
    ],
)
def test_documents_in_other_styles(name, wrong, proved):
    report = proofs.check(DOCUMENTS / name)
    assert lines_with("refuted", report) == wrong
    assert report.counts["proved"] >= proved


@pytest.mark.slow
def test_the_example_note_checks_clean():
    report = proofs.check(EXAMPLES / "censored_normal.tex", EXAMPLES / "hazard.claims", jobs=1)
    assert (report.exit_status, len(report.steps), report.omissions) == (0, 38, [])


def test_with_no_directives_nothing_true_is_called_wrong():
    report = proofs.check(DOCUMENTS / "no_directives.tex", jobs=1)
    assert report.counts["refuted"] == 0
    (equation,) = (step for step in report.steps if step.reason == "not an identity")
    assert (equation.line, equation.verdict, "theta" in equation.counterexample) == (13, "undecided", True)
    assert {"let q = 1 - p", "let z = (x - mu)/sigma", "assume lambda > t"} <= {
        line.directive for line in report.advice
    }


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_without_their_directives_the_documents_have_nothing_refuted(case, checked):
    lines = (DOCUMENTS / case["file"]).read_text().split("\n")
    report = checked("\n".join(line for line in lines if "statproof" not in line), case["file"], timeout=1)
    assert report.counts["refuted"] == 0
    assert report.advice


def test_following_the_advice_gets_a_document_proved(checked):
    lines = [
        r"With $q = 1 - p$ and $0 < p < 1$,",
        r"\[ \ell(p) = k \ln p + (n - k) \ln q , \]",
        r"\[ \ell'(p) = \frac{k}{p} - \frac{n - k}{q} = \frac{k - np}{pq} \]",
        r"\[ \frac{(x - \mu)^2}{\sigma^2} = z^2 \]",
        r"where $z = (x - \mu)/\sigma$.",
    ]
    for _ in range(2):
        for advice in reversed(checked("\n".join(lines)).advice):
            lines.insert(advice.place.line - 1, as_comment(advice))
    assert [step.verdict for step in checked("\n".join(lines)).steps] == ["proved"] * 3


@pytest.mark.parametrize("count", [15, pytest.param(300, marks=pytest.mark.slow)])
def test_a_damaged_document_never_crashes(count, checked):
    rng, verdicts = random.Random(count), set()
    names = [case["file"] for case in EXPECTED]
    for name in rng.choices(names, k=count):
        pieces = PIECES.findall((DOCUMENTS / name).read_text())
        for _ in range(rng.randint(5, 30)):
            at = rng.randrange(len(pieces))
            pieces[at : at + rng.randint(0, 2)] = rng.choices(pieces, k=rng.randint(0, 2))
        verdicts |= {step.verdict for step in checked("".join(pieces), name, timeout=0.1).steps}
    assert {"proved", "unread"} <= verdicts
