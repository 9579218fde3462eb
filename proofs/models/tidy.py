"""Formulas as a reader wants them: short, and in named parts such as w = (M - mu)/sigma and the hazard h."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from proofs.kernel.terms import ONE, Term, apply, substitute, variable
from proofs.models.algebra import Algebra
from proofs.models.observation import Observation, attempt
from proofs.models.ratios import NoClosedForm
from proofs.models.shapes import shaped, shortest, size
from proofs.models.substitutions import Chart
from proofs.models.sums import Sums
from proofs.syntax.normal_functions import Phi, phi
from proofs.syntax.symbolic import from_sympy

# The standardised observation is one more name to keep in mind, so it has to save this much.
_WORTH_A_NAME = 0.6


@dataclass(frozen=True)
class Written:
    """One formula twice: `short` uses the named parts, and `full` stands alone."""

    short: Term
    full: Term


@dataclass(frozen=True)
class Standardised:
    """A threshold in the units of the standard variable."""

    threshold: sp.Symbol
    symbol: sp.Symbol
    chart: Chart

    @property
    def definition(self) -> sp.Expr:
        return self.chart.forward.xreplace({self.chart.x: self.threshold})

    @property
    def inverse(self) -> sp.Expr:
        return self.chart.backward.xreplace({self.chart.t: self.symbol})


class Tidy:
    def __init__(self, observation: Observation, sums: Sums) -> None:
        self.observation, self.sums, self.algebra = observation, sums, observation.algebra
        self.names: dict[str, Term] = {}
        self.standardised: list[Standardised] = []
        self._hazards: dict[tuple[sp.Expr, sp.Expr], sp.Symbol] = {}
        self._z = observation.fresh("z", "v")
        self._done: dict[sp.Expr, Written] = {}
        thresholds = [
            end for end in observation.thresholds.values() if end.is_Symbol and not observation.density.has(end)
        ]
        for place, threshold in enumerate(thresholds, 1):
            if chart := attempt(observation.integrator.standardiser, (threshold, observation.support[1])):
                name = observation.fresh(f"w{place}" if thresholds[1:] else "w")
                standard = Standardised(threshold, sp.Symbol(name, **chart.t.assumptions0), chart)
                self.standardised.append(standard)
                self._name(standard.symbol, standard.definition)

    def _name(self, symbol: sp.Symbol, definition: sp.Expr) -> sp.Symbol:
        self.algebra.points = self.algebra.points.having(symbol.name, self.algebra.values(definition))
        self.names[symbol.name], self.observation.symbols[symbol.name] = from_sympy(definition), symbol
        return symbol

    def __call__(self, expression: sp.Expr) -> Written:
        expression = self.sums.hidden(sp.S(expression))
        if expression not in self._done:
            self._done[expression] = self.written(self.shortened(expression))
        return self._done[expression]

    def keep(self, laid_out: sp.Expr) -> sp.Expr:
        """Remember a layout, and give it back without its named parts."""
        plain = self._unabbreviated(laid_out)
        self._done[plain] = self.written(laid_out)
        return plain

    def plain(self, expression: sp.Expr) -> sp.Expr:
        """The expression in its shortest layout, without named parts."""
        return self._unabbreviated(self.shortened(expression))

    def _unabbreviated(self, expression: sp.Expr) -> sp.Expr:
        expression = expression.xreplace({symbol: top / tail for (top, tail), symbol in self._hazards.items()})
        return expression.xreplace({entry.symbol: entry.definition for entry in self.standardised})

    def shortened(self, expression: sp.Expr) -> sp.Expr:
        algebra = Algebra(self.algebra.points.having("x", self.observation.rows.values(self.observation.x)))
        algebra = algebra if self.observation.x in expression.free_symbols else self.algebra
        standard = self.in_standard_units(expression)
        layouts = [attempt(shaped, form, algebra) for form in dict.fromkeys([standard, expression])]
        as_given = expression.xreplace({entry.definition: entry.symbol for entry in self.standardised})
        return shortest(self._with_hazards(layout) for layout in [*layouts, as_given] if layout is not None)

    def in_standard_units(self, expression: sp.Expr) -> sp.Expr:
        return expression.xreplace({entry.threshold: entry.inverse for entry in self.standardised})

    def written(self, expression: sp.Expr) -> Written:
        """The expression as it is laid out, as terms."""
        zetas = {value: sp.Symbol(f"zeta_{value.args[0]}") for value in expression.atoms(sp.zeta)}
        term = from_sympy(expression.xreplace({value: _zeta_scale(value) * name for value, name in zetas.items()}))
        term = substitute(term, {name.name: apply("polygamma", int(z.args[0]) - 1, 1) for z, name in zetas.items()})
        held = {s.name: statistic for s, statistic in self.sums.statistics.items() if s.name in term.free}
        short = substitute(term, {name: self.sums.written(known.short, self._z) for name, known in held.items()})
        full = substitute(term, {name: self.sums.written(known.full) for name, known in held.items()})
        return Written(short, self.expanded(full))

    def expanded(self, term: Term) -> Term:
        """The term with each named part written out."""
        for name, definition in reversed(self.names.items()):
            term = substitute(term, {name: definition})
        return term

    def summed(self, row: sp.Expr) -> sp.Expr:
        """The sum of a function of x over the exact observations, laid out to be read."""
        x, layouts = self.observation.x, []
        parts: dict[sp.Expr, sp.Expr] = {}
        for term in sp.Add.make_args(row):
            scale, part = sp.factor_terms(term).as_independent(x, as_Add=False)
            parts[part] = parts.get(part, 0) + scale
        layouts.append((sum(size(part) + size(scale) for part, scale in parts.items()), parts, None))
        with suppress(NoClosedForm):
            if chart := self._chart:
                parts = chart.inside.separated(row.xreplace({x: chart.backward}), chart.t)
                parts = {part: chart.inside.normal(scale) for part, scale in parts.items()}
                length = sum(size(part) + size(scale) for part, scale in parts.items())
                layouts.append((length / _WORTH_A_NAME, parts, chart))
        _, parts, chart = min(layouts, key=lambda layout: layout[0])
        return sp.Add(*[self.shortened(scale) * self._sum_of(part, chart) for part, scale in parts.items()])

    @cached_property
    def _chart(self) -> Chart | None:
        return attempt(self.observation.integrator.standardiser, self.observation.support)

    def _sum_of(self, part: sp.Expr, chart: Chart | None) -> sp.Expr:
        if not chart or part == 1:
            return self.sums.of(ONE if part == 1 else from_sympy(part))
        term, forward = from_sympy(part), from_sympy(chart.forward)
        subscript = {"x": variable(f"x_{self.sums.index}")}
        self.names[f"{self._z}_{self.sums.index}"] = substitute(forward, subscript)
        return self.sums.of(*(substitute(term, {chart.t.name: value}) for value in (variable(self._z), forward)))

    def _with_hazards(self, expression: sp.Expr) -> sp.Expr:
        """h for phi(w)/(1 - Phi(w)), and r for phi(w)/Phi(w), in each product that holds one."""
        if not expression.has(Phi) or not self.standardised:
            return expression
        expression = expression.func(*map(self._with_hazards, expression.args))
        for place, entry in enumerate(self.standardised if expression.is_Mul else (), 1):
            w = entry.symbol
            for letter, tail in (("h", 1 - Phi(w)), ("r", Phi(w))):
                powers = expression.as_powers_dict()
                count = -powers.get(tail, 0)
                if 0 < count <= powers.get(phi(w), 0):
                    name = f"{letter}{place}" if self.standardised[1:] else letter
                    expression *= (self._hazard(name, phi(w), tail) * tail / phi(w)) ** count
        return expression

    def _hazard(self, name: str, density: sp.Expr, tail: sp.Expr) -> sp.Symbol:
        if (density, tail) not in self._hazards:
            symbol = sp.Symbol(self.observation.fresh(name), positive=True)
            self._hazards[density, tail] = self._name(symbol, density / tail)
        return self._hazards[density, tail]


def _zeta_scale(value: sp.Expr) -> sp.Expr:
    """The claim language has no zeta; zeta(k) is this multiple of polygamma(k - 1, 1)."""
    return (-1) ** value.args[0] / sp.factorial(value.args[0] - 1)
