"""The distributions that a `sample` directive can name, each with its raw moments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from math import comb, factorial, prod

from proofs.kernel.claims import Relation
from proofs.kernel.parser import parse_conditions, parse_end, parse_term
from proofs.kernel.terms import ONE, ZERO, Term, fresh_name, product, reindex, substitute, variable
from proofs.syntax.definitions import Unreadable


@cache
def _stirling(k: int, j: int) -> int:
    """The number of ways to part k things into j groups."""
    return int(k == j) if not (k and j) else j * _stirling(k - 1, j) + _stirling(k - 1, j - 1)


def _steps(start: str, count: int, step: int = 1) -> str:
    return "*".join(f"({start} + {j * step})" if j else f"({start})" for j in range(count))


def _normal(k: int) -> str:
    terms = (f"{comb(k, j) * prod(range(1, j, 2))}*mean^{k - j}*sd^{j}" for j in range(0, k + 1, 2))
    return " + ".join(terms)


def _first_two(k: int) -> str:
    if k > 2:
        raise Unreadable("a moment above the second needs a named distribution in `sample`")
    return _normal(k)


@dataclass(frozen=True)
class Family:
    """Formulas in the claim language, in the names of `parameters` and in x."""

    parameters: str
    conditions: str
    moment: Callable[[int], str]
    density: str = ""
    support: tuple[str, str] = ("0", "oo")
    # What is true of every value x that a count can take.
    counts: str = ""


FAMILIES = {
    "any": Family("mean, sd", "sd > 0", _first_two, support=("-oo", "oo")),
    "normal": Family("mean, sd", "sd > 0", _normal, "phi((x - mean)/sd)/sd", ("-oo", "oo")),
    "lognormal": Family("mu, sd", "sd > 0", lambda k: f"exp({k}*mu + {k * k}*sd^2/2)", "phi((log(x) - mu)/sd)/(x*sd)"),
    "exponential": Family("rate", "rate > 0", lambda k: f"{factorial(k)}/rate^{k}", "rate*exp(-rate*x)"),
    "gamma": Family(
        "shape, rate",
        "shape > 0, rate > 0",
        lambda k: f"{_steps('shape', k)}/rate^{k}",
        "rate^shape*x^(shape - 1)*exp(-rate*x)/gamma(shape)",
    ),
    "chisquare": Family("df", "df > 0", lambda k: _steps("df", k, 2), "x^(df/2 - 1)*exp(-x/2)/(2^(df/2)*gamma(df/2))"),
    "uniform": Family(
        "a, b",
        "a < b",
        lambda k: f"({' + '.join(f'a^{j}*b^{k - j}' for j in range(k + 1))})/{k + 1}",
        "1/(b - a)",
        ("a", "b"),
    ),
    "beta": Family(
        "a, b",
        "a > 0, b > 0",
        lambda k: f"{_steps('a', k)}/({_steps('a + b', k)})",
        "x^(a - 1)*(1 - x)^(b - 1)*gamma(a + b)/(gamma(a)*gamma(b))",
        ("0", "1"),
    ),
    "bernoulli": Family("p", "0 < p < 1", lambda k: "p", counts="0 <= x <= 1, x^2 = x"),
    "binomial": Family(
        "size, p",
        "size >= 1, 0 < p < 1",
        lambda k: " + ".join(f"{_stirling(k, j)}*{_steps('size', j, -1)}*p^{j}" for j in range(1, k + 1)),
        counts="0 <= x <= size",
    ),
    "poisson": Family(
        "mean",
        "mean > 0",
        lambda k: " + ".join(f"{_stirling(k, j)}*mean^{j}" for j in range(1, k + 1)),
        counts="x >= 0",
    ),
}
# E[exp(t*X)], for the laws that have no density to integrate.
_GENERATING = {"binomial": "(1 - p + p*exp(x))^size", "poisson": "exp(mean*(exp(x) - 1))"}


@dataclass(frozen=True)
class Law:
    name: str
    values: Sequence[Term]

    @property
    def family(self) -> Family:
        return FAMILIES[self.name]

    def filled(self, term: Term, x: Term = ZERO) -> Term:
        return substitute(term, {"x": x, **dict(zip(self.family.parameters.split(", "), self.values, strict=True))})

    @property
    def conditions(self) -> list[Relation]:
        return [chain.map(self.filled) for chain in parse_conditions(self.family.conditions)]

    def map(self, change: Callable[[Term], Term]) -> Law:
        return Law(self.name, list(map(change, self.values)))

    def at(self, index: str) -> Law:
        """The law of one observation, where the parameters vary with i."""
        return self.map(lambda value: reindex(value, "i", index))

    def range_of(self, name: str) -> list[Relation]:
        """What is true of every value that the variable called `name` can take."""
        lower, upper = self.family.support
        between = f"{lower} < " * (lower != "-oo") + "x" + f" < {upper}" * (upper != "oo")
        text = self.family.counts or between
        chains = parse_conditions(text) if text != "x" else ()
        return [chain.map(partial(self.filled, x=variable(name))) for chain in chains]

    def moment(self, k: int) -> Term:
        return self.filled(_tidied(parse_term(self.family.moment(k))))

    def mean_of(self, function: Term, name: str) -> Term:
        """The expectation of any function of the variable called `name`."""
        if self.name == "bernoulli":
            at_zero, at_one = (substitute(function, {name: value}) for value in (ZERO, ONE))
            return (ONE - self.values[0]) * at_zero + self.values[0] * at_one
        if self.name in _GENERATING and function.op == "exp" and variable(name) in _factors(function.args[0]):
            slope = substitute(function.args[0], {name: ONE})
            if sum(name in factor.free for factor in _factors(function.args[0])) == 1:
                return self.filled(parse_term(_GENERATING[self.name]), slope)
        if not self.family.density:
            raise Unreadable(
                f"under {self.name}(...) only the expectations of polynomials are known, not of {function}"
            )
        x = variable(fresh_name("x", function.free.union(*(value.free for value in self.values))))
        body = substitute(function, {name: x}) * self.filled(parse_term(self.family.density), x)
        return Term("integral", (body, x, *(self.filled(parse_end(end)) for end in self.family.support)))


def _factors(term: Term) -> tuple[Term, ...]:
    return _factors(term.args[0]) if term.op == "neg" else term.args if term.op == "mul" else (term,)


def _tidied(term: Term) -> Term:
    """Without the factors 1 and the exponents 0 and 1 that a general formula leaves."""
    args = tuple(map(_tidied, term.args))
    if term.op == "pow" and args[1] in (ZERO, ONE):
        return args[0] if args[1] is ONE else ONE
    return product(args) if term.op == "mul" else Term(term.op, args, term.value)
