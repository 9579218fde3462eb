"""Search backward from a goal: propose a step, let the kernel say what is left, and go on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from itertools import chain
from math import inf
from typing import Any

from flint import fmpq

from proofs.kernel.checker import premises_of
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import Goal, Holds, Sign, Theorem, Undefined, link_facts
from proofs.kernel.signs import NIL, NONZERO, within
from proofs.kernel.terms import OVER_DATA, Term, is_infinite, number
from proofs.search import algebraic, changes, statements, tactics, theorems, undefined
from proofs.search.algebraic import Step
from proofs.search.bisection import is_boxed
from proofs.search.clock import OutOfTime, check_time
from proofs.search.comparing import GAMMAS, LOGARITHM
from proofs.search.evaluation import Evaluator
from proofs.search.forms import Work
from proofs.search.sampling import has_points, observed

MAX_NESTING = 120
# How many derivatives a proof may take, tried in turn so that short proofs come first.
DEPTHS = (0, 1, 2, 4, 7, 45)
SHORT_PROOF_STEPS = 60
SEVERAL_VARIABLE_STEPS = 300
WORK_A_STEP = 250
STALL_STEPS = (12, 70)
Hint = Mapping[str, Term]


class Mode(Enum):
    ANY = "a short proof, or else enclosures"
    SHORT = "a short proof only"
    ENCLOSING = "enclosures only"
    DENIAL = "that the context has no point"


class Prover:
    def __init__(
        self, on_hint: Callable[[Hint], None] = lambda hint: None, on_stall: Callable[[], None] = lambda: None
    ) -> None:
        """`on_hint` hears of each point where a failed proof suggests that a goal is false, and `on_stall`
        is told when the proof turns out not to be easy, and again when it turns out to be hard."""
        self.on_hint, self.on_stall, self.evaluator = on_hint, on_stall, Evaluator(self)
        self.effort = 1
        self.proofs: dict[Goal, Step] = {}
        self.neighbourhoods: dict[tuple[Term, Term, int], tuple[int, fmpq]] = {}
        self.to_differentiate: dict[Term, str] = {}
        # Pieces of an integral that is being bounded; a negligible one has the function that dominates it.
        self.pieces: dict[Term, Term | None] = {}
        self.open_goals: list[Goal] = []
        # For telling the user what remains: goals that were given up, and those open when time ran out.
        self.remaining: list[Sign] = []
        self.interrupted: list[Sign] = []
        self._premises: dict[tuple[Goal, Any], list[Goal] | None] = {}
        self._failed: dict[tuple[Goal, Mode], int] = {}
        self._mode, self._steps_left, self._work_charged = Mode.ANY, inf, 0

    def try_harder(self) -> None:
        self.effort *= 4
        self._failed.clear()
        self.evaluator.forget_failures()

    def suspect(self, point: Mapping[str, Term | fmpq]) -> None:
        self.on_hint({name: value if isinstance(value, Term) else number(value) for name, value in point.items()})

    def suspect_near(self, goal: Sign, point: Term, side: int) -> None:
        for digits in (*range(1, 21), 25, 30, 40, 60, 100, 200, 300, 1000):
            place = number(-side * 10**digits) if is_infinite(point) else point + side * fmpq(1, 10**digits)
            self.suspect({min(goal.term.free): place})

    def solve(self, goal: Goal, depth: int | None = None) -> Step | None:
        """A proof, or None. Without a depth, the search deepens by itself."""
        if goal in self.proofs:
            return self.proofs[goal]
        if goal in self.open_goals or len(self.open_goals) > MAX_NESTING:
            return None
        is_whole = depth is None or (self._mode is Mode.ANY and _is_on_line(goal))
        reach = DEPTHS[-1] + 1 if is_whole or depth is None else depth
        if self._failed.get((goal, self._mode), -1) >= reach:
            return None
        self.open_goals.append(goal)
        try:
            proof = self._search(goal, depth)
        except OutOfTime:
            self.interrupted += [goal] if isinstance(goal, Sign) and self._mode is not Mode.SHORT else []
            raise
        finally:
            self.open_goals.pop()
        if proof is not None:
            self.proofs[goal] = proof
        elif self._steps_left > 0:
            self._failed[goal, self._mode] = reach
            if isinstance(goal, Sign) and (is_whole or self._mode is Mode.ENCLOSING):
                self.remaining.append(goal)
        return proof

    def attempt(self, goal: Goal, step: Step, depth: int | None) -> Step | None:
        """The step with proofs of its premises, or None."""
        check_time()
        key = (goal, _frozen(step))
        if key not in self._premises:
            self._steps_left -= 1
            try:
                self._premises[key] = premises_of(goal, step)
            except Rejected:
                self._premises[key] = None
            if len(self._premises) in STALL_STEPS:
                self.on_stall()
        premises = self._premises[key]
        is_deeper = (
            step["rule"] in ("monotone", "chord", "compare", "formula") and step.get("function") is not LOGARITHM
        )
        deeper = depth - 1 if depth and is_deeper else depth
        proofs = None if premises is None else self.solve_all(premises, deeper)
        return None if proofs is None else step | {"premises": proofs} if proofs else step

    def solve_all(self, goals: list[Goal], depth: int | None = None) -> list[Step] | None:
        if any(
            goal not in self.proofs and _looks_false(goal, self.effort) and not goal.context.is_empty for goal in goals
        ):
            return None
        # The small premises are the quickest to fail.
        for goal in sorted(goals, key=lambda goal: goal.term.size if isinstance(goal, Sign) else 0):
            if self.solve(goal, depth) is None:
                return None
        return [self.proofs[goal] for goal in goals]

    def _first(self, goal: Goal, steps: Iterable[Step], depth: int | None) -> Step | None:
        try:
            for step in steps:
                self._steps_left -= (Work.done - self._work_charged) / WORK_A_STEP
                self._work_charged = Work.done
                if self._steps_left <= 0:
                    break
                if (proof := self.attempt(goal, step, depth)) is not None:
                    return proof
        except (Rejected, ArithmeticError):
            pass
        return None

    def _search(self, goal: Goal, depth: int | None) -> Step | None:
        if goal.context.is_empty:
            return {"rule": "evident"}
        is_unseen = goal.context.facts and self._mode is not Mode.DENIAL and not has_points(goal.context)
        if is_unseen and (proof := self._in_mode(Mode.DENIAL, SHORT_PROOF_STEPS, lambda: self._deny(goal))):
            return proof
        if isinstance(goal, Holds):
            return self._first(goal, statements.steps(self, goal), depth)
        if isinstance(goal, Undefined):
            return self._first(goal, undefined.steps(self, goal), depth)
        if isinstance(goal, Theorem):
            return self._first(goal, theorems.steps(self, goal), depth)
        if not goal.term.free:
            return self._first(goal, tactics.for_constant(goal, len(self.open_goals) < 12), 1)
        if self._mode is not Mode.DENIAL and (step := self._generalisation(goal)):
            proof = self.attempt(goal, step, depth)
            if proof or self.effort == 1:
                return proof
        if proof := self._first(goal, changes.quantiles(goal), depth):
            return proof
        if self._mode is Mode.ENCLOSING:
            return self._enclose(goal)
        if self._mode is Mode.ANY and _is_on_line(goal):
            short = self._in_mode(Mode.SHORT, SHORT_PROOF_STEPS * self.effort, lambda: self._deepening(goal))
            return short or self._in_mode(Mode.ENCLOSING, inf, lambda: self._enclose(goal))
        if depth is None:
            steps = SEVERAL_VARIABLE_STEPS * self.effort**2
            # Bisection can settle only a margin that is never 0, and then there is less to hope of an argument.
            if is_boxed(goal) and not observed(goal.context, goal.term) & NIL:
                steps //= 8
            proof = self._in_mode(self._mode, steps, lambda: self._deepening(goal))
            return proof or self._in_mode(Mode.ENCLOSING, inf, lambda: self._enclose(goal))
        return self._first(goal, tactics.by_argument(self, goal, depth), depth)

    def _generalisation(self, goal: Sign) -> Step | None:
        """A step that loses nothing, so far as can be seen: the goal without an absolute value or idle facts."""
        # A fact that a split into cases has just added is not idle.
        is_case = any(isinstance(outer, Sign) and outer.term is goal.term for outer in self.open_goals[-2:-1])
        try:
            return next(chain(algebraic.absolute_values(goal), () if is_case else changes.generalisations(goal)), None)
        except Rejected:
            return None

    def _enclose(self, goal: Sign) -> Step | None:
        return self._first(goal, tactics.by_enclosures(self, goal), 0)

    def _in_mode(self, mode: Mode, steps: float, search: Callable[[], Step | None]) -> Step | None:
        outer = self._mode, self._steps_left
        self._mode, self._steps_left, self._work_charged = mode, steps, Work.done
        try:
            return search()
        finally:
            self._mode, self._steps_left = outer

    def _deepening(self, goal: Sign) -> Step | None:
        # Differentiating never removes a gamma function, so more of it seldom helps.
        is_gamma = self._mode is Mode.SHORT and self.effort == 1 and goal.term.ops & GAMMAS
        for depth in DEPTHS[: 2 if is_gamma else -1 if self.effort == 1 else None]:
            if self._steps_left > 0 and (proof := self._first(goal, tactics.by_argument(self, goal, depth), depth)):
                return proof
        return None

    def _deny(self, goal: Goal) -> Step | None:
        for (term, signs), lemma in changes.denials(goal.context):
            self._mode = Mode.ANY
            if proof := self.attempt(Sign(goal.context, term, signs), lemma, None):
                self.proofs[Sign(goal.context, term, signs)] = proof
                return self.attempt(goal, algebraic.cases(term, signs), 0)
        return None


def _is_on_line(goal: Goal) -> bool:
    return isinstance(goal, Sign) and len(goal.term.free) == 1 and not goal.term.ops & OVER_DATA


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple([(key, _frozen(item)) for key, item in value.items()])
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _looks_false(goal: Goal, effort: int) -> bool:
    if isinstance(goal, Sign):
        # What looks like 0 may only be very small.
        seen = observed(goal.context, goal.term) if goal.signs != NIL else 0
        return not within(seen if goal.term.free and effort == 1 else seen & NONZERO, goal.signs)
    if not isinstance(goal, Holds) or goal.arrow or any(term.ops & {"limit", "integral", "oo"} for term in goal.terms):
        return False
    try:
        return any(_looks_false(Sign(goal.context, *fact), effort) for fact in link_facts(goal.relations[0]))
    except Rejected:
        return True
