"""The numeric side differentiates the density for itself. It must agree with what `derive` prints."""

import numpy as np
import pytest
import sympy as sp

import proofs
from numerics.fitting.jets import compose, pack
from numerics.fitting.maximum import Problem
from proofs.fitting.setting import Setting

VALUES = np.array([2.0, 3, 3, 4, 5, 6, 6, 8, 9, 12])


def on_sample(formula, at, exact, left):
    """The formula's value for VALUES, of which `exact` are seen and `left` are censored on the left."""
    numbers = {"n": len(VALUES), "n_1": len(exact), "n_0": left} | at
    known = formula.xreplace({symbol: numbers.get(symbol.name, symbol) for symbol in formula.atoms(sp.Symbol)})
    terms = known.replace(sp.Sum, lambda term, span: sum(term.subs(span[0], k + 1) for k in range(len(exact))))
    return np.array(terms.xreplace({x: exact[x.indices[0] - 1] for x in terms.atoms(sp.Indexed)}).evalf(), dtype=float)


@pytest.mark.parametrize(
    ("family", "at", "scheme", "has_map"),
    [
        pytest.param(
            "normal", {"mu": 4.5, "sigma": 2.5}, {"censor_left": 2.5, "censor_right": 7}, True, marks=pytest.mark.slow
        ),
        ("exponential", {"rate": 0.3}, {"truncate_left": 1, "censor_right": 7}, True),
        ("geometric", {"p": 0.3}, {"censor_right": 7}, True),
        ("gamma", {"shape": 2.5, "rate": 0.6}, {}, False),
        ("weibull", {"shape": 1.5, "scale": 6.0}, {"censor_right": 7}, False),
        pytest.param("lognormal", {"mu": 1.2, "sigma": 0.7}, {"censor_right": 7}, True, marks=pytest.mark.slow),
        pytest.param("rayleigh", {"sigma": 4.0}, {"censor_right": 7}, True, marks=pytest.mark.slow),
        pytest.param("logistic", {"mu": 4.5, "s": 2.0}, {"censor_right": 7}, False, marks=pytest.mark.slow),
    ],
)
def test_score_hessian_and_em_step_are_the_derived_ones(family, at, scheme, has_map):
    model = proofs.Model.load(family).observed(**scheme)
    theory, setting = proofs.derive(model, timeout=0), Setting.of(model, None)
    left = scheme.get("censor_left", 0) >= VALUES
    sample = VALUES[~left & (scheme.get("censor_right", np.inf) > VALUES)], int(left.sum())
    value, score, hessian = (on_sample(f, at, *sample) for f in (theory.loglikelihood, theory.score, theory.hessian))
    point = setting.point(at)
    derived = compose(pack(value, score[:, 0], hessian), setting.law.parameter_jets(point))
    with np.errstate(all="ignore"):
        numeric = Problem(setting.law, setting.scheme().observe(VALUES)).objective(point)
    assert numeric == pytest.approx(derived, rel=1e-10)
    if has_map:
        step = {symbol.name: float(on_sample(formula, at, *sample)) for symbol, formula in theory.em_map.items()}
        assert proofs.fit(model, VALUES, method="em", start=at).trace[1]["estimate"] == pytest.approx(step, rel=1e-7)
