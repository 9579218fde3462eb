"""The state of an argument that is being written: its lines, the names it has given and what it has shown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, count

from proofs.kernel.checker import Checked
from proofs.kernel.claims import Claim, Relation
from proofs.kernel.goals import Goal, Holds, Sign
from proofs.kernel.signs import NIL
from proofs.kernel.terms import Term, subterms, variable
from proofs.report.argument import Line, Part
from proofs.report.explain.phrases import flattened, region, signed, tidied

# Words one step. The term, if there is one, is what the reader already calls the term of a sign goal.
Wording = Callable[["Writer", Checked, Term | None], None]

SHORT = 12
_LARGEST_SHOWN = 700
_TOO_LONG = variable("[a long expression]")
_ROUTINE = frozenset({"open", "identity", "evident", "numeric", "infinite_limit"})


def is_routine(proof: Checked) -> bool:
    """Whether a reader needs no help with it: expanding, a constant's sign, or a limit read from an expansion."""
    is_plain = proof.step["rule"] in _ROUTINE or proof.step.get("by") == "limit"
    return is_plain and all(map(is_routine, proof.premises))


def is_identity(proof: Checked) -> bool:
    """Whether this opens equations, and settles each by expanding it."""
    goal, is_settled = proof.goal, all(p.step["rule"] == "identity" for p in proof.premises if p.goal[-1] == NIL)
    return isinstance(goal, Holds) and not goal.arrow and set(goal.relations[0].operators) == {"="} and is_settled


class Writer:
    def __init__(self, claim: Claim, wordings: Mapping[str, Wording]) -> None:
        self.lines: list[Line] = []
        self._wordings, self._depth, self._is_heading = wordings, 0, False
        self._opening: list[Part] = []
        self._shown: list[Goal] = []
        taken = {node.value for term in claim.all_terms for node in subterms(term) if node.op == "var"}
        unused = (name for name in chain("ghkGHK", (f"g_{k}" for k in count(2))) if name not in taken)
        self._letters: dict[Term, str] = defaultdict(unused.__next__)

    def say(self, *parts: Part) -> None:
        self.lines.append(Line(tuple(map(_abridged, (*self._opening, *parts))), self._depth - self._is_heading))
        self._opening, self._is_heading = [], False

    def lead_with(self, *parts: Part) -> None:
        """Start the next line with these."""
        self._opening += parts

    @contextmanager
    def aside(self, *opening: Part) -> Iterator[None]:
        """The block's first line starts with `opening`, and its others are indented."""
        if opening and self._opening:
            self.say()
        self.lead_with(*opening)
        self._is_heading |= bool(opening)
        self._depth += bool(opening)
        yield
        self._depth -= bool(opening)

    def name(self, term: Term, of: Term | None = None) -> Term:
        """The term's own name, as a function of one variable or else of all that it has."""
        letter, arguments = self._letters[term], (of,) if of else tuple(map(variable, sorted(term.free)))
        return Term("call", arguments, letter) if arguments else variable(letter)

    def subject(self, goal: Sign, known_as: Term | None) -> Term:
        return known_as or tidied(goal.context, goal.term)

    def prove(self, proof: Checked, known_as: Term | None = None) -> None:
        if self.has_shown(proof.goal):
            self.say("This was shown above.")
        else:
            self._wordings[proof.step["rule"]](self, proof, known_as)
            self._shown.append(proof.goal)

    def has_shown(self, goal: Goal) -> bool:
        facts = set(goal.context.facts)
        return any(earlier[1:] == goal[1:] and facts.issuperset(earlier.context.facts) for earlier in self._shown)

    def support(self, proof: Checked, besides: Sequence[Checked | None] = (), within: Checked | None = None) -> None:
        """Prove, each as a lemma, the premises that need words, other than those that the caller deals with."""
        for premise in proof.premises:
            if any(premise is other for other in besides) or is_routine(premise) or self.has_shown(premise.goal):
                continue
            if premise.step["rule"] == "open" and is_identity(premise):
                self.support(premise, within=within or proof)
            else:
                self.lemma(premise, within or proof)

    def statement(self, goal: Goal, known_as: Term | None = None) -> tuple[Term | None, Relation]:
        """What the term of a sign goal is called from here on, and the goal as a relation."""
        if isinstance(goal, Holds):
            return None, goal.relations[-1].map(lambda term: tidied(goal.context, term))
        assert isinstance(goal, Sign)
        subject = self.subject(goal, known_as)
        return subject, signed(subject, goal.signs)

    def lemma(self, premise: Checked, parent: Checked, known_as: Term | None = None) -> None:
        subject, statement = self.statement(premise.goal, known_as)
        with self.aside("Claim: ", statement, *self.restriction(premise, parent), ". "):
            self.prove(premise, subject)

    def restriction(self, premise: Checked, parent: Checked) -> list[Part]:
        """The words " for ...", if the premise holds on less than the whole of its parent's region."""
        outer = parent.goal.context
        proved = {other.goal[1:] for other in parent.premises}
        facts = [fact for fact in premise.goal.context.facts if fact not in proved and not outer.shows(*fact)]
        return [" for ", *region(outer, facts)] if facts else []


def _abridged(part: Part) -> Part:
    if isinstance(part, Relation):
        return part.map(_printable)
    return _printable(part) if isinstance(part, Term) else part


def _printable(term: Term) -> Term:
    return _TOO_LONG if term.size > _LARGEST_SHOWN else flattened(term)
