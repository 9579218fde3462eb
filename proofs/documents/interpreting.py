"""One statement's LaTeX as terms with everything written out, and the reasons to doubt that reading."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from proofs.documents.moments import Moments, has_moments
from proofs.documents.scope import Scope
from proofs.documents.tacit import is_count
from proofs.kernel.claims import Claim
from proofs.kernel.errors import InputError
from proofs.kernel.terms import ONE, OVER_DATA, PI, ZERO, Term, apply, indexed_by, subterms, variable
from proofs.syntax.definitions import AT, Expansion, Unreadable, sample_sizes, split_index, variables
from proofs.syntax.latex.grammar import Context
from proofs.syntax.latex.statements import read_side
from proofs.syntax.latex.tokens import Tokens

# As a subscript, one of these says what a name varies with; the x of sigma_x only labels it.
_TIMES = frozenset("stk")
_CURVES = frozenset("f g F G L ell".split())
_FITTED = re.compile("(mu|eta|theta|lambda|p|pi)_[ijk]")
_ESTIMATE = re.compile(".*_(hat|bar|tilde)(_.*)?")
_NO_FREE_NUMBER = re.compile("chi(_.*)?|[zt]_.*alpha|delta_[ijk]{2}|I_[A-E]")
_TWO_INDICES = re.compile("[0-9ijk]+[ijk]|[ijk][0-9]+")


class Interpreter:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.context = scope, Context(scope.symbols)
        self.expand = Expansion(scope.notation.definitions)
        self.moments = Moments(scope.laws, scope.symbols.law_parameters, scope.symbols.variables)

    def read(self, tokens: Tokens) -> Term:
        """The term in the author's names."""
        return read_side(tokens, self.context)

    def write_out(self, term: Term) -> Term:
        meaning = self.moments(self.expand(term))
        # To take the derivative of an undefined name as 0 would prove every likelihood equation.
        for name, over in self.expand.unrelated.items():
            if name not in self.scope.symbols.variables and not is_count(name):
                raise Unreadable(f"nothing says how {name} depends on {over}", name)
        if outside := self.moments.guessed & variables([meaning]):
            raise Unreadable(f"{min(outside)} stands both under an expectation and outside it", "E")
        for node in subterms(meaning):
            if node.op in ("diff", "integral"):
                _require_no_subscript({node.args[1].value}, node.args[0])
            if node.op in ("diff", "integral", "limit"):
                self.question_what_is_fixed(node)
        self.question_observations(meaning, term)
        for call in subterms(term):
            moved = {name for name, value in self.arguments(call) if value is not variable(name)}
            if moved & _TIMES:
                _require_no_subscript(moved, self.expand(call))
            moved &= self.scope.symbols.law_parameters
            if moved and has_moments(self.expand(call)):
                self.doubt(f"in {call} it is not clear whether the distribution changes with {min(moved)}")
        return meaning

    def question_what_is_fixed(self, node: Term) -> None:
        """A name with no definition is constant under a derivative, integral or limit. Some seldom are."""
        over = node.args[1].value
        stem, index = split_index(over)
        for name in sorted(variables(node.args[:1]) - {over}):
            is_mean = bool(index) and name == f"{stem}_bar"
            if is_mean or (stem == "theta" and self.moments.is_unknown_moment(name)):
                raise Unreadable(f"nothing says how {name} depends on {over}", name if is_mean else "E")
            is_tied = (stem.startswith("beta") and _FITTED.fullmatch(name)) or {name, over} == {"p", "q"}
            is_estimate = node.op == "limit" and is_count(over) and _ESTIMATE.fullmatch(name)
            if is_estimate or is_tied or (name in _CURVES and name not in self.scope.symbols.variables):
                self.doubt(f"{name} may vary with {over}", name)

    def question_observations(self, meaning: Term, written: Term) -> None:
        for stem in sorted(_summed_stems([meaning, *self.moments.sums]) & self.scope.defined_singly):
            self.doubt(f"single values of {stem} are defined, and a sum over {stem} does not use them")
        for name in sorted(variables([written]) - self.scope.laws.keys() - self.scope.symbols.definitions.keys()):
            if f"{name}_i" in self.scope.laws and self.moments.law_of(name):
                self.doubt(f"{name} may be one observation or the total of the sample", name)
            if name in meaning.free and self.scope.symbols.knows(index := split_index(name)[1]):
                self.doubt(f"what is said of {index} does not reach the subscript of {name}", name)

    def arguments(self, term: Term) -> Iterator[tuple[str, Term]]:
        """The names that a call gives values to, with the values."""
        if term.op == "call" and term.value == AT:
            yield term.args[1].value, term.args[2]
        elif term.op == "call":
            yield from zip(self.scope.symbols.parameters(term.value), term.args, strict=False)

    def doubt(self, cause: str, name: str = "") -> None:
        self.context.doubts.append(Unreadable(cause, name))

    @property
    def doubts(self) -> list[InputError]:
        guessed = (Unreadable(f"the moments of {name} are not defined", "E") for name in sorted(self.moments.guessed))
        inherited = filter(None, map(self.scope.doubted.get, sorted(self.expand.used)))
        return [*guessed, *self.context.doubts, *self.expand.doubts, *inherited]


def _require_no_subscript(varying: set[str], term: Term) -> None:
    for time in sorted(varying & _TIMES):
        if names := indexed_by(time, term.free):
            raise Unreadable(f"{names[0]} varies with {time} in a way that is not read")


def _summed_stems(terms: Iterable[Term]) -> set[str]:
    sums = (node for term in terms for node in subterms(term) if node.op in OVER_DATA)
    return {name.rpartition("_")[0] for node in sums for name in node.bound} - {""}


def _may_be_unsaid(name: str, claim: Claim) -> bool:
    """As the C of `log L = -x^2/2 + C` or of `f = C exp(-x)`."""
    letter, sides = split_index(name)[0], [term for term in claim.terms if name in term.free]
    is_added = any(term.op == "add" and variable(name) in term.args for term in sides)
    is_one_sided = len(sides) == 1 and ZERO not in claim.terms
    return (is_added or is_one_sided) if letter == "C" else letter in ("c", "K") and is_added and is_one_sided


def doubts_about(claim: Claim) -> Iterator[Unreadable]:
    """Letters that often mean something other than a free real number."""
    nodes = [node for term in claim.terms for node in subterms(term)]
    data, ops = _summed_stems(claim.terms), {node.op for node in nodes}
    spellings: dict[tuple[str, ...], str] = {}
    for name in sorted(variables(claim.terms)):
        stem, _, subscript = name.removeprefix("var").partition("_")
        other = spellings.setdefault((stem, *(sorted(subscript) if subscript.isalpha() else [subscript])), name)
        if other != name:
            yield Unreadable(f"{other} and {name} may be one quantity")
    if ops.isdisjoint(("Phi", "pi", "diff", "integral")) and apply("phi", variable("t")) in nodes:
        yield Unreadable("phi(t) may be a characteristic function, not the normal density", "phi")
    for name in sorted({name for term in claim.terms for name in term.free}):
        stem, _, subscript = name.rpartition("_")
        if name == "i":
            yield Unreadable("i may be the imaginary unit or an index")
        elif _NO_FREE_NUMBER.fullmatch(name):
            yield Unreadable(f"{name} may be a quantile, a distribution or an indicator", name)
        elif name == "E":
            yield Unreadable("E may be an expectation without brackets", name)
        elif name in ("phi", "varphi", "Phi") and any(node.op in ("phi", "Phi") for node in nodes):
            yield Unreadable(f"{name} stands with no argument", name)
        elif stem in data and (split_index(name)[1] or subscript in sample_sizes(claim.terms)):
            yield Unreadable(f"{name} may be one of the data that are summed over")
        elif _TWO_INDICES.fullmatch(subscript) and stem and any(node.op in OVER_DATA for node in nodes):
            yield Unreadable(f"{name} has two indices, and only one is followed in a sum")
        elif _may_be_unsaid(name, claim):
            yield Unreadable(f"{name} may be a constant that is left unsaid", name)
    if any(node.op == "add" and node.args[:2] == (ONE, -PI) for node in nodes):
        yield Unreadable(r"\pi is read as the constant, until `assume 0 < pi < 1` says otherwise")
