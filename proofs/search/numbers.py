"""Short exact numbers near approximate ones."""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb, fmpq

from proofs.kernel.functions import formula
from proofs.kernel.terms import PI, Term, number, scaled


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The fraction of least denominator in a closed interval."""
    if low <= 0:
        return fmpq(0) if high >= 0 else -simplest_between(-high, -low)
    if low.ceil() <= high:
        return fmpq(low.ceil())
    return low.floor() + 1 / simplest_between(1 / (high - low.floor()), 1 / (low - low.floor()))


def identified(low: fmpq, high: fmpq) -> Iterator[Term]:
    """Numbers that people write, in or near the interval: p/q, and it times pi, under a root or in exp or log."""
    for digits in (2, 4, 7, 30):
        ends = [low - fmpq(1, 10**digits), high + fmpq(1, 10**digits)]
        yield number(simplest_between(*ends))
        side = 1 if low > 0 else -1
        undoings = [
            (lambda x: x / arb.pi(), None),
            (arb.log, "exp(z)"),
            (arb.exp, "log(z)"),
            (lambda x: x * x, "sqrt(z)" if side > 0 else "-sqrt(z)"),
        ]
        for undo, text in undoings if abs(low) < 50 else undoings[:1]:
            images = [undo(arb(end)) for end in ends]
            if all(image.is_finite() for image in images):
                value = simplest_between(*sorted(image.mid().fmpq() for image in images))
                if value.height_bits() < 8 and value != 0:
                    yield formula(text, number(value)) if text else scaled(value, PI)


def rounded(end: arb, side: int, digits: int = 3) -> fmpq:
    """A short decimal at or beyond the exact end, on the given side."""
    if end.is_zero() or not 1e-60 < abs(end) < 1e60:
        return fmpq(0) if end * side <= 0 else fmpq(side, 10**60) if abs(end) < 1 else end.fmpq()
    unit = fmpq(10) ** (int((abs(end).log() / arb(10).log()).mid().floor().fmpq()) + 1 - digits)
    return side * (side * end.fmpq() / unit).ceil() * unit


def roundings(value: fmpq) -> Iterator[fmpq]:
    """Decimals on either side of the value, the shortest first."""
    if value and value.height_bits() < 10_000:
        magnitude = len(str(abs(value.p))) - len(str(value.q)) + 1
        for digits in range(min(value.height_bits() // 3, 80) + 1):
            unit = fmpq(10) ** (magnitude - digits)
            nearest = [(value / unit).floor() * unit, (value / unit).ceil() * unit]
            yield from sorted(nearest, key=lambda short: abs(short - value))
