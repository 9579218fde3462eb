"""Each kind of file, as people save it, and the command."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import proofs
from proofs.cli.main import main
from proofs.documents.reading import read_document
from proofs.documents.sources import Paper, walk_tex
from proofs.report.latex_text import generated

NOTE = str(Path(__file__).parents[2] / "examples" / "censored_normal.tex")
CLAIMS = """\
# a comment
let w = (M - mu)/sigma
let h(t) = phi(t)/(1 - Phi(t))
x/x = 1
assume sigma > 0   # from here on
h(w) > w
x + < 1

diff(w, mu) = -1/sigma
sqrt(x^2) = x
x > 0 for x > 1, x < 0
"""


def outcomes(report):
    return [(step.line, step.verdict) for step in report.steps]


def test_a_claim_file_means_exactly_what_it_says(checked):
    report = checked(CLAIMS, "a.claims")
    verdicts = [(4, "refuted"), (6, "proved"), (7, "unread"), (9, "proved"), (10, "refuted"), (11, "unread")]
    assert outcomes(report) == verdicts
    assert report.steps[0].counterexample == {"x": "0"}
    assert "column 5" in report.steps[2].reason


def test_what_rests_on_an_unread_line_is_unread(checked):
    report = checked("let w = 2x\nw > 0\nassume y >> 0\ny > -1\n1 < 2", "a.claims")
    assert [verdict for _, verdict in outcomes(report)] == ["unread"] * 4 + ["proved"]


def test_definitions_that_explode_are_refused(checked):
    doubling = "".join(f"let a{k + 1} = a{k}*a{k}\n" for k in range(40))
    assert "more than 100,000 parts" in checked(doubling, "a.claims").steps[0].reason


@pytest.mark.parametrize("name", ["a.claims", "a.tex", "A.MD"])
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(name, checked):
    text = CLAIMS if name == "a.claims" else "$$ 1 = 1 $$\n\n$$ 1 + 1\n= 3 $$\n"
    assert outcomes(checked("\ufeff" + text.replace("\n", "\r\n"), name)) == outcomes(checked(text, name)) != []


def test_only_displays_are_checked(checked):
    text = r"""$1 = 2$ $1$$2$ \(1 = 2\) 5\% \$\$ \verb|$$ 1 = 2 $$| % \[ 1 = 2 \]
    \begin{comment} \[ 1 = 2 \] \end{comment} \iffalse \ifx ab \fi \[ 1 = 2 \] \else \[ 1 = 1 \] \fi
    \end{document} \[ 1 = 2 \]"""
    assert outcomes(checked(text)) == [(2, "proved")]


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
def test_latex_that_statproof_wrote_is_passed_over(name, checked):
    report = checked(generated(r"\[ g(x) = \foo \]") + "\n\n$$ x + 1 = 3 $$", name)
    assert (outcomes(report), report.counts["skipped"]) == ([(5, "undecided")], 1)


def test_latin_1_prose_does_no_harm(checked):
    assert outcomes(checked("Cramér $$ 1 = 1 $$".encode("latin-1"))) == [(1, "proved")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("\\[ 1 = 1", "a.tex"),
        ("$$ 1 = 1\n\nmore", "a.tex"),
        ("\\newcommand{\\a}{x \\[ 1 = 2 \\]", "a.tex"),
        ("\\iffalse \\[ 1 = 2 \\]", "a.tex"),
        ("$$ 1 = 1", "a.md"),
    ],
)
def test_what_is_never_closed_is_unread(text, name, checked):
    assert outcomes(checked(text, name)) == [(1, "unread")]


def test_inclusions_are_followed_within_the_folder_only(tmp_path):
    folder = tmp_path / "paper"
    (folder / "parts").mkdir(parents=True)
    (tmp_path / "secret.tex").write_text("$$ 1 = 2 $$")
    (folder / "link.tex").symlink_to(tmp_path / "secret.tex")
    (folder / "own.sty").write_text(r"\newcommand{\two}{2} $$ 1 = 2 $$")
    (folder / "parts/one.tex").write_text("% statproof: let w = 3\n$$ \\two = 1 + 1 $$\n\\input{main}")
    lines = [r"\usepackage[x]{amsmath, own}", r"\include{parts/one}", "$$ 2w = 6 $$"]
    (folder / "main.tex").write_text("\n".join([*lines, r"\input{../secret}", r"\input link", r"\input{none}"]))
    steps = proofs.check(folder / "main.tex").steps
    assert [(step.file, step.line, step.verdict) for step in steps[:3]] == [
        (str(folder / "parts/one.tex"), 2, "proved"),
        (str(folder / "parts/one.tex"), 3, "unread"),
        (str(folder / "main.tex"), 3, "proved"),
    ]
    assert ["outside" in step.reason for step in steps[3:]] == [True, True, False]


def test_a_notebook_is_read_and_never_run(tmp_path, checked):
    cells = [
        {"cell_type": "code", "source": [f"open({str(tmp_path / 'ran')!r}, 'w')  # $$ 1 = 2 $$"]},
        {"cell_type": "markdown", "source": "<!-- statproof: let w = 2*x -->\n$\\newcommand{\\h}{\\frac12}$"},
        {"cell_type": "markdown", "source": ["Then\n", "$$\\h w = x\n", "= w$$"]},
    ]
    text = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    proved, refuted = checked(text, "a.ipynb").steps
    assert (proved.verdict, refuted.verdict, refuted.place.cell) == ("proved", "refuted", "cell 3, line 3")
    assert text.split("\n")[refuted.line - 1].strip() == '"= w$$"'
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "name", "options", "cause"),
    [
        ("{", "a.ipynb", [], "a.ipynb:1: this is not a notebook"),
        ('{"cells": [{"cell_type": "markdown", "source": [1]}]}', "a.ipynb", [], "not a notebook"),
        ("[" * 100_000, "a.ipynb", [], "not a notebook"),
        ("1 = 1".encode("utf-16"), "a.tex", [], "UTF-8"),
        ("", "a.pdf", [], "ends with"),
        (None, "a.tex", [], "No such file"),
        ("", "a.claims", ["--jobs", "0"], "at least 1"),
        ("", "a.claims", ["--timeout", "nan"], "positive"),
    ],
    ids=range(8),
)
def test_bad_input_exits_with_2(content, name, options, cause, tmp_path, capsys):
    if content is not None:
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert main(["check", str(tmp_path / name), "--out", str(tmp_path / "out"), *options]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("text", "status"), [("1 < 2", 0), ("1 < 2\n2 < 1\n?", 1), ("1 < 2\n?", 3), ("", 0)])
def test_exit_status_and_json(text, status, tmp_path, capsys):
    (tmp_path / "a.claims").write_text(text)
    assert main(["check", str(tmp_path / "a.claims"), "--json"]) == status
    steps = json.loads(capsys.readouterr().out)["steps"]
    assert [step["line"] for step in steps] == list(range(1, len(text.splitlines()) + 1))
    assert all({"file", "line", "claim", "verdict", "counterexample", "seconds"} <= step.keys() for step in steps)


def test_a_false_step_is_shown_as_a_linter_would(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.tex").write_text("% statproof: assume x = 2\n\\[ (x + 1)^2 = x^2 + 1 \\]")
    assert main(["check", "a.tex"]) == 1
    shown = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    reading = "read as (x + 1)^2 = x^2 + 1 for x = 2"
    assert shown == ["a.tex:2: refuted", reading, "fails at x = 2", "left 9", "right 5", "1 step: 0 proved, 1 refuted"]


def test_a_documents_questions_can_be_sent_to_other_processes():
    questions = list(read_document(walk_tex(Paper(NOTE), NOTE)))
    assert [copy.claim for copy in pickle.loads(pickle.dumps(questions))] == [each.claim for each in questions]


@pytest.mark.slow
def test_order_is_kept_on_several_processes(tmp_path):
    claims = [f"exp(x) {'>' if k % 7 else '<'} {k}*x/400 for x > 0" for k in range(400)]
    (tmp_path / "a.claims").write_text("\n".join(claims))
    command = [sys.executable, "-m", "proofs", "check", "a.claims", "--jobs", "2", "--json"]
    steps = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout)["steps"]
    assert [(step["line"], step["verdict"]) for step in steps] == [
        (k + 1, "proved" if k % 7 else "refuted") for k in range(400)
    ]


def test_in_a_claim_file_a_function_without_its_bracket_is_a_variable(checked):
    report = checked("let h(t) = exp(t)\nh > 0\nh(h) > h\n", "bare.claims")
    assert [step.verdict for step in report.steps] == ["refuted", "proved"]
