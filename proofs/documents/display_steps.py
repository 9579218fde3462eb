"""The steps of one display."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofs.documents.defining import Definer
from proofs.documents.interpreting import Interpreter, doubts_about
from proofs.documents.moments import has_moments
from proofs.documents.prose import Hints
from proofs.documents.scope import Scope
from proofs.documents.steps import Advice, Found, Omission, Question, Setting, Step
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.errors import InputError
from proofs.kernel.terms import ONE, TWO, Term, substitute, variable
from proofs.syntax.definitions import (
    INDICES,
    Definiendum,
    Unreadable,
    sample_sizes,
    split_index,
    variables,
    with_primes,
)
from proofs.syntax.latex.displays import Chain, Passage
from proofs.syntax.latex.grammar import Context
from proofs.syntax.latex.statements import OPERATOR_OF, read_conditions, read_relation
from proofs.syntax.latex.tokens import Place, Token, Tokens, outermost, spelled, split
from proofs.syntax.latex.vocabulary import ARROWS, MARKED_EQUALS, MOMENTS, SIGNS, letter


def read_display(passages: Sequence[Passage], place: Place, definer: Definer, hints: Hints) -> Iterator[Found]:
    for passage in passages:
        definer.take_provisos(passage)
        reader = _PassageReader(passage, place, definer, hints)
        yield from reader.arrow_steps() if passage.arrows else reader.chain_steps(passage.chains[0])


class _PassageReader:
    def __init__(self, passage: Passage, place: Place, definer: Definer, hints: Hints) -> None:
        self.passage, self.place, self.definer, self.hints = passage, place, definer, hints
        self.scope: Scope = definer.scope
        # The variables of the integrals so far, which say what varies in [F]_a^b.
        self.integrated: list[str] = []
        self.conditions: list[Relation] = []
        self.unread_conditions: list[Tokens] = []
        for tokens in passage.conditions:
            try:
                self.conditions += read_conditions(tokens, Context(self.scope.symbols))
            except Unreadable:
                self.unread_conditions.append(tokens)
        hints.note_conditions(self.conditions)

    def chain_steps(self, chain: Chain) -> Iterator[Found]:
        if not chain.signs:
            yield self.bare_expression(chain.sides[0])
            return
        defining = self.definer.defining_signs(chain)
        for at, sign in enumerate(chain.signs):
            draft = _draft(sign, *chain.sides[at : at + 2])
            try:
                if at in defining:
                    self.hints.in_use |= variables(filter(None, [self.definer.define(chain, at)]))
                elif sign == MARKED_EQUALS:
                    yield Omission(sign.place, "not checked", "its equals sign is marked as no identity")
                elif sign in OPERATOR_OF:
                    yield self.link(draft, chain, at)
                else:
                    yield Omission(sign.place, "not checked", f"{sign} is not an exact relation")
            except InputError as error:
                yield self.unread(draft, error)

    def bare_expression(self, tokens: Tokens) -> Step | Omission:
        try:
            Interpreter(self.scope).read(tokens)
        except Unreadable as error:
            return self.unread(Step(self.place, spelled(tokens), "unread", latex=spelled(tokens)), error)
        return Omission(self.place, "not checked", "it states no relation")

    def link(self, draft: Step, chain: Chain, at: int) -> Found:
        sign, (left, right), interpreter = chain.signs[at], chain.sides[at : at + 2], Interpreter(self.scope)
        may_define = at == 0 and sign == "=" and not self.passage.doubt
        if may_define and (undefined := self.definer.undefined(left)):
            body = self.definer.first_readable(chain.sides[1:])[0]
            names = variables([self.scope.notation.expand(body)]) | {"e", "pi"} if body else set(right)
            if undefined.parameters or undefined.name not in names:
                self.hints.note_definition(undefined, body, self.place)
                self.scope.symbols.seen_as_functions.update([undefined.name] * bool(undefined.parameters))
                return self.unmarked_definition(draft, f"{undefined.name} is not defined")
            interpreter.doubt(f"it is neither an identity nor a definition of {undefined.name}")
        try:
            first = interpreter.read(left)
        except Unreadable as error:
            if may_define and error.name and error.name not in self.hints.lines:
                return self.unmarked_definition(draft, str(error))
            raise
        second = interpreter.read(right)
        is_lone_moment = has_moments(first) and not any(map(has_moments, (*first.args, second)))
        if may_define and is_lone_moment and not self.scope.laws:
            return self.unmarked_definition(draft, f"no `sample` line gives {first} a value")
        return self.question(draft, Claim((relation(first, OPERATOR_OF[sign], second),)), interpreter)

    def arrow_steps(self) -> Iterator[Found]:
        solutions: dict[str, Term] = {}
        for at, arrow in enumerate(self.passage.arrows):
            chains, interpreter = self.passage.chains[at : at + 2], Interpreter(self.scope)
            draft = _draft(arrow, *(chain.tokens for chain in chains))
            try:
                before, after = (read_relation(chain, interpreter.context) for chain in chains)
                before = _renamed(before, solutions)
                solutions |= self.solutions_named(before, after)
                self.note_solution(after, solutions)
                after = _renamed(after, solutions)
                premise, conclusion = (after, before) if arrow == r"\impliedby" else (before, after)
                given = self.names_in(premise)
                declared = {name for name in self.scope.symbols.variables if name.rpartition("_")[0] not in given}
                if new := self.names_in(conclusion) - given - declared:
                    interpreter.doubt(f"{min(new)} first appears after the arrow", min(new))
                yield self.question(draft, Claim((premise, conclusion), arrow=ARROWS[arrow]), interpreter)
            except InputError as error:
                yield self.unread(draft, error)

    def names_in(self, statement: Relation) -> set[str]:
        return variables(map(self.scope.notation.expand, statement.terms))

    def solutions_named(self, before: Relation, after: Relation) -> dict[str, Term]:
        """A hat that first appears after an arrow names the solution."""
        known, solutions = self.names_in(before), {}
        for name in variables(after.terms) - known - self.scope.notation.definitions.keys():
            plain = [name.replace("_hat", "", 1), name.partition("_hat")[0]]
            if meant := next((other for other in plain if other in known), None):
                solutions[name] = variable(meant)
        return solutions

    def note_solution(self, statement: Relation, solutions: dict[str, Term]) -> None:
        left, *_, right = statement.terms
        is_square = left.op == "pow" and left.args[1] is TWO
        name = left.args[0] if is_square else left
        if name.op == "var" and name.value in solutions and set(statement.operators) == {"="}:
            self.hints.note_definition(Definiendum(name.value, through="square" * is_square), right)

    def question(self, draft: Step, written: Claim, interpreter: Interpreter) -> Question:
        notation = self.scope.notation.assuming(self.conditions)
        interpreter.expand.integrated = self.integrated
        claim, moments = written.map(interpreter.write_out), interpreter.moments
        laws = {name: law for name in sorted(variables(claim.terms)) if (law := moments.law_of(name))}
        ranges = [chain for name, law in laws.items() for chain in law.range_of(name)]
        claim = notation.conditioned(replace(claim, conditions=(*claim.conditions, *ranges, *moments.conditions)))
        names, summed_to = variables(claim.all_terms), sample_sizes(claim.terms)
        self.scope.sizes |= summed_to | sample_sizes(moments.sums)
        sizes = names & self.scope.sizes - summed_to
        counting = [relation(variable(name), ">=", ONE) for name in sorted(sizes)]
        for fewer, more in sorted(self.scope.symbols.ordered_sizes):
            counting += [relation(variable(fewer), "<=", variable(more))] * ({fewer, more} <= names)
        claim = replace(claim, conditions=tuple(dict.fromkeys((*claim.conditions, *counting))))
        own = tuple(chain for chain in self.conditions if chain.map(notation.expand) in claim.conditions)
        draft = replace(draft, reading=str(replace(written, conditions=own).map(with_primes)))
        if doubts := [*interpreter.doubts, *doubts_about(claim), *self.doubts_from_conditions(names)]:
            draft = self.unread(draft, doubts[0])
        else:
            draft = replace(draft, reason=self.passage.doubt or self.scope.doubt_about(names))
        self.hints.in_use |= names - self.hints.lines.keys()
        repair = self.hints.repair(written, claim, notation, self.place)
        counts = sizes | names & self.scope.symbols.counts | {name for name, law in laws.items() if law.family.counts}
        counts |= names & INDICES - self.scope.symbols.variables
        return Question(draft, claim, Setting(self.place, self.hints.has_directives, frozenset(counts), repair))

    def doubts_from_conditions(self, names: set[str]) -> Iterator[Unreadable]:
        equated = variables(term for chain in self.conditions if "=" in chain.operators for term in chain.terms)
        for name in sorted(names):
            if (index := split_index(name)[1]) in equated:
                yield Unreadable(f"what is said of {index} does not reach the subscript of {name}")
        for tokens in self.unread_conditions:
            subject = split(tokens, outermost(tokens, SIGNS))[0] if "=" in tokens else tokens
            if not {name.partition("_")[0] for name in names}.isdisjoint(map(letter, subject)):
                yield Unreadable(f"the condition {spelled(tokens)} is not read")

    def unmarked_definition(self, draft: Step, cause: str) -> Step:
        return replace(draft, reason=f"{cause}: a definition? add `define`", advice=(Advice(self.place, "define"),))

    def unread(self, draft: Step, error: InputError) -> Step:
        """The step with its cause, and the directive that would help."""
        name, reason = error.name if isinstance(error, Unreadable) else "", str(error)
        advice = self.hints.advice(name, self.place)
        if advice:
            reason = reason.partition("; if ")[0] + f"; add `{advice[0].directive}` before line {advice[0].place.line}"
        elif name in MOMENTS:
            reason += "; say what is random, as in `sample X_i ~ normal(mu, sigma)`, or `define` the expectation"
        elif name and name not in self.scope.notation.definitions:
            reason += f"; `let` or `define` would say what {name} is"
        elif "`" not in reason:
            reason += "; `skip` would pass over the display"
        return replace(draft, reason=reason, advice=advice)


def _draft(sign: Token, left: Tokens, right: Tokens) -> Step:
    latex = f"{spelled(left)} {sign} {spelled(right)}".strip()
    return Step(sign.place, latex, "unread", latex=latex)


def _renamed(statement: Relation, names: dict[str, Term]) -> Relation:
    return statement.map(lambda term: substitute(term, names))
