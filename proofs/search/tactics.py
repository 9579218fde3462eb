"""The order in which steps are proposed for a sign."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from proofs.kernel.goals import Sign
from proofs.kernel.polynomials import linear_form
from proofs.kernel.signs import NIL, NONZERO, within
from proofs.kernel.terms import ONE, OVER_DATA, Term
from proofs.search import algebraic, changes, classical, comparing, data, enclosing, hypotheses, orderings
from proofs.search.algebraic import Step, combine
from proofs.search.bisection import is_boxed
from proofs.search.clock import check_time
from proofs.search.forms import expanded, factored, is_root, is_zero, polynomial_views
from proofs.search.sampling import ball_at, observed, strict_sign, tails_at

if TYPE_CHECKING:
    from proofs.search.prover import Prover


def for_constant(goal: Sign, may_compare: bool) -> Iterator[Step]:
    context, term = goal.context, goal.term
    yield from _numeric(term, (256,))
    if is_zero(context, term):
        yield {"rule": "identity"}
    elif goal.signs == NIL:
        yield from comparing.gamma_formulas(goal) if may_compare else ()
        yield from comparing.steps(goal, expanded(context, term)) if may_compare else ()
    else:
        if (form := factored(context, term, tails_at(term, {})).term).size != term.size:
            yield combine(form, [(form, goal.signs)])
        yield from _numeric(term, (1024, 8192, 65536))


def _numeric(term: Term, precisions: Iterable[int]) -> Iterator[Step]:
    for bits in precisions:
        check_time()
        ball = ball_at(term, {}, bits)
        if ball is not None and (ball > 0 or ball < 0):
            yield {"rule": "numeric", "bits": bits}
            return


def _lossless(goal: Sign) -> Iterator[Step]:
    context, term = goal.context, goal.term
    if goal.signs == NIL or (goal.signs & NIL and within(observed(context, term), NIL)):
        yield from [{"rule": "identity"}] * is_zero(context, term)
    yield from algebraic.fixings(goal, term.free)
    if goal.signs == NONZERO and (sign := strict_sign(context, term)):
        yield combine(term, [(term, sign)])


def by_enclosures(prover: Prover, goal: Sign) -> Iterator[Step]:
    """When no short proof was found."""
    yield from _lossless(goal)
    if len(goal.term.free) != 1 or goal.signs == NIL:
        yield from _by_bisection(prover, goal)
        return
    if step := next(algebraic.corners(goal.context, [goal.term]), None):
        yield step
        return
    yield from _tamed(goal)
    yield from algebraic.by_factors(goal)
    yield from enclosing.on_line(prover, goal)


def _by_bisection(prover: Prover, goal: Sign) -> Iterator[Step]:
    if is_boxed(goal):
        yield from _tamed(goal)
        yield from enclosing.on_box(prover, goal)


def _tamed(goal: Sign) -> Iterator[Step]:
    """Logarithms keep the range of a gamma function, and so the number of pieces, small."""
    if "gamma" in goal.term.ops:
        if "gamma" not in (form := expanded(goal.context, goal.term)).ops:
            yield combine(form, [(form, goal.signs)])
        yield from comparing.logarithms(goal, goal.term)


def by_argument(prover: Prover, goal: Sign, depth: int) -> Iterator[Step]:
    """`depth` is how many more derivatives the proof may take."""
    yield from _lossless(goal)
    if depth > 0 and (name := prover.to_differentiate.get(goal.term)):
        yield from classical.monotone_steps(prover, goal, name)
        return
    yield from hypotheses.steps(goal, may_deny=depth > 0)
    if goal.signs == NIL:
        yield from _for_equation(prover, goal, depth)
        return
    for step in _simplifications(goal, depth):
        yield step
        # Whatever else could be done now can be done after it, so at first nothing else is tried.
        if prover.effort == 1:
            return
    tried = set()
    for step in _for_inequality(prover, goal, depth):
        if step["rule"] == "cases":
            # Cases on a - b are cases on b - a.
            if (atoms := (frozenset(linear_form(step["term"])), len(step["cases"]))) in tried and ONE not in atoms[0]:
                continue
            tried.add(atoms)
        yield step


def _for_equation(prover: Prover, goal: Sign, depth: int) -> Iterator[Step]:
    context, term = goal.context, goal.term
    yield from algebraic.corners(context, [term, factored(context, term).term])
    yield from algebraic.exclusions(context, term.free)
    if depth > 0:
        yield from comparing.gamma_formulas(goal)
        yield from comparing.steps(goal, expanded(context, term))
        yield from classical.differentiations(prover, goal, is_polynomial=False)


def _simplifications(goal: Sign, depth: int) -> Iterator[Step]:
    context, term = goal.context, goal.term
    yield from algebraic.corners(context, [term])
    if len(term.free) > 1:
        yield from filter(None, [changes.substitution(context, term)])
        yield from comparing.logarithms(goal, term) if depth > 0 and goal.signs != NONZERO else ()


def _for_inequality(prover: Prover, goal: Sign, depth: int) -> Iterator[Step]:
    context, term = goal.context, goal.term
    form = factored(context, term)
    if depth > 0 and not form.is_irreducible and goal.signs != NONZERO:
        yield from comparing.steps(goal, term)
        yield from classical.chords(goal)
        yield from classical.as_written(prover, goal)
    yield from algebraic.by_factors(goal)
    yield from algebraic.corners(context, [form.term])
    if form.is_irreducible and goal.signs != NONZERO:
        yield from _for_polynomial(prover, goal, depth)
    else:
        yield from algebraic.by_summands(goal)
        if algebraic.factor_signs(goal, form) is None:
            yield from algebraic.exclusions(context, term.free)
            yield from algebraic.at_roots(goal, term, sorted(term.free - context.sizes))


def _for_polynomial(prover: Prover, goal: Sign, depth: int) -> Iterator[Step]:
    """The term is one irreducible polynomial in its atoms."""
    context, term = goal.context, goal.term
    atoms = polynomial_views(context, term)
    is_algebraic = all(atom.op in ("var", "sum") or is_root(atom) for atom in atoms)
    yield from algebraic.by_coefficients(goal)
    # One conjugate removes a product of roots. For a sum of them, squaring both sides needs fewer cases.
    has_one_root = any(atom.op == "sqrt" and "sqrt" not in view[0].ops for atom, view in atoms.items())
    is_simple = all(atom.args[0].op == "var" for atom in atoms if is_root(atom))
    yield from changes.radicals(goal) if is_simple and (len(term.free) > 1 or is_algebraic) else ()
    if is_algebraic and has_one_root:
        yield from algebraic.conjugates(goal)
    elif is_algebraic and depth > 0:
        yield from comparing.other_functions(goal, term)
    yield from changes.radicals(goal) if not is_simple and len(term.free) > 1 and not is_algebraic else ()
    yield from algebraic.squares(goal)
    yield from changes.sums_as_variables(goal)
    yield from data.over_data(goal) if term.ops & OVER_DATA else ()
    yield from algebraic.exclusions(context, term.free)
    yield from changes.abstractions(goal)
    if depth > 0:
        yield from orderings.steps(goal)
        yield from classical.chords(goal)
        yield from classical.differentiations(prover, goal, is_polynomial=True)
        yield from comparing.steps(goal, expanded(context, term))
        has_hard_root = any(atom.op == "sqrt" and atom.ops & {"exp", "log"} for atom in atoms)
        yield from algebraic.conjugates(goal) if has_hard_root or (is_algebraic and not has_one_root) else ()
