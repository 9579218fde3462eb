"""A derivation as its author writes it: prose, definitions, claims, computations, figures and findings, in order."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from proofs.derivation.notation import Notation
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_claim, parse_conditions, parse_term
from proofs.kernel.terms import ZERO, Term, total, variable
from proofs.models.model import as_formula
from proofs.report.latex import Mathematics, read_mathematics

Words = tuple[Mathematics | str, ...]
_HEAD = re.compile(r"\s*([A-Za-z]\w*)\s*(?:\(([\w\s,]+)\))?\s*=(.*)", re.ASCII | re.DOTALL)
_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Heading:
    title: str


@dataclass(frozen=True)
class Prose:
    words: Words


@dataclass(frozen=True)
class Definitions:
    equations: tuple[Relation, ...]


@dataclass(frozen=True)
class Step:
    """`shown` is the claim as written, and `claim` what the kernel gets. A computation has neither, but `holds`."""

    number: int
    label: str
    words: Words
    expected: str
    shown: Claim | None = None
    claim: Claim | None = None
    holds: bool = False
    explained: bool = False

    @property
    def topic(self) -> str:
        """The label up to its colon. Steps with one topic share a row of the summary."""
        return self.label.partition(":")[0]


@dataclass(frozen=True)
class Table:
    caption: Words
    rows: tuple[tuple[Words, ...], ...]


@dataclass(frozen=True)
class Figure:
    name: str
    caption: Words
    draw: Callable[..., None]
    panels: int


@dataclass(frozen=True)
class Finding:
    words: Words
    steps: tuple[Step, ...]


Block = Heading | Prose | Definitions | Step | Table | Figure


class Paper:
    """Collects a derivation for `run_paper`. In prose, formulas stand between backticks, in the claim language.

    In a claim or a definition, `{name}` stands for the keyword argument `name`: a SymPy expression, a term or text.

    >>> paper = Paper("A tangent line")
    >>> paper.let("f(x) = exp(x) - 1 - x")
    >>> str(paper.claim("Lemma", "f(t) >= {least}", least=0).claim)
    'exp(t) - 1 - t >= 0'
    """

    def __init__(self, title: str) -> None:
        self.title = title
        self.blocks: list[Block] = []
        self.findings: list[Finding] = []
        self.numbers: dict[str, Any] = {}
        self._notation = Notation()

    @property
    def steps(self) -> list[Step]:
        return [block for block in self.blocks if isinstance(block, Step)]

    @contextmanager
    def section(self, title: str = "") -> Iterator[None]:
        """What is defined or assumed in the block ends with it. Without a title, the report shows no heading."""
        if title:
            self.blocks.append(Heading(title))
        outer = self._notation
        try:
            yield
        finally:
            self._notation = outer

    def say(self, text: str) -> None:
        self.blocks.append(Prose(self._words(text)))

    def let(self, *definitions: str, shown: bool = True, **formulas: Any) -> None:
        """Define names, as in `w = (M - mu)/sigma`, or functions, as in `Q(t) = 1 - Phi(t)`."""
        equations = []
        for definition in definitions:
            head = _HEAD.fullmatch(_filled(definition, formulas))
            if not head:
                raise InputError(f"a definition has the form w = ... or h(t) = ..., unlike {definition[:60]!r}")
            name, parameters = head[1], re.findall(r"\w+", head[2] or "")
            body = parse_term(head[3], self._notation.arities)
            self._notation = self._notation.letting(name, body, parameters)
            defined = Term("call", tuple(map(variable, parameters)), name) if parameters else variable(name)
            equations.append(relation(defined, "=", body))
        if shown:
            self.blocks.append(Definitions(tuple(equations)))

    def assume(self, conditions: str) -> None:
        """Add conditions to every later claim that uses their variables. Tell the reader with `say`."""
        self._notation = self._notation.assuming(parse_conditions(conditions, self._notation.arities))

    def symbolic(self, formula: str) -> Any:
        """A formula as a SymPy expression, with the definitions written out and the derivatives taken."""
        import sympy

        from proofs.syntax.symbolic import to_sympy

        expression = to_sympy(self._notation.expand(parse_term(formula, self._notation.arities))).doit()
        # Beside an exponential, phi must be one too, or the two would not cancel.
        return expression.rewrite(sympy.exp) if expression.has(sympy.exp) else expression

    def claim(
        self,
        label: str,
        claim: str,
        words: str = "",
        expected: str = "proved",
        explained: bool = False,
        **formulas: Any,
    ) -> Step:
        """A step for the kernel. `words` follow it in the report.

        `expected` is `proved` or `refuted`, and `explained` puts the proof in an appendix.
        """
        if expected not in ("proved", "refuted"):
            raise InputError(f"{label}: a claim is expected to be proved or refuted, not {expected!r}")
        try:
            written = _without_repeats(parse_claim(_filled(claim, formulas), self._notation.arities))
            whole = parse_claim(str(_without_repeats(self._notation.complete(written))))
        except InputError as error:
            raise InputError(f"{label}: {error}") from None
        return self._add(label, words, expected, shown=written, claim=whole, explained=explained)

    def rewrite(self, label: str, old: str, new: str, factor: str) -> tuple[Step, Step]:
        """Two steps that turn one inequality into another.

        Any two true inequalities are equivalent, so the second step says how these are: the new gap, the greater
        side minus the lesser, is the old one times `factor`, as SymPy works it out.
        """
        old_gap, new_gap = (self._gap(label, inequality) for inequality in (old, new))
        scaled = str(old_gap) if factor == "1" else f"({factor})*({old_gap})"
        change = "stays as it is" if factor == "1" else f"is multiplied by `{factor}`"
        return (
            self.claim(label, f"{old} <=> {new}", f"The gap {change}, as the next step shows."),
            self.claim(f"{label}, the gaps", f"{scaled} = {{gap}} = {new_gap}", gap=self.symbolic(scaled).factor()),
        )

    def observe(self, label: str, words: str, holds: bool) -> Step:
        """A statement that a computation has tested. If it `holds` it is `supported`, never proved."""
        return self._add(label, words, "supported", holds=bool(holds))

    def table(self, caption: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        cells = tuple(tuple(map(self._words, row)) for row in (header, *rows))
        self.blocks.append(Table(self._words(caption), cells))

    def figure(self, caption: str, draw: Callable[..., None], panels: int = 1) -> None:
        """`draw` gets one Matplotlib axes a panel, and is called only if a report is written."""
        number = 1 + sum(isinstance(block, Figure) for block in self.blocks)
        self.blocks.append(Figure(f"figure-{number}.pdf", self._words(caption), draw, panels))

    def find(self, words: str, *steps: Step) -> None:
        """A conclusion for the head of the report. It stands only if these steps get their expected verdicts."""
        if not steps:
            raise InputError("a finding needs at least one step behind it")
        self.findings.append(Finding(self._words(words), steps))

    def _add(self, label: str, words: str, expected: str, **content: Any) -> Step:
        step = Step(len(self.steps) + 1, label, self._words(words), expected, **content)
        self.blocks.append(step)
        return step

    def _words(self, text: str) -> Words:
        pieces = " ".join(text.split()).split("`")
        if len(pieces) % 2 == 0:
            raise InputError(f"a backtick is not closed in {text[:60]!r}")
        arities = self._notation.arities
        return tuple(read_mathematics(piece, arities) if k % 2 else piece for k, piece in enumerate(pieces))

    def _gap(self, label: str, inequality: str) -> Term:
        links = parse_claim(inequality, self._notation.arities).relations[0].links
        left, operator, right = links[0]
        if links[1:] or operator[0] not in "<>":
            raise InputError(f"{label}: a rewriting takes single inequalities, unlike {inequality[:60]!r}")
        greater, lesser = (left, right) if operator[0] == ">" else (right, left)
        return total([greater, lesser if lesser is ZERO else lesser.args[0] if lesser.op == "neg" else -lesser])


def _filled(text: str, formulas: dict[str, Any]) -> str:
    def fill(slot: re.Match[str]) -> str:
        if slot[1] not in formulas:
            raise InputError(f"no formula is given for {slot[0]}")
        value = formulas[slot[1]]
        return f"({value if isinstance(value, str) else as_formula(value)})"

    return _SLOT.sub(fill, text)


def _without_repeats(claim: Claim) -> Claim:
    """A derived formula often comes out exactly as printed, and `a = b = b` reads better as `a = b`."""
    if claim.arrow or claim.theorem or set(claim.relations[0].operators) != {"="}:
        return claim
    sides = tuple(dict.fromkeys(claim.relations[0].terms))
    return Claim((Relation(sides, ("=",) * (len(sides) - 1)),), claim.conditions) if sides[1:] else claim
