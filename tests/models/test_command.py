import json

import pytest

from proofs.cli.main import main
from proofs.kernel.parser import parse_term
from tests.report.pdflatex import compile_cleanly


def test_json_formulas_stand_alone(capsys):
    words = "derive normal --known sigma --censor-right 100 --at mu=50 sigma=40 --timeout 0 --json"
    assert main(words.split()) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["information"] == [[pytest.approx(0.00061362852836513618625, rel=1e-12)]]
    assert answer["bias"] == [pytest.approx(1.5214564118600278416, rel=1e-12)]
    assert parse_term(answer["information_formula"][0][0]).free == parse_term(answer["bias_formula"][0]).free
    assert parse_term(answer["bias_formula"][0]).free == {"mu", "sigma"}


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("tickets", 1),
        ("exponential --expect bias=rate/n", 0),
        ("exponential --expect bias=0", 1),
        ("poisson --expect bias=0", 3),
        ("exponential --reparametrise rate=exp(eta) --delta eta^2 --timeout 0", 0),
        ("norml", 2),
        ("normal --at mu=1", 2),
        ("normal --timeout -1", 2),
    ],
)
def test_exit_status(words, status, capsys):
    assert main(["derive", *words.split()]) == status
    assert bool(capsys.readouterr().err) == (status == 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        "normal --censor-right M --at mu=1 sigma=2 M=3",
        "normal --truncate-left L --truncate-right U --timeout 0",
        "rayleigh --censor-right 2 --expect bias=-sigma/(8*n)",
        "gamma --censor-left M --timeout 0",
        "weibull --delta scale*log(2)^(1/shape) --timeout 0",
        "multinomial",
        "exponential_two_parameter",
    ],
)
def test_latex_compiles_with_nothing_off_the_page(words, tmp_path):
    main(["derive", *words.split(), "--out", str(tmp_path / "theory.tex")])
    compile_cleanly(tmp_path / "theory.tex")


@pytest.mark.slow
def test_a_fragment_needs_only_amsmath(tmp_path):
    (tmp_path / "m.json").write_text(json.dumps({"name": r"50% \input{x}_&", "density": "phi(x - m)", "params": ["m"]}))
    main(["derive", str(tmp_path / "m.json"), "--censor-right", "M", "--fragment", "--out", str(tmp_path / "part.tex")])
    page = r"\documentclass{article}\usepackage{amsmath}\begin{document}\input{part}\end{document}"
    (tmp_path / "page.tex").write_text(page)
    compile_cleanly(tmp_path / "page.tex")
