import mpmath as mp
import numpy as np
import pytest

from numerics.algebra import stabilise
from numerics.compiler import Program, compile_trees
from numerics.derivatives import derivative
from proofs.kernel.parser import UNARY, parse_term
from proofs.syntax.trees import to_tree

TAILS = [-1e6, -500.0, -40.0, -9.0, -1.0, 0.25, 3.4, 3.6, 9.0, 19.0, 21.0, 40.0, 500.0, 1e6]


def tree(text):
    return to_tree(parse_term(text))


def log_tail(w):
    return mp.log(mp.ncdf(-w)) if w > 0 else mp.log1p(-mp.ncdf(w))


def log_weibull_cdf(w):
    return mp.log(-mp.expm1(-mp.exp(w))) if w < 10 else mp.mpf(0)


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("phi(w)/(1 - Phi(w))", lambda w: mp.npdf(w) / mp.ncdf(-w)),
        ("log(1 - Phi(w))", log_tail),
        ("log(erfc(w/sqrt(2))/2)", log_tail),
        ("log((1 - erf(w/sqrt(2)))/2)", log_tail),
        ("log(phi(w)/3)", lambda w: mp.log(mp.npdf(w) / 3)),
        ("log(1 - 1/(1 + exp(-w)))", lambda w: -mp.log1p(mp.exp(w))),
        ("log(1 - exp(-exp(w)))", log_weibull_cdf),
        ("log(1/cosh(w))", lambda w: -mp.log(mp.cosh(w))),
    ],
)
def test_values_and_two_derivatives_hold_in_both_tails(text, exact):
    trees = [stabilise(tree(text))]
    for _ in range(2 if text.startswith("log") else 1):
        trees.append(derivative(trees[-1], "w"))
    with np.errstate(all="ignore"), mp.workdps(80):
        for order, values in enumerate(Program(trees, ["w"])(np.array(TAILS))):
            expected = [float(mp.diff(exact, mp.mpf(w), order)) for w in TAILS]
            assert values + np.zeros(len(TAILS)) == pytest.approx(expected, rel=1e-11, abs=1e-15)


@pytest.mark.parametrize("name", sorted(UNARY))
def test_each_function_of_the_language_and_its_derivative(name):
    own = {"phi": mp.npdf, "Phi": mp.ncdf, "Phiinv": lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1), "abs": abs}
    exact = own.get(name) or getattr(mp, name)
    function = stabilise(tree(f"{name}(w)"))
    values = Program([function, derivative(function, "w")], ["w"])(np.float64(0.3))
    assert values == pytest.approx([float(exact(0.3)), float(mp.diff(exact, 0.3))], rel=1e-12)


def random_expression(rng, depth):
    if not depth:
        return str(rng.choice(["a", "b", "1", "2", "(a - b)", "(b - a)"]))
    forms = "({}+{}) ({}-{}) ({}*{}) ({}/{}) (-{}) (1-{}) (1+{}) ({})^2 ({})^(-3) ({})^({}) sqrt({}) abs({})"
    forms += " log({}) exp({}) phi({}) Phi({}) tanh({})"
    return str(rng.choice(forms.split())).format(random_expression(rng, depth - 1), random_expression(rng, depth - 1))


def as_written(node, point):
    if node[0] in ("num", "var"):
        return mp.mpf(node[1]) / node[2] if node[0] == "num" else mp.mpf(point[node[1]])
    own = {"add": lambda *v: sum(v), "mul": lambda *v: mp.fprod(v), "neg": lambda v: -v, "inv": lambda v: 1 / v}
    own |= {"pow": mp.power, "phi": mp.npdf, "Phi": mp.ncdf, "abs": abs}
    args = [as_written(arg, point) for arg in node[1:]]
    value = (own.get(node[0]) or getattr(mp, node[0]))(*args)
    by_convention = node[0] == "pow" and args[0] <= 0 and node[2] not in (tree("2"), tree("-3"))
    if by_convention or not isinstance(value, mp.mpf) or not 1e-6 < abs(value) < 1e6:
        raise ArithmeticError
    return value


def test_rewriting_keeps_the_value_wherever_there_is_one():
    rng, compared = np.random.default_rng(0), 0
    for _ in range(1200):
        text, (a, b) = random_expression(rng, 4), rng.normal(size=2)
        try:
            expected = float(as_written(tree(text), {"a": a, "b": b}))
        except ArithmeticError:
            continue
        compared += 1
        assert compile_trees([tree(text)], ["a", "b"])(a, b)[0] == pytest.approx(expected, rel=1e-7), text
    assert compared > 400


def test_unknown_names_and_operations_are_refused():
    with pytest.raises(ValueError, match="uses y"):
        compile_trees([tree("x + y")], ["x"])
    with pytest.raises(ValueError, match="integral"):
        compile_trees([tree("integral(t, t, 0, x)")], ["x"])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(sqrt(5)*w/5)^2", 0.8),
        ("sqrt(2)*sqrt(2)*w/3", 4 / 3),
        ("w*sqrt(w^2)^2", 8),
        ("sqrt(3*w)^2/(7*w)", 3 / 7),
        ("3/sqrt(5)^4*w", 0.24),
    ],
)
def test_whole_powers_of_roots_join_the_other_factors(text, value):
    assert compile_trees([tree(text)], ["w"])(2) == [pytest.approx(value, rel=1e-14)]
