"""What `let`, `assume` and `sample` have said so far, in a claim file or in a document."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from proofs.derivation.notation import Notation
from proofs.documents.laws import FAMILIES, Law
from proofs.documents.moments import has_moments
from proofs.kernel.errors import ClaimError, InputError
from proofs.kernel.parser import parse_conditions, parse_term
from proofs.kernel.terms import TWO, Term, reindex, substitute, variable
from proofs.syntax.definitions import INDICES, Definiendum, Unreadable, sample_sizes, split_index, variables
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
        # Names bound by something that is not followed, with what that is. A step that fails for them may hold.
        self.unreliable: dict[str, str] = {}
        # The x of a defined x_1, and the defined names that an `assume` or a `sample` line has used.
        self.defined_singly: set[str] = set()
        self.relied_on: set[str] = set()

    def define(self, left: Definiendum, body: Term | None, doubt: InputError | None = None) -> None:
        """If the definition is at fault, later uses of its name are too."""
        older = self.notation.definitions.get(left.name)
        if older and older.body is not body and left.name in self.relied_on:
            doubt = doubt or Unreadable(f"an earlier `assume` or `sample` is about an earlier {left.name}; add `reset`")
        self.doubted[left.name] = doubt
        self.retire_other_indices(left.name, body)
        self.sizes |= sample_sizes([body] if body else [])
        if older and older.parameters:
            self.symbols.former_parameters.add((left.name, *older.parameters))
        try:
            self.notation = self.notation.defining(left, body)
        except InputError:
            self.notation = self.notation.defining(left, None)
            raise
        finally:
            self.symbols.definitions = self.notation.definitions
        if body and not left.parameters and left.name in self.symbols.law_parameters:
            self.relied_on.add(left.name)
            meaning = {left.name: self.notation.expand(variable(left.name))}
            self.set_laws({name: law.map(partial(substitute, mapping=meaning)) for name, law in self.laws.items()})

    def retire_other_indices(self, name: str, body: Term | None) -> None:
        """After a new w_j, the old w_i has no certain meaning."""
        stem, index = split_index(name)
        if index.isdigit():
            self.defined_singly.add(stem)
            self.laws.pop(f"{stem}_i", None)
        for other in sorted(INDICES - {index}) if index in INDICES else ():
            older = self.notation.definitions.get(f"{stem}_{other}")
            if older and older.body and reindex(older.body, other, index) is not body:
                self.notation = self.notation.defining(older.left, None)

    def set_laws(self, laws: dict[str, Law]) -> None:
        self.laws |= laws
        self.symbols.law_parameters = variables(value for law in self.laws.values() for value in law.values)
        self.symbols.variables |= self.symbols.law_parameters
        own = filter(None, (variables(law.values) for law in self.laws.values()))
        self.symbols.shared_parameters = self.symbols.law_parameters.intersection(*own)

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
            cause = f"the assumption on line {place.line} could not be read"
            self.unreliable |= dict.fromkeys(re.findall(r"[A-Za-z]\w*", text), cause)
            raise
        names = variables(term for chain in conditions for term in chain.terms)
        self.symbols.variables |= names
        self.relied_on |= names & self.notation.definitions.keys()

    def retire_laws(self, names: set[str]) -> None:
        """Forget the laws of these names, those that take them as fixed, and the expectations defined so far."""
        kept = {name: law for name, law in self.laws.items() if names.isdisjoint({name, *variables(law.values)})}
        for definition in list(self.notation.definitions.values()) if len(kept) < len(self.laws) else ():
            if definition.body and has_moments(definition.body):
                self.define(definition.left, None)
        self.laws = kept

    def sample(self, text: str) -> None:
        subjects = set(re.findall(r"\w+", text.partition("~")[0]))
        self.retire_laws(subjects)
        if random := sorted(subjects & self.symbols.law_parameters):
            raise Unreadable(f"a parameter cannot be random, as {random[0]} is")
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
        self.relied_on |= variables(call.args) & self.notation.definitions.keys()
        for name in names:
            if name.endswith("_i"):  # a bare X is now one of this sample
                self.laws.pop(name.removesuffix("_i"), None)
            if name in self.notation.definitions:
                self.doubted[name] = Unreadable(f"{name} has both a definition and a distribution; add `reset`")
        self.set_laws(dict.fromkeys(names, law))
        self.notation = self.notation.assuming([chain for chain in law.conditions if variables(chain.terms)])

    def doubt_about(self, names: set[str]) -> str:
        doubted = names & self.unreliable.keys()
        return f"it fails, but {self.unreliable[min(doubted)]}" if doubted else ""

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
