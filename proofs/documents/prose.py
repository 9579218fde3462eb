"""What a document's prose and unmarked definitions seem to say. This suggests a directive, and never proves a step."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from proofs.derivation.notation import Notation
from proofs.documents.steps import Advice, Repair
from proofs.kernel.claims import Claim, Relation
from proofs.kernel.errors import InputError
from proofs.kernel.terms import ONE, Term, apply, subterms, variable
from proofs.syntax.definitions import Definiendum, Definition, Expansion, define, variables
from proofs.syntax.latex.tokens import Place


class Hints:
    def __init__(self, has_directives: bool) -> None:
        self.has_directives = has_directives
        self.in_use: set[str] = set()
        self.definitions: dict[str, Definition] = {}
        # For each name, the `define` that is missing before a display, or else the text of a `let`.
        self.lines: dict[str, Advice | str] = {}
        self.conditions: dict[str, Relation] = {}

    def note_definition(self, left: Definiendum, body: Term | None, display: Place | None = None) -> None:
        """`display` is where the definition stands, if `define` could mark it."""
        # Where false steps are refuted, `mu = x_bar` in passing must not excuse one, so only new names are hinted at.
        if self.has_directives and left.name in self.in_use:
            return
        is_value = body is None or not (variables([body]) or left.parameters)
        if (is_value and not display) or (body and left.name in body.free and not left.parameters):
            return
        if display:
            self.lines[left.name] = Advice(display, "define")
        elif left.through != "log" and not left.squares:
            head = left.name + "^2" * bool(left.through) + f"({', '.join(left.parameters)})" * bool(left.parameters)
            self.lines[left.name] = f"let {head} = {body}"
        if body and not left.parameters and left.name in self.lines:
            for name in body.free & self.definitions.keys():  # x = mu + z after z = x - mu
                if (older := self.definitions[name].body) and left.name in older.free:
                    del self.definitions[name]
            self.definitions[left.name] = define(left, body, {})

    def note_conditions(self, conditions: Iterable[Relation]) -> None:
        for chain in conditions:
            if "=" not in chain.operators and not any("call" in term.ops for term in chain.terms):
                self.conditions |= {term.value: chain for term in chain.terms if term.op == "var"}

    def advice(self, name: str, display: Place) -> tuple[Advice, ...]:
        line = self.lines.get(name)
        return () if line is None else (Advice(display, line) if isinstance(line, str) else line,)

    def repair(self, written: Claim, claim: Claim, notation: Notation, display: Place) -> Repair:
        """The step again, with the hinted definitions put in, and with the hinted conditions beside it."""
        names = variables(claim.all_terms)
        means = _sample_means(claim, names - self.definitions.keys())
        advice: list[Advice] = []
        if names & self.definitions.keys() or means:
            hinted = {name: define(Definiendum(name), body, {}) for name, body in means.items()} | self.definitions
            expand = Expansion(hinted | notation.definitions)
            with suppress(InputError):
                expanded = written.map(expand)
                if not any("call" in term.ops for term in expanded.all_terms):
                    assumed = tuple(chain.map(expand) for chain in claim.conditions)
                    claim = notation.conditioned(replace(expanded, conditions=assumed))
                    for name in sorted(expand.used - notation.definitions.keys()):
                        advice += self.advice(name, display) or [Advice(display, f"let {name} = {means[name]}")]
        names = variables(claim.all_terms)
        chains = dict.fromkeys(self.conditions[name] for name in sorted(names & self.conditions.keys()))
        usable = tuple(chain for chain in chains if variables(chain.terms) <= names)
        return Repair(claim, tuple(advice), usable)


def _sample_means(claim: Claim, names: set[str]) -> dict[str, Term]:
    """For an undefined x_bar beside a sum over x_i, the mean of those data."""
    sums = [node for term in claim.terms for node in subterms(term) if node.op == "sum"]
    means = {}
    for node in sums:
        _, index, _, last = node.args
        for datum in node.bound - {index.value}:
            if (name := f"{datum.rpartition('_')[0]}_bar") in names:
                means[name] = apply("sum", variable(datum), index, ONE, last) / last
    return means
