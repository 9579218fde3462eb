"""Information and bias beside outside values: the published reference set, and mpmath's for more families."""

import numpy as np
import pytest

from proofs import derive, to_sympy
from proofs.models.files import families
from proofs.models.model import Model
from proofs.models.regularity import refusal
from proofs.models.setting import Setting
from tests.models.oracle import information_and_bias, rows

REFERENCE, MORE = rows("models.jsonl"), rows("more_models.jsonl") + rows("textbook_models.jsonl")


def regular(models):
    return [row for row in models if "refuse_kind" not in row]


def by_id(models, slow_from=None):
    marks = [pytest.mark.slow if slow_from and place % slow_from else () for place in range(len(models))]
    return [pytest.param(row, id=row["id"], marks=mark) for row, mark in zip(models, marks, strict=True)]


def assert_close(actual, expected):
    expected = np.array(expected, dtype=float)
    np.testing.assert_allclose(np.array(actual, dtype=float), expected, rtol=1e-9, atol=1e-12)


def evaluated(matrix, row):
    values = {symbol: to_sympy(row["at"][symbol.name]) for symbol in matrix.free_symbols}
    return matrix.xreplace(values).evalf(20).tolist()


@pytest.mark.parametrize("row", by_id(regular(REFERENCE)) + by_id(regular(MORE), slow_from=12))
def test_information_and_bias(row):
    theory = derive(row, timeout=0)
    assert theory.refusal is None
    assert_close(theory.numbers("information"), row["information"])
    assert_close(theory.numbers("bias"), row["bias"])
    assert (theory.information is not None) == row["closed_form"]
    if row["closed_form"]:
        assert_close(evaluated(theory.information, row), row["information"])
        assert_close(np.ravel(evaluated(theory.bias, row)), row["bias"])


@pytest.mark.parametrize("row", by_id(regular(REFERENCE)) + by_id(regular(MORE), slow_from=4))
def test_quadrature_alone(row):
    setting = Setting(Model.load(row))
    assert_close(setting.quadrature.information(setting.at), row["information"])
    assert_close(setting.quadrature.bias(setting.at), row["bias"])


@pytest.mark.parametrize("row", by_id([row for row in REFERENCE + MORE if "refuse_kind" in row]))
def test_refusals(row):
    answer = derive(row, timeout=0).to_json()
    assert answer["refuse_kind"] == row["refuse_kind"]
    assert answer["bias"] is answer["bias_formula"] is answer["covariance"] is None


@pytest.mark.parametrize("name", families())
def test_built_in_families_are_regular_and_state_the_right_survival(name):
    found = refusal(Setting(Model.load(name)))
    assert (found and found.kind) == ("support" if name in ("tickets", "exponential_two_parameter") else None)


@pytest.mark.slow
@pytest.mark.parametrize(
    "row", by_id([row for row in REFERENCE if row["id"] in ("weibull_censored_right", "geometric")])
)
def test_the_oracle_gives_the_published_values(row):
    information, bias = information_and_bias(row)
    assert_close(information, row["information"])
    assert_close(bias, row["bias"])


@pytest.mark.slow
@pytest.mark.parametrize("row", by_id(REFERENCE + MORE))
def test_no_derived_formula_fails_its_check(row):
    theory = derive(row, timeout=0)
    text = theory.text()
    assert "erf" not in text and "None" not in text
    for name in () if theory.refusal else ("loglikelihood", "score", "hessian", "mle", "covariance", "em_map"):
        assert (getattr(theory, name) is None) == (getattr(theory.derivation, name) is None), name
