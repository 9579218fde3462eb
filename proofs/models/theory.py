"""From a model to its checked likelihood theory."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from proofs.kernel.errors import InputError
from proofs.kernel.terms import Term, variable
from proofs.models.derivation import Derivation
from proofs.models.formulas import Formula, Prover
from proofs.models.model import Model, as_formula, key
from proofs.models.outline import outline
from proofs.models.pages import as_latex, as_text
from proofs.models.published import Comparison, compare, read_statement
from proofs.models.refused import what_remains
from proofs.models.regularity import Refusal, refusal, singular
from proofs.models.sections import Section, Sections
from proofs.models.theorems import Answer, Theorems
from proofs.models.transformed import Delta, Multipliers

DEFAULT_TIMEOUT = 2.0


def derive(
    model: Model | Mapping[str, Any] | str | os.PathLike[str],
    at: Mapping[str, Any] | None = None,
    delta: Sequence[Any] | str = (),
    timeout: float = DEFAULT_TIMEOUT,
) -> Theory:
    """The likelihood theory of a model, a built-in family or a model file. Each part is derived when it is first used.

    `at` gives values at which to evaluate it, and `delta` functions of the parameters to estimate too. The prover has
    `timeout` seconds for each claim; with 0, formulas are confirmed by quadrature and none is proved.

    >>> derive("rayleigh").bias
    Matrix([[-sigma/8]])
    """
    model = Model.load(model)
    if not (isinstance(timeout, int | float) and 0 <= timeout < np.inf):
        raise InputError(f"the timeout is a number of seconds, 0 or more, not {timeout}")
    if not isinstance(at, Mapping | None):
        raise InputError('at takes names with their values, as in {"sigma": 40}')
    with key("delta"):
        functions = [as_formula(function) for function in (delta if isinstance(delta, list | tuple) else [delta])]
    return Theory(model.replace(at=model.at | dict(at)) if at else model, functions, timeout)


class Theory:
    """SymPy attributes are None where there is no closed form that quadrature confirms, or the model is refused.

    `information` is that of one observation, and `covariance` and `bias` are n times the MLE's.
    """

    def __init__(self, model: Model, functions: Sequence[Term], timeout: float) -> None:
        self.model, self.derivation = model, Derivation(model)
        self.parameters = list(self.derivation.model.params)
        self._parts = Sections(self.derivation, Prover(timeout))
        estimated = [name for name, term in self.derivation.eliminated.items() if term.free & set(self.parameters)]
        self._deltas = [Delta(self._parts, term) for term in (*map(variable, estimated), *functions)]
        self.refusal = refusal(self.derivation) or self._singular_at_point()

    def _singular_at_point(self) -> Refusal | None:
        """Rounding can make a matrix look singular, so a closed form has the last word."""
        point = self.derivation.at_by_quadrature
        found = singular(self.derivation, point) if point else None
        return found if found and any(formula.value is None for formula in self._parts.bound.formulas) else None

    @cached_property
    def sections(self) -> list[Section]:
        return list(what_remains(self._parts, self.refusal) if self.refusal else self._regular_sections())

    def _regular_sections(self) -> Iterator[Section]:
        parts, derivation = self._parts, self.derivation
        if self.model.constraints:
            yield Multipliers(parts).section()
        yield from (parts.likelihood, parts.estimates, parts.information, parts.bound, parts.bias)
        yield from (delta.section() for delta in self._deltas)
        if derivation.thresholds:
            yield parts.em
        if derivation.censored and len(self.parameters) == 1:
            yield parts.counting

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        """Every quantity by its name, such as `bias[sigma]`, with its `basis` and its `value`."""
        return {formula.name: formula for section in self.sections for formula in section.formulas}

    @cached_property
    def theorems(self) -> list[Answer]:
        """Is the log-likelihood concave, the MLE unique, EM monotone and a contraction, the variance ratio monotone?"""
        return [] if self.refusal or not self._parts.checker.prover.timeout else list(Theorems(self._parts).answers())

    def expect(self, statement: str) -> Comparison:
        """Check a published formula, as in `expect("bias[sigma] = -sigma/n")`."""
        read, formulas = read_statement(statement, self.parameters), self.formulas
        if self.refusal and read.name not in formulas:
            return Comparison(read.name, read.formula, "undecided", "The model is refused, so it has no such quantity.")
        if read.name not in formulas and read.name.startswith(("bias[", "variance[", "mle[")) and len(read.about) == 1:
            formulas = formulas | {
                formula.name: formula for formula in Delta(self._parts, *read.about).section().formulas
            }
        return compare(read, formulas, self._parts)

    @property
    def symbols(self) -> dict[str, sp.Symbol]:
        """The SymPy symbol for each name, with the sign that its range gives it."""
        return self.derivation.symbols

    def term(self, formula: Formula) -> Term | None:
        """The formula in the model's own names, with no named part."""
        return self.derivation.unnamed(formula.written.full) if formula.written else None

    def sympy(self, name: str) -> sp.Expr | None:
        """One of the `formulas` as a SymPy expression."""
        return self._sympy(self.formulas.get(name))

    def _sympy(self, formula: Formula | None) -> sp.Expr | None:
        term = formula and self.term(formula)
        return self.derivation.sympy(term) if term else None

    def _arranged(self, kind: str) -> list[list[Formula]] | None:
        """A symmetric matrix's formulas by rows, or a vector's in one row."""
        if self.refusal and not (kind == "information" and self.refusal.kind == "singular"):
            return None
        if kind == "bias":
            return [self._parts.bias.formulas[: len(self.parameters)]]
        formulas = self._parts.information.formulas if kind == "information" else self._parts.bound.formulas
        entries, places = dict(zip(self._parts.pairs, formulas, strict=True)), range(len(self.parameters))
        return [[entries[min(i, j), max(i, j)] for j in places] for i in places]

    def _matrix(self, rows: Sequence[Sequence[Formula | None]] | None) -> sp.Matrix | None:
        entries = [[self._sympy(formula) for formula in row] for row in rows or [[None]]]
        return None if any(entry is None for row in entries for entry in row) else sp.Matrix(entries)

    def _named(self, kind: str) -> dict[sp.Symbol, sp.Expr] | None:
        found = {self.symbols[name]: self.sympy(f"{kind}[{name}]") for name in self.parameters}
        return None if any(value is None for value in found.values()) else found

    @property
    def loglikelihood(self) -> sp.Expr | None:
        return self.sympy("loglikelihood")

    @property
    def score(self) -> sp.Matrix | None:
        return self._matrix([[self.formulas.get(f"score[{name}]")] for name in self.parameters])

    @property
    def hessian(self) -> sp.Matrix | None:
        def entry(*pair: str) -> Formula | None:
            return self.formulas.get(f"hessian[{', '.join(sorted(pair, key=self.parameters.index))}]")

        return self._matrix([[entry(first, second) for second in self.parameters] for first in self.parameters])

    @property
    def information(self) -> sp.Matrix | None:
        return self._matrix(self._arranged("information"))

    @property
    def covariance(self) -> sp.Matrix | None:
        return self._matrix(self._arranged("covariance"))

    @property
    def bias(self) -> sp.Matrix | None:
        row = self._matrix(self._arranged("bias"))
        return None if row is None else row.T

    @property
    def mle(self) -> dict[sp.Symbol, sp.Expr] | None:
        return self._named("mle")

    @property
    def em_map(self) -> dict[sp.Symbol, sp.Expr] | None:
        return self._named("em_map")

    def numbers(self, kind: str) -> np.ndarray | None:
        """The `information`, `covariance` or `bias` at the values given by `at`."""
        values = self._table(kind, lambda formula: formula.value)
        return None if values is None else np.array(values)

    def _table(self, kind: str, entry: Any) -> Any:
        if kind not in ("information", "covariance", "bias"):
            raise InputError(f"expected information, covariance or bias, not {kind!r}")
        rows = [[entry(formula) for formula in row] for row in self._arranged(kind) or ()]
        return None if not rows or any(None in row for row in rows) else rows[0] if kind == "bias" else rows

    def to_json(self) -> dict[str, Any]:
        def text(formula: Formula) -> str | None:
            return str(self.term(formula)) if formula.written else None

        answer: dict[str, Any] = {"model": self.model.as_dict(), "parameters": self.parameters}
        if self.refusal:
            answer |= {"refuse_kind": self.refusal.kind, "refuse": self.refusal.reason}
        for kind in ("information", "covariance", "bias"):
            answer |= {
                kind: self._table(kind, lambda formula: formula.value),
                f"{kind}_formula": self._table(kind, text),
            }
        answer["formulas"] = {
            name: {
                "formula": text(formula),
                "value": formula.value,
                "per_n": formula.per_n,
                "basis": formula.basis,
                "conditions": list(map(str, formula.conditions)),
            }
            for name, formula in self.formulas.items()
        }
        answer["theorems"] = {
            theorem.key: {
                "question": theorem.question,
                "holds": theorem.holds,
                "verdict": theorem.verdict,
                "note": f"{theorem.note} {theorem.legend}".replace("`", "").strip(),
                "claims": [
                    {"claim": result.claim, "verdict": result.verdict, "counterexample": result.counterexample}
                    for result in theorem.results
                ],
            }
            for theorem in self.theorems
        }
        return answer

    def text(self, comparisons: Sequence[Comparison] = ()) -> str:
        return as_text(outline(self, comparisons), variable(self.derivation.n.name), bool(self.derivation.at))

    def latex(self, comparisons: Sequence[Comparison] = (), standalone: bool = True) -> str:
        r"""A whole document, or without `standalone` a fragment for `\input` that needs only amsmath."""
        n = variable(self.derivation.n.name)
        return as_latex(outline(self, comparisons), n, bool(self.derivation.at), standalone)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Theory of {self.model.name} in {', '.join(self.parameters)}>"
