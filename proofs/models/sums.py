"""Sums over the data. While a formula is worked on, a symbol stands for each one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import sympy as sp

from proofs.kernel.terms import ONE, Term, apply, substitute, variable
from proofs.models.algebra import derivative
from proofs.models.observation import Observation
from proofs.syntax.symbolic import from_sympy, to_sympy


@dataclass(frozen=True)
class Statistic:
    """A function of one observation. `short` may use the standardised observation, and `full` uses x alone."""

    short: Term
    full: Term


class Sums:
    """`n` observations are recorded; `exact` of them are uncensored, and `censored` counts the rest by side."""

    def __init__(self, observation: Observation) -> None:
        self.observation, self.algebra = observation, observation.algebra
        self.statistics: dict[sp.Symbol, Statistic] = {}
        self.tallies: dict[Term, int] = {}
        self.index = observation.fresh("i", "j")
        self.n = self._count(20, "n", "N")
        sides = list(observation.censored)
        self.exact = self._count(12, f"{self.n}_1") if sides else self.n
        self.censored = {side: self._count(3, f"{self.n}_0") for side in sides[:-1]}
        if sides:
            self.censored[sides[-1]] = self.n - self.exact - sum(self.censored.values())
        lower, upper = map(from_sympy, observation.exact_span)
        self._data = [observation.with_data(self.algebra.points, (lower, upper), seed) for seed in range(3)]

    @property
    def counts(self) -> list[sp.Symbol]:
        """The symbols for the numbers of exact and of left-censored observations, where these are needed."""
        return [count for count in (self.exact, *self.censored.values()) if count.is_Symbol and count != self.n]

    def _count(self, typical: int, *names: str) -> sp.Symbol:
        name = self.observation.fresh(*names)
        self.algebra.points = self.algebra.points.having(name, float(typical))
        self.observation.symbols[name] = sp.Symbol(name, positive=True, integer=True)
        return self.observation.symbols[name]

    def of(self, short: Term, full: Term | None = None) -> sp.Expr:
        """The symbol for a statistic's sum over the exact observations."""
        if short is ONE:
            return self.exact
        statistic = Statistic(short, full or short)
        for symbol, known in self.statistics.items():
            if known == statistic:
                return symbol
        wanted = f"c_{self.tallies[short]}" if short in self.tallies else "A"
        symbol = sp.Symbol(self.observation.fresh(wanted), real=True)
        typical = np.mean([data(statistic.full) for data in self._data], axis=0) * self.algebra.values(self.exact)
        typical = 2.0 if short in self.tallies else typical
        self.algebra.points = self.algebra.points.having(symbol.name, typical)
        self.statistics[symbol], self.observation.symbols[symbol.name] = statistic, symbol
        return symbol

    def as_written(self, row: sp.Expr) -> dict[sp.Expr, sp.Expr]:
        """The coefficient of each function of x, as differentiation left them. x - mu is preferred to mu - x."""
        x = self.observation.x
        parts: dict[sp.Expr, sp.Expr] = {}
        for term in sp.Add.make_args(row):
            scale, part = sp.factor_terms(term).as_independent(x, as_Add=False)
            if part.is_Add and not part.args[0].is_number and self.observation.rows.sign(derivative(part, x)) < 0:
                scale, part = -scale, -part
            parts[part] = parts.get(part, sp.S.Zero) + scale
        return parts

    def by_value(self, row: sp.Expr) -> dict[sp.Expr, sp.Expr] | None:
        """For a few possible values, the coefficient of the polynomial that marks each one but the last."""
        x, values = self.observation.x, self.observation.few_values
        if len(values) < 3 or values[0] < 0:
            return None
        parts = {sp.S.One: row.xreplace({x: values[-1]})}
        for value in values[:-1]:
            marker = sp.Mul(*[x - other for other in values if other != value]) / sp.prod(
                value - v for v in values if v != value
            )
            parts[marker] = row.xreplace({x: value}) - parts[sp.S.One]
            self.tallies[from_sympy(marker)] = int(value)
        return parts

    def total(self, parts: dict[sp.Expr, sp.Expr]) -> sp.Expr:
        """The sum of a combination of statistics."""
        return sp.Add(*[scale * self.of(from_sympy(part)) for part, scale in parts.items()])

    def depends_on(self, expression: sp.Expr) -> frozenset[str]:
        """The names inside the sums that the expression holds."""
        held = expression.free_symbols & self.statistics.keys()
        return frozenset[str]().union(*[self.statistics[symbol].full.free for symbol in held])

    def written(self, body: Term, *data: str) -> Term:
        """sum(body, i, 1, n), with x and the other data names subscripted."""
        indexed = substitute(body, {name: variable(f"{name}_{self.index}") for name in ("x", *data)})
        return apply("sum", indexed, variable(self.index), 1, variable(self.exact.name))

    def _as_sympy(self) -> dict[sp.Symbol, sp.Expr]:
        symbols = self.observation.symbols
        return {symbol: to_sympy(self.written(known.full), symbols) for symbol, known in self.statistics.items()}

    def shown(self, expression: sp.Expr) -> sp.Expr:
        """The expression with SymPy's sums in place of the symbols."""
        return expression.xreplace(self._as_sympy())

    def hidden(self, expression: sp.Expr) -> sp.Expr:
        if not expression.has(sp.Sum):
            return expression
        return expression.xreplace({total: symbol for symbol, total in self._as_sympy().items()})
