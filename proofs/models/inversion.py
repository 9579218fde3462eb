"""Solve an equation in which the unknown is written once, by undoing each operation around it."""

from proofs.kernel.terms import ONE, ZERO, Term, apply, product, total

_INVERSES = {"exp": "log", "Phi": "Phiinv", "tan": "atan", "sin": "asin", "sinh": "asinh", "tanh": "atanh"}
_INVERSES |= {inverse: function for function, inverse in _INVERSES.items()}


def solutions(name: str, side: Term, value: Term) -> list[Term]:
    """Candidates for `name` in `side = value`: two past an even power or `abs`, and none if it cannot be isolated."""
    if side.op == "var":
        return [value]
    inner = _holding(name, side)
    return (
        [found for undone in _undone(side, inner, value) for found in solutions(name, inner, undone)] if inner else []
    )


def fold(name: str, side: Term) -> Term | None:
    """The part of `side` whose sign is lost to an even power or to `abs`."""
    inner = _holding(name, side)
    return inner and (inner if _is_even(side, inner) else fold(name, inner))


def negated(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else term if term is ZERO else -term


def _holding(name: str, side: Term) -> Term | None:
    holders = [arg for arg in side.args if name in arg.free]
    return holders[0] if len(holders) == 1 else None


def _is_even(side: Term, inner: Term) -> bool:
    exponent = side.args[1].rational if side.op == "pow" and inner is side.args[0] else None
    return side.op == "abs" or (exponent is not None and exponent.q == 1 and exponent.p % 2 == 0)


def _undone(side: Term, inner: Term, value: Term) -> list[Term]:
    others = [arg for arg in side.args if arg is not inner]
    match side.op:
        case "add":
            undone = total([value, *map(negated, others)])
        case "mul":
            undone = value / product(others)
        case "neg":
            undone = negated(value)
        case "inv":
            undone = ONE / value
        case "sqrt":
            undone = value**2
        case "abs":
            undone = value
        case "pow" if inner is side.args[0]:
            undone = value ** (ONE / others[0])
        case "pow":
            undone = apply("log", value) / apply("log", others[0])
        case op if op in _INVERSES:
            undone = apply(_INVERSES[op], value)
        case _:
            return []
    return [undone, -undone] if _is_even(side, inner) else [undone]
