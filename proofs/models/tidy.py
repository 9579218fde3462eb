"""Formulas as a reader wants them: short, and in named parts such as w = (M - mu)/sigma and the hazard h."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from proofs.kernel.terms import ONE, ZERO, Term, apply, substitute, variable
from proofs.models.algebra import Algebra
from proofs.models.intervals import Interval
from proofs.models.inversion import solutions
from proofs.models.observation import Observation, attempt
from proofs.models.shapes import shaped, shortest, size, under_one_root
from proofs.models.substitutions import Chart
from proofs.models.sums import Sums
from proofs.syntax.normal_functions import Phi, phi
from proofs.syntax.symbolic import from_sympy

# The standardised observation is one more name to keep in mind, so it has to save this much.
_WORTH_A_NAME = 0.75
_TOO_LONG_TO_READ = 6000


@dataclass(frozen=True)
class Written:
    """`short` uses the named parts and `full` stands alone. `flat` is `full` with a symbol for each sum."""

    short: Term
    full: Term
    flat: Term


@dataclass(frozen=True)
class Standardised:
    """`symbol` names the `definition`, and a known constant in that is `inverse` in terms of the symbol.

    As a threshold crosses the support, the symbol runs over `span`.
    """

    constant: sp.Symbol
    symbol: sp.Symbol
    definition: sp.Expr
    inverse: sp.Expr
    span: Interval | None = None


class Tidy:
    def __init__(self, observation: Observation, sums: Sums) -> None:
        self.observation, self.sums, self.algebra = observation, sums, observation.algebra
        self.names: dict[str, Term] = {}
        self.standardised: list[Standardised] = []
        self._hazards: dict[tuple[sp.Expr, sp.Expr], sp.Symbol] = {}
        self.meanings: dict[str, str] = {}
        self._layers: dict[sp.Symbol, sp.Expr] = {}
        self._z = observation.fresh("z", "v")
        self._done: dict[sp.Expr, Written] = {}
        self._standardise_thresholds()
        if not self.standardised:
            self._standardise_probit()

    def _standardise_thresholds(self) -> None:
        observation = self.observation
        ends = [end for end in observation.thresholds.values() if end.is_Symbol and not observation.density.has(end)]
        for place, end in enumerate(ends, 1):
            chart = attempt(observation.integrator.standardiser, (end, observation.support[1]))
            if chart and chart.forward.has(*observation.parameters):
                w = sp.Symbol(observation.fresh(f"w_{place}" if ends[1:] else "w"), **chart.t.assumptions0)
                definition, inverse = chart.forward.xreplace({chart.x: end}), chart.backward.xreplace({chart.t: w})
                span = chart.interval() if len(observation.thresholds) == 1 else None
                self.standardised.append(Standardised(end, self._name(w, definition), definition, inverse, span))

    def _standardise_probit(self) -> None:
        """w for the one argument of Phi in a density, where that holds a known constant and not x."""
        observation = self.observation
        arguments = {value.args[0] for value in observation.density.atoms(Phi)}
        for definition in arguments if len(arguments) == 1 and not any(a.has(observation.x) for a in arguments) else ():
            for name in reversed(observation.model.known):
                if definition.has(observation.symbols[name]) and solutions(name, from_sympy(definition), ONE):
                    w = self._name(sp.Symbol(observation.fresh("w"), real=True), definition)
                    inverse = observation.sympy(solutions(name, from_sympy(definition), variable(w.name))[0])
                    self.standardised.append(Standardised(observation.symbols[name], w, definition, inverse))
                    return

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

    def named(self, wanted: str, expression: sp.Expr, meaning: str | None = None) -> sp.Expr:
        """A new name for the expression. One that is shown elsewhere has a `meaning` in words, with # for the name."""
        written = self(expression)
        if written.short is ZERO:
            return sp.S.Zero
        symbol = sp.Symbol(self.observation.fresh(wanted), real=True)
        self.algebra.points = self.algebra.points.having(symbol.name, self.algebra.points(written.flat))
        self.names[symbol.name], self._layers[symbol] = written.short, expression
        if meaning:
            self.meanings[symbol.name] = meaning.replace("#", symbol.name)
        return symbol

    def plain(self, expression: sp.Expr) -> sp.Expr:
        """The expression in its shortest layout, without named parts."""
        return shortest(map(self._unabbreviated, self._layouts(expression)))

    def _unabbreviated(self, expression: sp.Expr) -> sp.Expr:
        expression = expression.xreplace(self._layers)
        expression = expression.xreplace({symbol: top / tail for (top, tail), symbol in self._hazards.items()})
        return expression.xreplace({entry.symbol: entry.definition for entry in self.standardised})

    def shortened(self, expression: sp.Expr) -> sp.Expr:
        """The shortest layout found, in the named parts."""
        return shortest(self._layouts(expression))

    def _layouts(self, expression: sp.Expr) -> list[sp.Expr]:
        observation, algebra = self.observation, self.algebra
        if expression.has(observation.x):
            algebra = Algebra(algebra.points.having("x", observation.rows.values(observation.x)))
        if size(expression) > _TOO_LONG_TO_READ:
            return [self._abbreviated(expression)]
        standard = self.in_standard_units(expression)
        forms = [standard, *self._in_hazards(standard), expression]
        layouts = [attempt(shaped, form, algebra) for form in dict.fromkeys(forms)]
        layouts.append(attempt(self._in_counts, expression, algebra))
        layouts.append(self._abbreviated(expression))
        return [self._with_hazards(layout) for layout in layouts if layout is not None]

    def _abbreviated(self, expression: sp.Expr) -> sp.Expr:
        return expression.xreplace(
            {sign * e.definition: sign * e.symbol for e in self.standardised for sign in (1, -1)}
        )

    def _in_counts(self, expression: sp.Expr, algebra: Algebra) -> sp.Expr | None:
        """A layout that keeps the number censored, n - n1, together."""
        n = self.sums.n
        if not (self.sums.censored and expression.has(n) and expression.has(self.sums.exact)):
            return None
        *_, count = self.sums.censored.values()
        return shaped(expression.xreplace({n: 2 * n - count}), algebra).xreplace({n: count})

    def in_standard_units(self, expression: sp.Expr) -> sp.Expr:
        """A part is not used if it would bring in a parameter, as it would into an estimator."""
        absent = set(self.observation.parameters) - expression.free_symbols
        usable = [entry for entry in self.standardised if not entry.definition.has(*absent)]
        return expression.xreplace({entry.constant: entry.inverse for entry in usable})

    def _in_hazards(self, standard: sp.Expr) -> Iterator[sp.Expr]:
        """The expression with phi(w) written as a hazard times its tail, which clears that tail from denominators."""
        if standard.has(phi):
            normal = self.algebra.normal(standard)
            for entry in self.standardised:
                for letter, tail in _tails(entry.symbol):
                    if tail in (factor for factor, _ in self.algebra.factors(standard)):
                        yield normal.xreplace({phi(entry.symbol): self._hazard(letter, entry.symbol, tail) * tail})

    def written(self, expression: sp.Expr) -> Written:
        """The expression as it is laid out, as terms."""
        zetas = {value: sp.Symbol(f"zeta_{value.args[0]}") for value in expression.atoms(sp.zeta)}
        term = from_sympy(
            under_one_root(expression).xreplace({value: _zeta_scale(value) * name for value, name in zetas.items()})
        )
        term = substitute(term, {name.name: apply("polygamma", int(z.args[0]) - 1, 1) for z, name in zetas.items()})
        held = {s.name: statistic for s, statistic in self.sums.statistics.items() if s.name in term.free}
        summed = {name: known for name, known in held.items() if known.full not in self.sums.tallies}
        short = substitute(term, {name: self.sums.written(known.short, self._z) for name, known in summed.items()})
        full = substitute(term, {name: self.sums.written(known.full) for name, known in held.items()})
        return Written(_sums_last(short), _sums_last(self.expanded(full)), self.expanded(term))

    def expanded(self, term: Term, keep: Sequence[str] = ()) -> Term:
        """The term with each named part written out, but for those to keep."""
        for name, definition in reversed(self.names.items()):
            term = term if name in keep else substitute(term, {name: definition})
        return term

    def summed(self, row: sp.Expr) -> sp.Expr:
        """The sum of a function of x over the exact observations, laid out to be read."""
        chart = self._chart
        parts = self._parts_in(chart, row) if chart else self._parts(row)
        return sp.Add(*[self.shortened(scale) * self._sum_of(part, chart) for part, scale in parts.items()])

    def _parts(self, row: sp.Expr) -> dict[sp.Expr, sp.Expr]:
        """The coefficient of each function of x, as differentiation left them or else multiplied out."""
        observation, parts = self.observation, self.sums.as_written(row)
        separated = attempt(observation.rows.separated, row, observation.x) or parts
        return min(parts, {part: self.algebra.normal(scale) for part, scale in separated.items()}, key=_length)

    def _parts_in(self, chart: Chart, row: sp.Expr) -> dict[sp.Expr, sp.Expr]:
        """The coefficient of each function of the standardised observation."""
        algebra = chart.inside
        groups: dict[sp.Expr, sp.Expr] = {}
        for part, scale in algebra.separated(row.xreplace({chart.x: chart.backward}), chart.t).items():
            number, scale = algebra.normal(scale).as_coeff_Mul() if part != 1 else (1, scale)
            groups[scale] = groups.get(scale, 0) + number * part
        parts: dict[sp.Expr, sp.Expr] = {}
        for scale, group in groups.items():
            number, part = shaped(group, algebra).as_coeff_Mul()
            parts[part] = parts.get(part, 0) + number * scale
        return parts

    @cached_property
    def _chart(self) -> Chart | None:
        """The standard form of an observation, if it makes the likelihood's derivatives much shorter."""
        observation = self.observation
        chart = attempt(observation.integrator.standardiser, observation.support)
        if not chart:
            return None
        rows = [*observation.row_score, *observation.row_hessian]
        standard = attempt(lambda: sum(_length(self._parts_in(chart, row)) for row in rows))
        plain = sum(_length(self._parts(row)) for row in rows)
        return chart if standard and standard + size(chart.forward) < _WORTH_A_NAME * plain else None

    def _sum_of(self, part: sp.Expr, chart: Chart | None) -> sp.Expr:
        term = from_sympy(part)
        if not chart or term is ONE:
            return self.sums.of(term)
        forward = from_sympy(chart.forward)
        self.names[f"{self._z}_{self.sums.index}"] = substitute(forward, {"x": variable(f"x_{self.sums.index}")})
        return self.sums.of(*(substitute(term, {chart.t.name: value}) for value in (variable(self._z), forward)))

    def _with_hazards(self, expression: sp.Expr) -> sp.Expr:
        """A hazard in place of phi(w) over a tail, in each product that holds one."""
        if not (
            self.standardised and any(power.exp.is_negative and power.has(Phi) for power in expression.atoms(sp.Pow))
        ):
            return expression
        expression = expression.func(*map(self._with_hazards, expression.args))
        for w in (entry.symbol for entry in self.standardised if expression.is_Mul):
            for letter, tail in _tails(w):
                powers = expression.as_powers_dict()
                if 0 < (count := -powers.get(tail, 0)) <= powers.get(phi(w), 0):
                    expression *= (self._hazard(letter, w, tail) * tail / phi(w)) ** count
        return expression

    def _hazard(self, letter: str, w: sp.Symbol, tail: sp.Expr) -> sp.Symbol:
        if (phi(w), tail) not in self._hazards:
            symbol = sp.Symbol(self.observation.fresh(letter + w.name[1:]), positive=True)
            self._hazards[phi(w), tail] = self._name(symbol, phi(w) / tail)
        return self._hazards[phi(w), tail]


def _tails(w: sp.Symbol) -> list[tuple[str, sp.Expr]]:
    """The letters of the hazard and the reversed hazard, with the tails that they divide by."""
    return [("h", 1 - Phi(w)), ("r", Phi(w))]


def _length(parts: dict[sp.Expr, sp.Expr]) -> int:
    """About how long the sums are to write: each sum sign counts too."""
    return sum(size(part) + size(scale) + 4 * (part != 1) for part, scale in parts.items())


def _sums_last(term: Term) -> Term:
    """The term with each sum after the other factors of its numerator, where it is clear how far it reaches."""
    if "sum" not in term.ops or term.op == "sum":
        return term
    args = list(map(_sums_last, term.args))
    if term.op == "mul":
        args.sort(key=lambda arg: (arg.op == "inv", arg.op == "sum"))
    return Term(term.op, tuple(args))


def _zeta_scale(value: sp.Expr) -> sp.Expr:
    """The claim language has no zeta; zeta(k) is this multiple of polygamma(k - 1, 1)."""
    return (-1) ** value.args[0] / sp.factorial(value.args[0] - 1)
