"""Intervals with exact ends, which may be open or infinite. Every operation rounds outward."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import arb

from proofs.kernel.signs import NEGATIVE, NIL, POSITIVE

DOWN, UP, _ZERO = arb.neg_inf(), arb.pos_inf(), arb(0)


def _below(ball: arb) -> arb:
    return ball.lower() if ball.is_finite() else DOWN


def _above(ball: arb) -> arb:
    return ball.upper() if ball.is_finite() else UP


def _opposite(end: arb) -> arb:
    return UP if end is DOWN else DOWN if end is UP else end.neg(exact=True)


class Interval(NamedTuple):
    low: arb = DOWN
    high: arb = UP
    low_open: bool = False
    high_open: bool = False
    nonzero: bool = False

    @staticmethod
    def around(ball: arb) -> Interval:
        return Interval(_below(ball), _above(ball))

    @staticmethod
    def having(signs: int) -> Interval:
        strict = not signs & NIL
        return Interval(DOWN if signs & NEGATIVE else _ZERO, UP if signs & POSITIVE else _ZERO, strict, strict, strict)

    @property
    def is_empty(self) -> bool:
        if self.low < self.high:
            return False
        return self.low > self.high or self.low_open or self.high_open or (self.nonzero and self.low.is_zero())

    @property
    def is_bounded(self) -> bool:
        return self.low is not DOWN and self.high is not UP

    @property
    def signs(self) -> int:
        if self.low > 0 or self.high < 0:
            return POSITIVE if self.low > 0 else NEGATIVE
        no_zero = self.nonzero or (self.low_open and self.low.is_zero()) or (self.high_open and self.high.is_zero())
        return (self.low < 0) * NEGATIVE | (not no_zero) * NIL | (self.high > 0) * POSITIVE

    def meet(self, other: Interval) -> Interval:
        lower = other if other.low > self.low or (other.low_open and not other.low < self.low) else self
        upper = other if other.high < self.high or (other.high_open and not other.high > self.high) else self
        return Interval(lower.low, upper.high, lower.low_open, upper.high_open, self.nonzero or other.nonzero)

    def negative(self) -> Interval:
        return Interval(_opposite(self.high), _opposite(self.low), self.high_open, self.low_open, self.nonzero)

    def plus(self, other: Interval) -> Interval:
        low, high = _below(self.low + other.low), _above(self.high + other.high)
        return Interval(low, high, self.low_open or other.low_open, self.high_open or other.high_open)

    def times(self, other: Interval) -> Interval:
        lows, highs = [], []
        for a, a_open in ((self.low, self.low_open), (self.high, self.high_open)):
            for b, b_open in ((other.low, other.low_open), (other.high, other.high_open)):
                if a.is_zero() or b.is_zero():
                    low = high = _ZERO
                    is_open = (a_open or not a.is_zero()) and (b_open or not b.is_zero())
                elif a.is_finite() and b.is_finite():
                    corner = a * b
                    low, high, is_open = _below(corner), _above(corner), a_open or b_open
                else:
                    low = high = UP if (a > 0) == (b > 0) else DOWN
                    is_open = True
                lows.append((low, is_open))
                highs.append((high, not is_open))
        # Of equal ends a closed one wins.
        (low, low_open), (high, high_closed) = min(lows), max(highs)
        return Interval(low, high, low_open, not high_closed, not (self.signs | other.signs) & NIL)

    def absolute(self) -> Interval:
        if self.low >= 0 or self.high <= 0:
            return self if self.low >= 0 else self.negative()
        high, closed = max((_opposite(self.low), not self.low_open), (self.high, not self.high_open))
        return Interval(_ZERO, high, self.nonzero, not closed)

    def image(self, function: Callable[[arb], arb], direction: int, bounds: Interval) -> Interval:
        """Under a strictly monotone function whose values lie in `bounds`."""
        ends = [(self.low, self.low_open), (self.high, self.high_open)][::direction]
        low, high = [function(end) if end.is_finite() else end for end, _ in ends]
        return Interval(_below(low), _above(high), ends[0][1], ends[1][1]).meet(bounds)

    def power(self, exponent: arb) -> Interval:
        """For non-negative values and a non-zero exponent."""
        base = self.meet(Interval(_ZERO))
        bounds = Interval(_ZERO, UP, exponent < 0 or not base.signs & NIL)
        return base.image(lambda end: end**exponent, 1 if exponent > 0 else -1, bounds)

    def whole_power(self, exponent: int) -> Interval:
        if exponent == 0:
            return Interval(arb(1), arb(1))
        if exponent % 2 == 0 or self.low >= 0:
            return self.absolute().power(arb(exponent))
        if self.high <= 0:
            return self.absolute().power(arb(exponent)).negative()
        if exponent < 0:
            return Interval(nonzero=True)
        return self.image(lambda end: end**exponent, 1, Interval(nonzero=self.nonzero))
