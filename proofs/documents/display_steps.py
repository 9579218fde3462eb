"""The steps and the definitions of one display."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from proofs.derivation.notation import sample_sizes, variables
from proofs.documents.moments import Moments
from proofs.documents.prose import Hints
from proofs.documents.scope import Scope
from proofs.documents.steps import Advice, Omission, Question, Step
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.errors import InputError
from proofs.kernel.terms import ONE, OVER_DATA, PI, Term, substitute, subterms, variable
from proofs.syntax.definitions import Definiendum, Expansion, Unreadable, split_index, with_primes
from proofs.syntax.latex.displays import Chain, Passage
from proofs.syntax.latex.grammar import Context
from proofs.syntax.latex.statements import OPERATOR_OF, read_conditions, read_definiendum, read_relation, read_side
from proofs.syntax.latex.tokens import Place, Token, Tokens, outermost, spelled, split
from proofs.syntax.latex.vocabulary import (
    ARROWS,
    DEFINES,
    DEFINES_RIGHT,
    EQUIVALENT,
    MARKED_EQUALS,
    MOMENTS,
    SIGNS,
    letter,
)

Found = Question | Step | Omission
_DEFINITION = "a definition? add `define`"
_SAMPLE = "sample X_i ~ normal(mu, sigma)"


@dataclass
class DisplayReader:
    scope: Scope
    hints: Hints
    place: Place
    defines: bool
    has_directives: bool

    def read(self, passages: Sequence[Passage]) -> Iterator[Found]:
        self.define_provisos(passages)
        for passage in passages:
            self.integrated: list[str] = []
            self.read_conditions(passage)
            yield from self.arrow_steps(passage) if passage.arrows else self.chain_steps(passage.chains[0])

    def context(self) -> Context:
        return Context(self.scope.symbols)

    def define_provisos(self, passages: Sequence[Passage]) -> None:
        """After "where", an equation defines and anything else is a condition."""
        for tokens in {id(tokens): tokens for passage in passages for tokens in passage.provisos}.values():
            cuts = outermost(tokens, ("=", DEFINES))
            left = read_definiendum(tokens[: cuts[0]], self.scope.symbols) if len(cuts) == 1 else None
            with suppress(InputError):
                if left and (body := read_side(tokens[cuts[0] + 1 :], self.context())).free - {left.name}:
                    self.scope.define(left, body)
                    continue
            for passage in passages:
                passage.conditions += [tokens] * any(tokens is own for own in passage.provisos)

    def read_conditions(self, passage: Passage) -> None:
        self.doubt, self.conditions = passage.doubt, list[Relation]()
        self.unread_conditions: list[Tokens] = []
        for tokens in passage.conditions:
            try:
                self.conditions += read_conditions(tokens, self.context())
            except Unreadable:
                self.unread_conditions.append(tokens)
        self.hints.note_conditions(self.conditions)

    def chain_steps(self, chain: Chain) -> Iterator[Found]:
        sides, signs = chain.sides, chain.signs
        if not signs:
            yield self.bare_expression(sides[0])
            return
        defining = {at for at, sign in enumerate(signs) if sign in (DEFINES, DEFINES_RIGHT)}
        if self.defines and "=" in signs and not defining and not self.is_known_derivative(sides[0]):
            defining.add(next(at for at, sign in enumerate(signs) if sign == "="))
        if signs[0] == EQUIVALENT and (self.defines or self.undefined_left(sides[0])):
            defining = {0}
        for at, sign in enumerate(signs):
            if at in defining:
                yield from self.definition(chain, at)
            elif sign == MARKED_EQUALS:
                yield Omission(sign.place, "not checked", "its equals sign is marked as no identity")
            elif sign in OPERATOR_OF:
                yield self.link(chain, at)
            else:
                yield Omission(sign.place, "not checked", f"{sign} is not an exact relation")

    def is_known_derivative(self, tokens: Tokens) -> bool:
        """The score under the log-likelihood that a display defines is a step, not one more definition."""
        if read_definiendum(tokens, self.scope.symbols):
            return False
        expand = Expansion(self.scope.notation.definitions)
        try:
            meaning = expand(read_side(tokens, self.context()))
        except InputError:
            return False
        return "diff" in meaning.ops and "call" not in meaning.ops and not expand.unrelated

    def bare_expression(self, tokens: Tokens) -> Step | Omission:
        try:
            read_side(tokens, self.context())
        except Unreadable as error:
            return self.unread(Step(self.place, spelled(tokens), "unread", latex=spelled(tokens)), error)
        return Omission(self.place, "not checked", "it states no relation")

    def definition(self, chain: Chain, at: int) -> Iterator[Step]:
        """If the other side cannot be read, the next side that is said to equal it will do."""
        is_backwards = chain.signs[at] == DEFINES_RIGHT
        name, others = chain.sides[at + is_backwards], [chain.sides[at + 1 - is_backwards]]
        for sign, side in zip(chain.signs[at + 1 :], chain.sides[at + 2 :], strict=True):
            if sign != "=" or is_backwards:
                break
            others.append(side)
        body, fault = self.first_readable(others)
        try:
            if not name:
                raise Unreadable("there is nothing on the left to define")
            left = self.definiendum(name, body)
            if not {"pi", "e"}.isdisjoint(left.parameters):
                body, fault, others = None, Unreadable("its argument is read as a constant; `assume` its range"), []
            self.scope.define(left, body, fault)
            if body:
                self.hints.in_use |= variables([body])
            elif fault and len(others) <= 1:
                raise fault
        except InputError as error:
            yield self.unread(_draft(chain.signs[at], *chain.sides[at : at + 2]), error)

    def first_readable(self, sides: Sequence[Tokens]) -> tuple[Term | None, InputError | None]:
        """The first side with no doubt about it; or else the first that can be read at all, and the doubt or fault."""
        faults: list[tuple[Term | None, InputError]] = []
        for side in sides:
            context, moments = self.context(), self.moments()
            try:
                body = read_side(side, context)
                expand = Expansion(self.scope.notation.definitions)
                moments(expand(body))
                self.require_related(expand)
            except InputError as error:
                faults.append((None, error))
                continue
            if not (doubts := context.doubts + expand.doubts + _guessed(moments) + self.inherited_doubts(expand)):
                return body, None
            faults.append((body, doubts[0]))
        return min(faults, key=lambda fault: fault[0] is None)

    def inherited_doubts(self, expand: Expansion) -> list[InputError]:
        return [doubt for name in sorted(expand.used) if (doubt := self.scope.doubted.get(name))]

    def definiendum(self, tokens: Tokens, body: Term | None) -> Definiendum:
        left = read_definiendum(tokens, self.scope.symbols)
        # MSE(T) with no T on the right is about that one T.
        if (
            left
            and body
            and left.parameters
            and variables([self.scope.notation.expand(body)]).isdisjoint(left.parameters)
        ):
            is_about_one = any(re.fullmatch("[A-Z](_.*)?|.*_(hat|bar|tilde).*", name) for name in left.parameters)
            left = None if is_about_one else left
        if left is None:
            left = Definiendum(spelled(tokens))
            self.scope.symbols.add_label(tokens, left.name)
        return left

    def undefined_left(self, tokens: Tokens) -> Definiendum | None:
        symbols = self.scope.symbols
        left = read_definiendum(tokens, symbols)
        if not left or left.name in symbols.definitions or symbols.label_at(tokens, 0)[1] == len(tokens):
            return None
        with suppress(Unreadable):
            if left.parameters and read_side(tokens, self.context()):  # phi(w) is built in
                return None
        return left

    def link(self, chain: Chain, at: int) -> Found:
        sign, (left, right) = chain.signs[at], chain.sides[at : at + 2]
        draft, context = _draft(sign, left, right), self.context()
        if at == 0 and sign == "=" and not self.doubt and (undefined := self.undefined_left(left)):
            body = self.first_readable(chain.sides[1:])[0]
            names = variables([self.scope.notation.expand(body)]) | {"e", "pi"} if body else set(right)
            if undefined.parameters or undefined.name not in names:
                self.hints.note_definition(undefined, body, self.place)
                self.scope.symbols.seen_as_functions.update([undefined.name] * bool(undefined.parameters))
                return self.unread(draft, Unreadable(f"{undefined.name} is not defined: {_DEFINITION}"))
            context.doubts.append(Unreadable(f"it is neither an identity nor a definition of {undefined.name}"))
        try:
            try:
                first = read_side(left, context)
            except Unreadable as error:
                if at == 0 and sign == "=" and error.name and error.name not in self.hints.lines:
                    raise Unreadable(f"{error}: {_DEFINITION}") from None
                raise
            written = Claim((relation(first, OPERATOR_OF[sign], read_side(right, context)),))
            return self.question(draft, written, context)
        except InputError as error:
            return self.unread(draft, error)

    def arrow_steps(self, passage: Passage) -> Iterator[Found]:
        solutions: dict[str, Term] = {}
        for at, arrow in enumerate(passage.arrows):
            chains, context = passage.chains[at : at + 2], self.context()
            draft = _draft(arrow, *map(_tokens_of, chains))
            try:
                before, after = (read_relation(chain, context) for chain in chains)
                before = _renamed(before, solutions)
                solutions |= self.solutions_named(before, after)
                self.note_solution(after, solutions)
                after = _renamed(after, solutions)
                relations = (after, before) if arrow == r"\impliedby" else (before, after)
                written = Claim(relations, arrow=ARROWS[arrow])
                known, brought = (variables(map(self.scope.notation.expand, chain.terms)) for chain in relations)
                if new := sorted(brought - known - self.scope.symbols.variables):
                    context.doubts.append(Unreadable(f"{new[0]} first appears after the arrow", new[0]))
                yield self.question(draft, written, context)
            except InputError as error:
                yield self.unread(draft, error)

    def solutions_named(self, before: Relation, after: Relation) -> dict[str, Term]:
        """A hat that first appears after an arrow names the solution."""
        known = variables(map(self.scope.notation.expand, before.terms))
        solutions = {}
        for name in variables(after.terms) - known - variables(before.terms) - self.scope.notation.definitions.keys():
            plain = [name.replace("_hat", "", 1), name.partition("_hat")[0]]
            if "_hat" in name and (meant := next((other for other in plain if other in known), None)):
                solutions[name] = variable(meant)
        return solutions

    def note_solution(self, statement: Relation, solutions: dict[str, Term]) -> None:
        left, *_, right = statement.terms
        is_square = left.op == "pow" and left.args[1].text == "2"
        name = left.args[0] if is_square else left
        if name.op == "var" and name.value in solutions and set(statement.operators) == {"="}:
            self.hints.note_definition(Definiendum(name.value, through="square" * is_square), right)

    def require_related(self, expand: Expansion) -> None:
        """To take the derivative of an undefined name as 0 would prove every likelihood equation."""
        for name, over in expand.unrelated.items():
            if name not in self.scope.symbols.variables:
                raise Unreadable(f"nothing says how {name} depends on {over}", name)

    def moments(self) -> Moments:
        return Moments(self.scope.laws, self.scope.symbols.variables)

    def question(self, draft: Step, written: Claim, context: Context) -> Question:
        notation, moments = self.scope.notation.assuming(self.conditions), self.moments()
        expand = Expansion(notation.definitions)
        expand.integrated = self.integrated
        expanded = written.map(expand).map(moments)
        self.require_related(expand)
        if moments.guessed & variables(expanded.terms):
            raise Unreadable(f"{min(moments.guessed)} stands both under an expectation and outside it", "E")
        self.scope.sizes |= sample_sizes(expanded.terms)
        claim = notation.conditioned(expanded)
        unbounded = self.scope.sizes & variables(claim.all_terms) - sample_sizes(claim.terms)
        at_least_one = (relation(variable(name), ">=", ONE) for name in sorted(unbounded))
        claim = replace(claim, conditions=tuple(dict.fromkeys((*claim.conditions, *at_least_one))))
        names = variables(claim.all_terms)
        doubts = context.doubts + expand.doubts + _guessed(moments) + self.inherited_doubts(expand)
        doubts += _doubts_about(claim)
        for tokens in self.unread_conditions:
            subject = split(tokens, outermost(tokens, SIGNS))[0] if "=" in tokens else tokens
            if not {name.partition("_")[0] for name in names}.isdisjoint(map(letter, subject)):
                doubts.append(Unreadable(f"the condition {spelled(tokens)} is not read"))
        doubt = self.doubt or self.scope.doubt_about(names)
        own = tuple(chain for chain in self.conditions if chain.map(notation.expand) in claim.conditions)
        draft = replace(draft, reading=str(replace(written, conditions=own).map(with_primes)))
        if doubts:
            draft = self.unread(draft, doubts[0])
        self.hints.in_use |= names - self.hints.lines.keys()
        repair = self.hints.repair(written, claim, notation, self.place)
        return Question(
            draft, claim, draft.reason or doubt, self.place, self.has_directives, repair, frozenset(unbounded)
        )

    def unread(self, draft: Step, error: InputError) -> Step:
        """The step with its cause, and the directive that would help."""
        name, reason = getattr(error, "name", ""), str(error)
        advice = self.hints.advice(name, self.place)
        if reason.endswith(_DEFINITION):
            advice = (Advice(self.place, "define"),)
        elif name in MOMENTS:
            reason += f"; say what is random with a line such as `{_SAMPLE}`, or `define` the expectation"
        elif name and not advice and name not in self.scope.notation.definitions:
            reason += f"; `let` or `define` would say what {name} is"
        elif not advice and "`" not in reason:
            reason += "; `skip` would pass over the display"
        return replace(draft, reason=reason, advice=advice)


def _draft(sign: Token, left: Tokens, right: Tokens) -> Step:
    latex = f"{spelled(left)} {sign} {spelled(right)}".strip()
    return Step(sign.place, latex, "unread", latex=latex)


def _tokens_of(chain: Chain) -> list[Token]:
    return [
        *chain.sides[0],
        *(token for sign, side in zip(chain.signs, chain.sides[1:], strict=True) for token in (sign, *side)),
    ]


def _renamed(statement: Relation, names: dict[str, Term]) -> Relation:
    return statement.map(lambda term: substitute(term, names))


def _guessed(moments: Moments) -> list[Unreadable]:
    return [Unreadable(f"the moments of {name} are not defined", "E") for name in sorted(moments.guessed)]


def _doubts_about(claim: Claim) -> list[Unreadable]:
    """Letters that often mean something other than a free real number."""
    doubts = []
    free = frozenset[str]().union(*(term.free for term in claim.terms))
    nodes = [node for term in claim.terms for node in subterms(term)]
    data = {name.rpartition("_")[0] for node in nodes if node.op in OVER_DATA for name in node.bound} - {""}
    for name in sorted(free):
        stem, _, subscript = name.rpartition("_")
        if name == "i":
            doubts.append(Unreadable("i may be the imaginary unit or an index"))
        elif name == "E":
            doubts.append(Unreadable("E may be an expectation without brackets", name))
        elif name in ("phi", "varphi", "Phi") and any(node.op in ("phi", "Phi") for node in nodes):
            doubts.append(Unreadable(f"{name} stands with no argument", name))
        elif stem in data and (split_index(name)[1] or subscript in sample_sizes(claim.terms)):
            doubts.append(Unreadable(f"{name} may be one of the data that are summed over"))
        elif name == "C" and any(term.op == "add" and term.args[-1] is variable(name) for term in claim.terms):
            doubts.append(Unreadable("C may be a constant that is left unsaid", name))
    if any(node.op == "add" and node.args[:2] == (ONE, -PI) for node in nodes):
        doubts.append(Unreadable(r"\pi is read as the constant, until `assume 0 < pi < 1` says otherwise"))
    return doubts
