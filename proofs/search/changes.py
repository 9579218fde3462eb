"""Changes of variable that leave a lemma with fewer variables, or with no functions in it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import combinations, pairwise

from proofs.kernel.context import Context, Fact, context_of
from proofs.kernel.errors import Rejected
from proofs.kernel.functions import FUNCTIONS
from proofs.kernel.goals import Sign, gap
from proofs.kernel.intervals import DOWN, UP
from proofs.kernel.signs import ANY, NEGATIVE, NIL, NONNEGATIVE, NONZERO, POSITIVE, raised, signs_of, times, within
from proofs.kernel.terms import ONE, OVER_DATA, Term, fresh_name, number, replace, substitute, variable
from proofs.search.algebraic import Step, facts_as_steps
from proofs.search.forms import expanded, factored, is_linear, is_root, nodes, polynomial_views, tidy
from proofs.search.numbers import rounded
from proofs.search.sampling import ball_at, may_be_undefined, observed, related, samples, strict_sign
from proofs.search.solving import inverses, is_plainly_defined


def instance(lemma: Term, given: list[Fact], values: Mapping[str, Term]) -> Step:
    return {"rule": "instance", "lemma": lemma, "given": facts_as_steps(given), "with": dict(values)}


def bounds_of(context: Context, term: Term, name: str) -> list[Fact]:
    """What is evident about the term, said of a new variable."""
    span, x, facts = context.interval(term), variable(name), []
    for end, side, is_open in ((span.low, -1, span.low_open), (span.high, 1, span.high_open)):
        if end is not DOWN and end is not UP:
            bound = number(rounded(end, side))
            facts.append((gap(x, bound) if side < 0 else gap(bound, x), POSITIVE if is_open else NONNEGATIVE))
    return facts + [(x, NONZERO)] * (span.signs == NONZERO)


def _essential(context: Context, term: Term) -> Term:
    """The factor of unknown sign that has the most variables."""
    factors = [p for p, _ in factored(context, term).factors if context.signs(p) & NONZERO == NONZERO]
    return max(factors, key=lambda factor: len(factor.free), default=ONE)


def _may_separate(context: Context, term: Term, argument: Term, name: str) -> bool:
    """A quick numerical test: with the argument for a variable, does some other variable factor out?"""
    solution = next(inverses(context, argument, name, variable("#")), None)
    if solution is None:
        return False
    moved = substitute(term, {name: solution})
    seen = samples(context, term.free | argument.free)[:8]
    points = [{**point, "#": value} for point in seen if (value := ball_at(argument, point)) is not None]
    for other in moved.free - {"#"}:
        for first, second in pairwise(points):
            corners = [{**a, other: b[other]} for a in (first, second) for b in (first, second)]
            values = [value for corner in corners if (value := ball_at(moved, corner)) is not None]
            if len(values) == 4 and not (values[0] * values[3] - values[1] * values[2]).contains(0):
                break
        else:
            return True
    return False


def _reduced(context: Context, fact: Fact) -> Fact:
    """The fact without its factors of known sign."""
    form = factored(context, fact[0])
    unknown = [(p, k) for p, k in form.factors if context.signs(p) not in (POSITIVE, NEGATIVE)]
    if len(unknown) != 1 or abs(unknown[0][1]) != 1:
        return fact
    sign = signs_of(form.constant)
    for factor, exponent in set(form.factors) - set(unknown):
        sign = times(sign, raised(context.signs(factor), exponent))
    return unknown[0][0], times(sign, fact[1])


@lru_cache(maxsize=1024)
def substitution(context: Context, term: Term) -> Step | None:
    """Name an argument of a function, a ratio or a difference, and solve for one of its variables."""
    if term.ops & OVER_DATA:
        return None
    arguments = [node.args[-1] for node in nodes(term, *FUNCTIONS, "polygamma") if len(node.free) > 1]
    arguments.sort(key=lambda argument: -len(argument.free))
    pairs = list(combinations(map(variable, sorted(term.free)), 2))
    arguments += [x / y for x, y in pairs if context.shows(y, NONZERO)] + [x - y for x, y in pairs]
    arguments += [x * y for x, y in pairs if context.shows(y, NONZERO)]
    before = _essential(context, term)
    for argument in list(dict.fromkeys(arguments))[:24] if len(before.free) > 1 else ():
        for name in sorted(argument.free):
            try:
                if not _may_separate(context, before, argument, name):
                    continue
                found = _substituted(context, term, argument, name)
                if found and len(_essential(found[1], found[0]["lemma"]).free) < len(before.free):
                    return found[0]
            except Rejected:
                continue
            if found:
                break
    return None


def _needed(context: Context, term: Term, signs: int = 0) -> list[Fact]:
    """The fewest facts, of three choices, under which the term is defined and takes no new sign."""
    facts = [fact for fact in related(context, term.free)[1] if not fact[0].ops & OVER_DATA]
    plain = [fact for fact in facts if fact[0].size < 12]
    own = [fact for fact in plain if fact[0].free <= term.free and is_linear(fact[0])]
    own += [
        fact
        for name in sorted(term.free)
        for fact in bounds_of(context, variable(name), name)
        if not context_of(tuple(own)).shows(*fact)
    ]
    for fewer in (own, plain) if len(facts) > len(own) or set(facts) - set(own) else ():
        wider = context_of(tuple(fewer))
        if not may_be_undefined(wider, term) and within(observed(wider, term), signs or observed(context, term)):
            return fewer
    return facts


def generalisations(goal: Sign) -> Iterator[Step]:
    """Drop facts that tie the term to other variables, or that are as hard as the goal."""
    context, term = goal.context, goal.term
    names, facts = related(context, term.free)
    is_idle = any(fact.size > 25 or (len(term.free) == 1 and "abs" in fact.ops) for fact, _ in facts)
    # No sample shows that a term is never 0, unless it has one sign.
    signs = strict_sign(context, term) if goal.signs == NONZERO else goal.signs
    if (names != term.free or is_idle) and signs & NONZERO and not term.ops & OVER_DATA:
        fewer = _needed(context, term, signs)
        if set(fewer) != set(facts) and is_plainly_defined(context_of(tuple(fewer)), term):
            yield instance(term, fewer, {})


def _substituted(context: Context, form: Term, argument: Term, name: str) -> tuple[Step, Context] | None:
    new = fresh_name("w" if form.ops & {"Phi", "phi"} else "u", form.free | context.names)
    facts = _needed(context, form)
    given = [fact for fact in facts if name not in fact[0].free] + bounds_of(context, argument, new)
    general = context_of(tuple(given))
    solutions = inverses(general, argument, name, variable(new))
    solution = next((found for found in solutions if is_plainly_defined(general, found)), None)
    if solution is None:
        return None
    for term, signs in (fact for fact in facts if name in fact[0].free):
        fact = _reduced(general, (expanded(general, substitute(term, {name: solution})), signs))
        if not general.shows(*fact):
            given.append(fact)
            general = general.assuming([fact])
    lemma = tidy(general, substitute(form, {name: solution}))
    used = related(general, lemma.free)[1]
    return instance(lemma, used, {new: tidy(context, argument)}), general


def radicals(goal: Sign) -> Iterator[Step]:
    """Name the root of a variable, so that the variable is a power of the new one."""
    for atom in polynomial_views(goal.context, goal.term):
        if is_root(atom) and atom.args[0].op == "var" and not goal.term.ops & OVER_DATA:
            if found := _substituted(goal.context, goal.term, atom, atom.args[0].value):
                yield found[0]
            return


def quantiles(goal: Sign) -> Iterator[Step]:
    """Name a normal quantile, so that the probability is Phi of the new variable."""
    for node in nodes(goal.term, "Phiinv")[:1] if not goal.term.ops & OVER_DATA else ():
        if found := _substituted(goal.context, goal.term, node, min(node.free)):
            yield found[0]


def sums_as_variables(goal: Sign) -> Iterator[Step]:
    """Forget all about each sum but its range, and the facts that mention it."""
    if sums := nodes(goal.term, *OVER_DATA):
        yield from _abstracted(goal.context, goal.term, sums)


def abstractions(goal: Sign) -> Iterator[Step]:
    """Forget all about each function or sum but its range."""
    context, form = goal.context, expanded(goal.context, goal.term)
    atoms = [atom for atom in polynomial_views(context, goal.term) if atom.op != "var"]
    is_tangled = len(goal.term.free) == 1 and len(polynomial_views(context, goal.term)) > 1
    if not atoms or len(atoms) > 4 or (is_tangled and not goal.term.ops & {"sin", "cos"}):
        return
    yield from _abstracted(context, form, atoms)


def _abstracted(context: Context, form: Term, atoms: list[Term]) -> Iterator[Step]:
    names: dict[Term, Term] = {}
    for atom in atoms:
        names[atom] = variable(fresh_name("u", form.free.union(context.names, *[new.free for new in names.values()])))
    lemma = _in_atoms(context, form, names)
    given = [fact for atom, new in names.items() for fact in bounds_of(context, atom, new.value)]
    given += [(replace(term, names), signs) for term, signs in context.facts if term.size < 25 or term.ops & OVER_DATA]
    given = [fact for fact in given if not fact[0].ops & OVER_DATA and fact[1] != ANY]
    used = related(context_of(tuple(dict.fromkeys(given))), lemma.free)[1]
    if not lemma.ops & OVER_DATA:
        yield instance(lemma, used, {new.value: atom for atom, new in names.items()})


def _in_atoms(context: Context, form: Term, names: dict[Term, Term]) -> Term:
    """The form with its atoms renamed. A power of exp(a) is written exp(k*a), so it is looked for."""
    renamed = dict(names)
    for node in nodes(form, "exp"):
        for atom in (atom for atom in names if atom.op == "exp" and node not in names):
            multiple = expanded(context, node.args[0] / atom.args[0]).rational
            if multiple is not None and multiple.q == 1:
                renamed[node] = names[atom] ** multiple
    return replace(form, renamed)


def denials(context: Context) -> Iterator[tuple[Fact, Step]]:
    """To show that a context has no point: the opposite of one fact, as a lemma from the others."""
    facts = [fact for fact in context.facts if not fact[0].ops & OVER_DATA]
    for term, signs in sorted(facts, key=lambda fact: (fact[1] != NIL, is_linear(fact[0]), -facts.index(fact))):
        others = context_of(tuple(fact for fact in facts if fact != (term, signs)))
        yield (term, ANY & ~signs), instance(term, related(others, term.free)[1], {})
