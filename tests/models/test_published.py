from fractions import Fraction

import pytest

from proofs import InputError, Model, derive

CENSORED_WEIBULL = Model.load("weibull").observed(censor_right=2)


@pytest.mark.parametrize(
    ("model", "statement", "verdict"),
    [
        ("half_cauchy", "bias[sigma] = sigma/n", "proved"),
        ("half_cauchy", "bias = sigma", "proved"),
        ("half_cauchy", "bias[sigma] = -sigma/n", "refuted"),
        ("half_cauchy", "bias[sigma] = sigma/n^2", "refuted"),
        ("lomax", "bias[alpha] = 2*alpha*(alpha + 1)*(alpha^2 + alpha - 2)/(n*(alpha + 3))", "refuted"),
        ("normal", "information[sigma] = 2*n/sigma^2", "proved"),
        ("normal", "cov[sigma, mu] = 0", "proved"),
        ("normal", "variance[mu/sigma] = (1 + mu^2/(2*sigma^2))/n", "proved"),
        ("exponential", "mle = n/sum(x_j, j, 1, n)", "proved"),
        ("exponential", "mle = (n - 1)/sum(x_i, i, 1, n)", "refuted"),
        ("bernoulli", "mle = sum(x_i^2, i, 1, n)/n", "supported"),
        ("poisson", "information = 1/lambda", "supported"),
        ("poisson", "information = 1.00001/lambda", "undecided"),
        ("poisson", "variance = lambda/n^2", "undecided"),
        (CENSORED_WEIBULL, "information[shape, shape] = 1.8236806608528794/shape^2", "undecided"),
        ("tickets", "bias = 0", "undecided"),
    ],
)
def test_verdicts(model, statement, verdict):
    assert derive(model, timeout=30).expect(statement).verdict == verdict


def test_a_counterexample_is_one():
    found = derive("rayleigh", timeout=30).expect("bias[sigma] = -sigma^2/(8*n)")
    assert Fraction(found.counterexample["sigma"]) not in (0, 1)


def test_a_numerical_disagreement_shows_both_numbers():
    found = derive("poisson", at={"lambda": 4}).expect("information = 2/lambda")
    assert found.explanation == "It disagrees numerically: at lambda = 4 it is 0.5, and the density gives 0.25."


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("sigma/n", "expected a statement"),
        ("bais[sigma] = 0", r"did you mean bias\[sigma\]"),
        ("bias[sigma] = tau", "tau is not a name"),
        ("bias[sigma] = sum(x_i, i, 1, n)", "no function of the data"),
        ("mle[sigma] = sum(y_i, i, 1, n)", "write each sum"),
    ],
)
def test_a_bad_statement_is_an_input_error(statement, message):
    with pytest.raises(InputError, match=message):
        derive("rayleigh", timeout=0).expect(statement)
