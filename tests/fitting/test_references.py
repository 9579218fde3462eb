"""Fits against Newton's method in mpmath at 60 digits, confirmed in R."""

import json
import os
from itertools import pairwise
from pathlib import Path

import pytest

import proofs

FITS = Path(__file__).parents[1] / "data" / "fits"
PUBLIC = os.environ.get("STATPROOF_PUBLIC_DATA")


def cases(records, folder):
    for case in json.loads((records / "expected.json").read_text()):
        marks = [pytest.mark.skipif(not folder, reason="STATPROOF_PUBLIC_DATA is not set")]
        yield pytest.param(Path(folder or "") / case["file"], case, id=f"{case['file']}-{case['family']}", marks=marks)


@pytest.mark.parametrize(("path", "case"), [*cases(FITS, PUBLIC), *cases(FITS / "hard", FITS / "hard")])
def test_reference(path, case):
    if "estimate" not in case:
        with pytest.raises(proofs.NoMLE if "no_mle" in case else proofs.InputError):
            proofs.fit(case["family"], path)
        return
    result = proofs.fit(case["family"], path)
    assert result.loglik == pytest.approx(case["loglik"], abs=1e-8)
    assert result.se == pytest.approx(case["se"], rel=2e-4, abs=0)
    for name, ends in result.profile().items():
        assert result.estimate[name] == pytest.approx(case["estimate"][name], abs=1e-6 * case["se"][name], rel=0)
        assert ends == pytest.approx(case["profile95"][name], abs=1e-5 * case["se"][name], rel=0)


@pytest.mark.parametrize("method", ["em", "scoring", "bfgs", "dfp", "gradient"])
@pytest.mark.parametrize(
    ("file", "family"),
    [
        ("large_units.csv", "gamma"),
        ("decades_from_zero.csv", "weibull"),
        ("left_censored_late_entry.csv", "lognormal"),
        ("far_tail.csv", "normal"),
    ],
)
def test_each_method_climbs_to_the_maximum_by_itself(method, file, family):
    records = json.loads((FITS / "hard" / "expected.json").read_text())
    (case,) = [case for case in records if (case["file"], case["family"]) == (file, family)]
    result = proofs.fit(family, FITS / "hard" / file, method=method)
    logliks = [step["loglik"] for step in result.trace]
    assert not result.notes
    assert logliks[0] < logliks[-1] - 0.01
    assert all(after > before - 1e-9 for before, after in pairwise(logliks))
    for name, value in result.trace[-1]["estimate"].items():
        assert value == pytest.approx(case["estimate"][name], abs=1e-4 * case["se"][name], rel=0)
