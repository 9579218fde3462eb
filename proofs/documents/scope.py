"""What `let`, `assume` and `sample` have said so far, in a claim file or in a document."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from proofs.derivation.notation import Notation
from proofs.documents.laws import FAMILIES, Law
from proofs.kernel.errors import ClaimError, InputError
from proofs.kernel.parser import parse_conditions, parse_term
from proofs.kernel.terms import TWO, Term, reindex, substitute, variable
from proofs.syntax.definitions import Definiendum, Unreadable, sample_sizes, split_index, variables
from proofs.syntax.latex.symbols import Symbols
from proofs.syntax.latex.tokens import Place

_T = TypeVar("_T")
_LET = re.compile(r"\s*([^\s(=:^]+)\s*(\^\s*2\s*)?(?:\(([^()]*)\)\s*)?:?=(.*)", re.DOTALL)
_SAMPLE = re.compile(r"([^~]*)~\s*(?:iid\s+)?(\w+)\s*(\(.*\))\s*(?:iid\s*)?")
_FAMILY_SPELLINGS = {"n": "normal", "gaussian": "normal", "exp": "exponential", "chisq": "chisquare"}


class Scope:
    def __init__(self) -> None:
        self.notation, self.symbols = Notation(), Symbols()
        self.laws: dict[str, Law] = {}
        self.sizes: set[str] = set()
        self.doubted: dict[str, InputError | None] = {}
        # Names in a condition that could not be read. A step that fails for them may hold under it.
        self.unreliable: dict[str, Place] = {}

    def define(self, left: Definiendum, body: Term | None, doubt: InputError | None = None) -> None:
        """If the definition is at fault, later uses of its name are too."""
        self.doubted[left.name] = doubt
        self.sizes |= sample_sizes([body] if body else [])
        try:
            self.notation = self.notation.defining(left, body)
        except InputError:
            self.notation = self.notation.defining(left, None)
            raise
        finally:
            self.symbols.definitions = self.notation.definitions
        if body and not left.parameters and left.name in self.symbols.law_parameters:
            meaning = {left.name: self.notation.expand(variable(left.name))}
            self.set_laws({name: law.map(partial(substitute, mapping=meaning)) for name, law in self.laws.items()})

    def set_laws(self, laws: dict[str, Law]) -> None:
        self.laws |= laws
        self.symbols.law_parameters = variables(value for law in self.laws.values() for value in law.values)
        self.symbols.variables |= self.symbols.law_parameters

    def let(self, text: str) -> None:
        found = _LET.fullmatch(text)
        if not found:
            raise Unreadable("write `let name = expression` or `let name(x, y) = expression`")
        name, squared, listed, body = found.groups()
        parameters = () if listed is None else tuple(map(_name, listed.split(",")))
        name, through = "pi" if name == "pi" else _name(name), "square" if squared else ""
        left = Definiendum(name, parameters, through, needs_arguments=not self.symbols.in_document)
        try:
            if len(set(parameters)) < len(parameters):
                raise Unreadable(f"{name} has two parameters of one name")
            meaning = self.parsed(parse_term, body)
        except InputError:
            self.define(left, None)
            raise
        self.define(left, meaning)

    def assume(self, text: str, place: Place) -> None:
        try:
            conditions = self.parsed(parse_conditions, text)
            self.notation = self.notation.assuming(conditions)
        except InputError:
            self.unreliable |= dict.fromkeys(re.findall(r"[A-Za-z]\w*", text), place)
            raise
        self.symbols.variables |= variables(term for chain in conditions for term in chain.terms)

    def sample(self, text: str) -> None:
        found = _SAMPLE.fullmatch(text)
        family = _FAMILY_SPELLINGS.get(found[2].lower(), found[2].lower()) if found else ""
        if not found or family not in FAMILIES:
            known = ", ".join(f"{name}({law.parameters})" for name, law in FAMILIES.items())
            raise Unreadable(f"write `sample X_i ~ normal(mu, sigma)`, with one of {known}")
        parameters = FAMILIES[family].parameters.split(", ")
        call = parse_term(family + found[3], {**self.notation.arities, family: len(parameters)})
        if call.op != "call":
            raise Unreadable(f"nothing may follow {family}(...)")
        if parameters[-1] == "sd" and call.args[-1].op == "pow" and call.args[-1].args[1] is TWO:
            raise Unreadable(f"the second argument of {family} is the standard deviation, not the variance")
        names, values = list(map(_name, found[1].split(","))), list(map(self.notation.expand, call.args))
        for index in "jkt":
            if all(name.endswith(f"_{index}") for name in names):
                names, values = [name[:-1] + "i" for name in names], [reindex(value, index, "i") for value in values]
        law, every = Law(family, values), {*self.laws, *names}
        if mixed := sorted(name for name in every if name[-1].isdigit() and f"{split_index(name)[0]}_i" in every):
            raise Unreadable(f"{mixed[0]} has a distribution of its own, and is part of a sample too")
        if random := sorted(variables(law.values) & every):
            raise Unreadable(f"a parameter cannot be random, as {random[0]} is")
        self.set_laws(dict.fromkeys(names, law))
        self.notation = self.notation.assuming([chain for chain in law.conditions if variables(chain.terms)])

    def doubt_about(self, names: set[str]) -> str:
        places = [self.unreliable[name] for name in sorted(names & self.unreliable.keys())]
        return f"it fails, but the assumption on line {places[0].line} could not be read" if places else ""

    def parsed(self, parse: Callable[[str, dict[str, int]], _T], text: str) -> _T:
        return parse(text.strip(), self.notation.arities)


def _name(text: str) -> str:
    try:
        term = parse_term(text)
    except ClaimError:
        term = None
    if term is None or term.op != "var":
        raise Unreadable(f"{text.strip()[:40]!r} cannot be used as a name")
    return str(term.value)
