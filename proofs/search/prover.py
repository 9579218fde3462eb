"""Search backward from a goal: propose a step, let the kernel say what is left, and go on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from math import inf

from flint import fmpq

from proofs.kernel.checker import premises_of
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import Goal, Holds, Sign, Theorem, Undefined, link_facts
from proofs.kernel.signs import NIL, NONZERO, within
from proofs.kernel.terms import OVER_DATA, Term, is_infinite, number
from proofs.search import algebraic, changes, classical, data, enclosing, statements, theorems, undefined
from proofs.search.algebraic import Step
from proofs.search.clock import OutOfTime, check_time
from proofs.search.evaluation import Evaluator
from proofs.search.forms import expanded, factored, is_zero
from proofs.search.sampling import ball_at, has_points, observed, strict_sign, tails_at

MAX_NESTING = 60
# How many derivatives or changes of variable a proof may take, tried in turn so that short proofs come first.
DEPTHS = (0, 1, 2, 3, 5, 8)
SHORT_PROOF_STEPS = 60
Hint = Mapping[str, Term]


class Prover:
    def __init__(self, on_hint: Callable[[Hint], None] = lambda hint: None) -> None:
        """`on_hint` hears of each point where a failed proof suggests that a goal is false."""
        self.on_hint, self.evaluator = on_hint, Evaluator(self)
        self.effort = 1
        self.proofs: dict[Goal, Step] = {}
        self.neighbourhoods: dict[tuple[Term, Term, int], tuple[int, fmpq]] = {}
        self.to_differentiate: dict[Term, str] = {}
        self.open_goals: list[Goal] = []
        # For telling the user what remains: goals that were given up, and those open when time ran out.
        self.remaining: list[Sign] = []
        self.interrupted: list[Sign] = []
        self._failed: dict[tuple[Goal, str], int] = {}
        self._mode, self._steps_left = "any", inf

    def try_harder(self) -> None:
        self.effort *= 4
        self._failed.clear()
        self.evaluator.forget_failures()

    def suspect(self, point: Mapping[str, Term | fmpq]) -> None:
        self.on_hint({name: value if isinstance(value, Term) else number(value) for name, value in point.items()})

    def suspect_near(self, goal: Sign, point: Term, side: int) -> None:
        for digits in (*range(1, 21), 25, 30, 40, 60, 100, 200, 300):
            place = number(-side * 10**digits) if is_infinite(point) else point + side * fmpq(1, 10**digits)
            self.suspect({min(goal.term.free): place})

    def solve(self, goal: Goal, depth: int | None = None) -> Step | None:
        """A proof, or None. Without a depth, the search deepens by itself."""
        if goal in self.proofs:
            return self.proofs[goal]
        if goal in self.open_goals or len(self.open_goals) > MAX_NESTING:
            return None
        if self._failed.get((goal, self._mode), -1) >= (DEPTHS[-1] if depth is None else depth):
            return None
        self.open_goals.append(goal)
        try:
            proof = self._search(goal, depth)
        except OutOfTime:
            self.interrupted += [goal] if isinstance(goal, Sign) and self._mode != "short" else []
            raise
        finally:
            self.open_goals.pop()
        if proof is not None:
            self.proofs[goal] = proof
        elif self._steps_left > 0:
            self._failed[goal, self._mode] = DEPTHS[-1] if depth is None else depth
            if isinstance(goal, Sign) and self._mode != "short" and goal not in self.remaining:
                self.remaining.append(goal)
        return proof

    def attempt(self, goal: Goal, step: Step, depth: int | None) -> Step | None:
        """The step with proofs of its premises, or None."""
        check_time()
        self._steps_left -= 1
        try:
            premises = premises_of(goal, step)
        except Rejected:
            return None
        deeper = depth if depth is None or step["rule"] not in ("monotone", "compare", "instance") else depth - 1
        proofs = self.solve_all(premises, deeper)
        return None if proofs is None else step | {"premises": proofs} if proofs else step

    def solve_all(self, goals: list[Goal], depth: int | None = None) -> list[Step] | None:
        if any(goal not in self.proofs and _looks_false(goal) for goal in goals):
            return None
        # The small premises are the quickest to fail.
        for goal in sorted(goals, key=lambda goal: goal.term.size if isinstance(goal, Sign) else 0):
            if self.solve(goal, depth) is None:
                return None
        return [self.proofs[goal] for goal in goals]

    def _first(self, goal: Goal, steps: Iterable[Step], depth: int | None) -> Step | None:
        try:
            for step in steps:
                if self._steps_left <= 0:
                    break
                if (proof := self.attempt(goal, step, depth)) is not None:
                    return proof
        except Rejected:
            pass
        return None

    def _search(self, goal: Goal, depth: int | None) -> Step | None:
        if goal.context.is_empty:
            return {"rule": "evident"}
        if goal.context.facts and self._mode != "denial" and not has_points(goal.context):
            if (proof := self._in_mode("denial", SHORT_PROOF_STEPS, lambda: self._deny(goal))) is not None:
                return proof
        if isinstance(goal, Holds):
            return self._first(goal, statements.steps(self, goal), depth)
        if isinstance(goal, Undefined):
            return self._first(goal, undefined.steps(self, goal), depth)
        if isinstance(goal, Theorem):
            return self._first(goal, theorems.steps(self, goal), depth)
        if not goal.term.free:
            return self._first(goal, self._constant_steps(goal), 1)
        if self._mode == "enclosing":
            return self._first(goal, self._enclosing_steps(goal), depth)
        if self._mode == "any" and len(goal.term.free) == 1 and not goal.term.ops & OVER_DATA:
            short = self._in_mode("short", SHORT_PROOF_STEPS * self.effort, lambda: self._deepening(goal))
            return short or self._in_mode("enclosing", inf, lambda: self._first(goal, self._enclosing_steps(goal), 0))
        if depth is None:
            proof = self._in_mode(self._mode, 400 * self.effort**2, lambda: self._deepening(goal))
            return proof or self._first(goal, enclosing.on_box(self, goal), 0)
        return self._first(goal, self._sign_steps(goal, depth), depth)

    def _in_mode(self, mode: str, steps: float, search: Callable[[], Step | None]) -> Step | None:
        outer = self._mode, self._steps_left
        self._mode, self._steps_left = mode, steps
        try:
            return search()
        finally:
            self._mode, self._steps_left = outer[0], outer[1] - (steps - self._steps_left if steps < inf else 0) / 4

    def _deepening(self, goal: Sign) -> Step | None:
        proofs = (self._first(goal, self._sign_steps(goal, depth), depth) for depth in DEPTHS if self._steps_left > 0)
        return next(filter(None, proofs), None)

    def _deny(self, goal: Goal) -> Step | None:
        for (term, signs), lemma in changes.denials(goal.context):
            self._mode = "any"
            if proof := self.attempt(Sign(goal.context, term, signs), lemma, None):
                self.proofs[Sign(goal.context, term, signs)] = proof
                return self.attempt(goal, algebraic.cases(term, signs), 0)
        return None

    def _plain_steps(self, goal: Sign) -> Iterator[Step]:
        """Steps that lose nothing."""
        if goal.signs & NIL and within(observed(goal.context, goal.term), NIL) and is_zero(goal.context, goal.term):
            yield {"rule": "identity"}
        yield from algebraic.fixings(goal, goal.term.free)

    def _constant_steps(self, goal: Sign) -> Iterator[Step]:
        context, term = goal.context, goal.term
        yield from _numeric_steps(term, (256,))
        if is_zero(context, term):
            yield {"rule": "identity"}
        elif goal.signs == NIL:
            yield from classical.comparisons(goal, expanded(context, term)) if len(self.open_goals) < 12 else ()
        else:
            if (form := factored(context, term, tails_at(term, {})).term).size != term.size:
                yield algebraic.combine(form, [(form, goal.signs)])
            yield from _numeric_steps(term, (1024, 8192, 65536))

    def _enclosing_steps(self, goal: Sign) -> Iterator[Step]:
        yield from self._plain_steps(goal)
        if len(goal.term.free) != 1 or goal.signs == NIL:
            return
        if goal.signs == NONZERO and (sign := strict_sign(goal.context, goal.term)):
            yield algebraic.combine(goal.term, [(goal.term, sign)])
            return
        yield from algebraic.corners(goal.context, [goal.term])
        yield from algebraic.by_factors(goal)
        yield from enclosing.on_line(self, goal)

    def _sign_steps(self, goal: Sign, depth: int) -> Iterator[Step]:
        context, term = goal.context, goal.term
        yield from self._plain_steps(goal)
        if depth > 0 and (name := self.to_differentiate.get(term)):
            yield from classical.monotone_steps(self, goal, name)
            return
        if goal.signs == NONZERO and (sign := strict_sign(context, term)):
            yield algebraic.combine(term, [(term, sign)])
        form = factored(context, term)
        is_polynomial = form.is_irreducible
        if goal.signs != NIL:
            if depth > 0 and len(term.free) > 1:
                yield from changes.substitutions(goal)
            if depth > 0 and not is_polynomial:
                yield from classical.comparisons(goal, term)
            yield from algebraic.by_factors(goal)
        yield from algebraic.corners(context, [term, form.term])
        if goal.signs not in (NIL, NONZERO):
            if is_polynomial:
                yield from algebraic.conjugates(goal)
                yield from algebraic.by_coefficients(goal)
                yield from algebraic.squares(goal)
                yield from data.over_data(goal) if term.ops & OVER_DATA else ()
            else:
                yield from algebraic.by_summands(goal)
        yield from algebraic.exclusions(context, term.free)
        if depth > 0 and goal.signs != NONZERO:
            if is_polynomial and goal.signs != NIL:
                yield from changes.abstractions(goal)
            yield from classical.differentiations(self, goal, is_polynomial)
            yield from (
                classical.comparisons(goal, expanded(context, term)) if is_polynomial or goal.signs == NIL else ()
            )
            yield from changes.radicals(goal) if is_polynomial else ()
        yield from algebraic.at_roots(goal, term, sorted(term.free - context.sizes))


def _looks_false(goal: Goal) -> bool:
    if isinstance(goal, Sign):
        return goal.signs != NIL and not within(observed(goal.context, goal.term), goal.signs)
    if not isinstance(goal, Holds) or goal.arrow or any(term.ops & {"limit", "integral", "oo"} for term in goal.terms):
        return False
    try:
        return any(_looks_false(Sign(goal.context, *fact)) for fact in link_facts(goal.relations[0]))
    except Rejected:
        return True


def _numeric_steps(term: Term, precisions: Iterable[int]) -> Iterator[Step]:
    for bits in precisions:
        check_time()
        ball = ball_at(term, {}, bits)
        if ball is not None and (ball > 0 or ball < 0):
            yield {"rule": "numeric", "bits": bits}
            return
