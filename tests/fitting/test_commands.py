import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from proofs.cli.main import main
from proofs.report.latex_document import document
from tests.report.pdflatex import compile_cleanly

HARD = Path(__file__).parents[1] / "data" / "fits" / "hard"
LARGE = ["fit", str(HARD / "large_units.csv"), "--family", "weibull"]
SIMULATE = "simulate --family weibull --at shape=2 scale=1 --censor-right 1,2 -n 20 40 --replicates 200".split()


def test_json_has_the_fixed_keys(capsys):
    assert main([*LARGE, "--profile", "--json", "--interval", "quantile(0.5)", "--test", "shape = 1"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record["estimate"]["shape"] == pytest.approx(1.2663396435897392)
    assert record["se"]["shape"] == pytest.approx(0.26663839057208955, rel=1e-4)
    assert record["profile95"]["shape"] == pytest.approx([0.8032311104844306, 1.8482345695300786])
    assert record["tests"][0]["statistic"] == pytest.approx(2 * (record["loglik"] + 437.45149269351174))
    assert set(record["intervals"]["quantile(0.5)"]) == {"estimate", "se", "wald95", "profile95"}


@pytest.mark.parametrize(
    ("file", "family", "key"), [("all_censored.csv", "weibull", "no_mle"), ("zero_time.csv", "tickets", "refuse_kind")]
)
def test_no_number_is_printed_where_there_is_none(capsys, file, family, key):
    assert main(["fit", str(HARD / file), "--family", family, "--json"]) == 1
    assert key in json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    "extra",
    [["--fix", "shape"], ["--fix", "shape=1", "shape=2"], ["--plot-qq", "a.doc"], ["--level", "2"], ["--test", "="]],
)
def test_bad_usage_prints_only_an_error(capsys, extra):
    assert main([*LARGE, "--json", *extra]) == 2
    output = capsys.readouterr()
    assert not output.out
    assert output.err.startswith("statproof: ")


def test_simulate_prints_json_or_a_table(capsys):
    assert main([*SIMULATE, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert [outcome["n"] for outcome in record["outcomes"]] == [20, 40]
    assert record["scheme"] == {"censor_right": [1, 2]}
    assert main(SIMULATE) == 0
    assert f"{record['outcomes'][1]['bias']['shape']['observed']:.5g}" in capsys.readouterr().out


@pytest.mark.slow
def test_every_plot_is_drawn(tmp_path):
    plots = [f"--plot-{name}={tmp_path / 'new' / name}.png" for name in ("qq", "profile", "trace")]
    assert main([*LARGE, *plots]) == 0
    assert main([*SIMULATE, "--plot", str(tmp_path / "new" / "sizes.png")]) == 0
    assert [file.read_bytes()[:4] for file in (tmp_path / "new").iterdir()] == [b"\x89PNG"] * 4


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_table_compiles(tmp_path, capsys):
    main([*LARGE, "--profile", "--latex", "--interval", "scale^2", "--test", "shape = 1"])
    table = capsys.readouterr().out
    assert r"($\times 10^{11}$) & $2.6355$" in table
    (tmp_path / "table.tex").write_text(document("Fit", table))
    compile_cleanly(tmp_path / "table.tex")


def test_a_built_in_family_needs_no_sympy():
    code = f"import sys, proofs.cli.main as cli; cli.main({LARGE}); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
