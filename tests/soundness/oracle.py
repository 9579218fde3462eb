"""mpmath's opinion of a verdict: `confirmed`, `unconfirmed` or `WRONG`."""

from fractions import Fraction
from itertools import pairwise

from proofs.kernel.claims import Relation
from proofs.kernel.parser import parse_end
from proofs.kernel.terms import ZERO, apply, subterms
from tests.soundness.reference import Infinite, NoValue, Unsure, at_index, minus, mp, sign, value

CONFIRMED, UNCONFIRMED, WRONG = "confirmed", "unconfirmed", "WRONG"
SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


def _link(left, operator, right, point):
    """True, False, or None if the sides are too close to tell."""
    if "oo" in (left.op, right.op) or parse_end("-oo") in (left, right):
        limit, end = (left, right) if left.op == "limit" else (right, left)
        try:
            value(limit, point)
        except Infinite as infinite:
            return infinite.args[0] == (1 if end.op == "oo" else -1)
        return False
    gap = minus(value(left, point), value(right, point))
    try:
        return sign(gap) in SIGNS[operator]
    except Unsure:
        return None


def _all(truths):
    truths = list(truths)
    return False if False in truths else None if None in truths else True


def chain_holds(chain, point):
    return _all(_link(*link, point) for link in chain.links)


def _sums(claim):
    return [node for term in claim.all_terms for node in subterms(term) if node.op in ("sum", "prod")]


def _with_sizes(claim, point):
    return point | {"whole numbers": {name for node in _sums(claim) for name in node.args[3].free}}


def meets(claim, point):
    """True, False or None. A condition on `x_i` is tried for every datum."""
    point, truths = _with_sizes(claim, point), []
    for chain in claim.conditions:
        is_on_data = _sums(claim) and any(name.endswith("_i") for term in chain.terms for name in term.free)
        places = {int(name.split("_")[1]) for name in point if name[:2] in ("x_", "y_") and name[2:].isdigit()}
        for there in [at_index(point, "i", k) for k in places] if is_on_data else [point]:
            try:
                truths.append(chain_holds(chain, there))
            except NoValue:
                return False
            except Unsure:
                truths.append(None)
            if truths[-1] is False:
                return False
    return _all(truths)


def holds(claim, point):
    """True, False or None, at a point that meets the conditions."""
    try:
        first, *rest = [chain_holds(chain, _with_sizes(claim, point)) for chain in claim.relations]
    except NoValue:
        return False
    except Unsure:
        return None
    if not rest:
        return first
    if claim.arrow == "=>" and (first is False or rest[0]):
        return True
    return None if None in (first, *rest) else first == rest[0]


def coordinates(claim, rng, is_mild):
    """An endless supply of numbers: the claim's own and their neighbours, random ones and extreme ones."""
    constants = [node for term in claim.all_terms for node in subterms(term) if node.rational is not None]
    own = [Fraction(0), Fraction(1), *(value(node, {}) for node in constants)]
    own = [x for x in own if isinstance(x, Fraction) and (not is_mild or x == 0 or 0.01 < abs(x) < 20)]
    while True:
        kind, side = rng.random(), rng.choice((1, 1, -1))
        if kind < 0.3:
            yield side * rng.choice(own)
        elif kind < 0.5:
            yield side * rng.choice(own) + Fraction(rng.choice((1, -1)), 10 ** rng.randint(1, 2 if is_mild else 14))
        elif kind < 0.85 or is_mild:
            yield side * Fraction(rng.randint(1, 1000), rng.choice((128, 250, 1000)))
        else:
            yield side * rng.randint(1, 9) * Fraction(10) ** rng.randint(-15, 15)


def points(claim, rng, count):
    """Up to `count` points that meet the conditions."""
    ops = {op for term in claim.all_terms for op in term.ops}
    supply, sums, seen = coordinates(claim, rng, bool(ops & {"limit", "integral"})), _sums(claim), []
    count = 2 if "integral" in ops else 5 if "limit" in ops else count
    stems = {name[:-2] for node in sums for name in node.bound if "_" in name}
    for _ in range(10 * count + 30):
        point = {name: next(supply) for name in claim.variables if not name.endswith("_i")}
        point |= {name: Fraction(rng.randint(1, 3)) for node in sums for name in node.args[3].free}
        size = max((int(value(node.args[3], point)) for node in sums), default=0)
        point |= {f"{stem}_{k + 1}": next(supply) for stem in sorted(stems) for k in range(size)}
        if point not in seen and meets(claim, point):
            seen.append(point)
            yield point
            if len(seen) == count:
                return


def _judge_theorem(claim, rng):
    """Samples can show a second change of sign, a slope out of bounds, or a point with no value."""
    f, x, *rate, low, high = claim.arguments
    ends = [end for end in (low, x, high) if "oo" not in end.ops]
    inside, slope = Relation(tuple(ends), ("<",) * (len(ends) - 1)), apply("diff", f, x, x, 1)
    crossing = {"unique_root": f, "unique_maximum": slope}.get(claim.theorem, f - x)
    bounds = Relation((ZERO, slope), ("<=",)) if claim.theorem == "monotone_iteration" else Relation((f,), ())
    bounds = Relation((-rate[0], slope, rate[0]), ("<=", "<=")) if rate else bounds
    signs, sample = [], list(points(claim, rng, 40))
    for point in (sample[0] | {x.value: place} for place in sorted(point[x.value] for point in sample)):
        try:
            if chain_holds(inside, point):
                if chain_holds(bounds, point) is False:
                    return WRONG, point
                signs.append(sign(value(crossing, point)))
        except NoValue:
            return WRONG, point
        except Unsure:
            continue
    changes = sum(a != b for a, b in pairwise(filter(None, signs)))
    is_minimum = changes and claim.theorem != "unique_root" and next(filter(None, signs)) < 0
    return WRONG if changes > 1 or is_minimum else CONFIRMED if changes else UNCONFIRMED, None


def judge(claim, certificate, rng):
    """The opinion, and the point that a `WRONG` is about."""
    for bits in (256, 2500):
        with mp.workprec(bits):
            try:
                point = {name: value(parse_end(text), {}) for name, text in certificate.get("point", {}).items()}
                is_met = meets(claim, point) if claim.conditions else True
            except NoValue:
                is_met = False
            except Unsure:
                point, is_met = {}, None
            if is_met is False:
                return WRONG, certificate["point"]
            if certificate["verdict"] == "proved":
                break
            truth = holds(claim, point) if set(claim.variables) - {"x_i", "y_i"} <= set(point) else None
            if truth is not None:
                return WRONG if truth else CONFIRMED, certificate["point"]
            if any("integral" in term.ops for term in claim.terms):
                break
    if certificate["verdict"] == "refuted":
        return UNCONFIRMED, None
    if claim.theorem:
        return _judge_theorem(claim, rng)
    tried = list(points(claim, rng, 20))
    failure = next((point for point in tried if holds(claim, point) is False), None)
    return WRONG if failure is not None else CONFIRMED if tried else UNCONFIRMED, failure
