"""The one table of functions that compiled trees may call: each one's NumPy form and its derivative."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from numerics.algebra import HALF, MINUS_ONE, ONE, TWO, ZERO, Tree, add, call, div, mul, neg, power, sub

# A float or an array of them: compiled code takes either, and NumPy's own types cannot say so.
Values = Any

_ROOT_TWO_PI = math.sqrt(2 * math.pi)
_ROOT_HALF = math.sqrt(0.5)
_EXP_SERIES = 1 / special.factorial(np.arange(11, 1, -1))
_ODD = np.arange(11, 0, -2)
_STIRLING = special.bernoulli(12)[_ODD + 1] / (_ODD * (_ODD + 1))


def _patched(result: Values, w: Values, is_far: Values, exact: Callable[[Values], Values]) -> Values:
    """`result`, with `exact(w)` wherever w is so far out that the quick formula loses digits."""
    if not isinstance(result, np.ndarray):
        return exact(w) if is_far else result
    if (far := is_far.nonzero())[0].size:
        result[far] = exact(w[far])
    return result


def phi(w: Values) -> Values:
    return np.exp(-0.5 * w * w) / _ROOT_TWO_PI


def _scaled_hazard(w: Values) -> Values:
    return (2 / _ROOT_TWO_PI) / special.erfcx(w * _ROOT_HALF)


def hazard(w: Values) -> Values:
    """phi(w)/(1 - Phi(w)). The plain ratio takes a third of the time on long arrays, and is as good up to 5."""
    if getattr(w, "size", 1) < 400:
        return _scaled_hazard(w)
    return _patched(phi(w) / special.ndtr(-w), w, w > 5, _scaled_hazard)


def _far_excess(w: Values) -> Values:
    fraction = w
    for k in range(12, 1, -1):  # Laplace's continued fraction: 12 terms give 16 digits from w = 20
        fraction = w + k / fraction
    return 1 / fraction


def _excess(w: Values, hazard_at_w: Values) -> Values:
    return _patched(hazard_at_w - w, w, w > 20, _far_excess)


def _log_tail(w: Values, hazard_at_w: Values) -> Values:
    # A likelihood needs the hazard anyway, and a logarithm costs a tenth of a second special function.
    return _patched(-0.5 * w * w - np.log(_ROOT_TWO_PI * hazard_at_w), w, w < -3.5, lambda far: special.log_ndtr(-far))


def _log_gompertz(z: Values) -> Values:
    rate = np.exp(z)
    return np.where(z < 0, z + np.log(special.exprel(-rate)), np.log1p(-np.exp(-rate)))[()]


def _gompertz_curvature(z: Values, slope: Values) -> Values:
    return slope * (1 - slope - np.exp(np.minimum(z, 700)))


def _polygamma(order: Values, a: Values) -> Values:
    return (-1) ** (order + 1) * special.gamma(order + 1) * special.zeta(order + 1, a) if order else special.digamma(a)


def _exp_excess(u: Values, rise: Values) -> Values:
    return _patched(rise - u, u, abs(u) < 0.1, lambda near: near * near * np.polyval(_EXP_SERIES, near))


def _gamma_peak(order: int, log_a: Values) -> Values:
    """a*log(a) - a - log(gamma(a)), or its first or second derivative in log(a). Stirling's series serves from 20."""

    def series(far: Values) -> Values:
        leading = (far / 2 - math.log(_ROOT_TWO_PI), 0.5, 0)[order]
        return leading - np.exp(-far) * np.polyval(_STIRLING * (-_ODD) ** order, np.exp(-2 * far))

    a = np.exp(log_a)
    if order:  # At a + 1 these functions have no pole to overflow at.
        value = a * (log_a - special.digamma(a + 1)) + (1 if order == 1 else a - a * a * special.zeta(2, a + 1))
    else:
        value = a * (log_a - 1) + log_a - special.gammaln(a + 1)
    return _patched(value, log_a, a > 20, series)


@dataclass(frozen=True)
class Primitive:
    """`slope` is the derivative in the last argument. `reuses` names a value that `evaluate` also takes."""

    evaluate: Callable[..., Values]
    slope: Callable[..., Tree] | None = None
    reuses: Callable[[Tree], Tree] | None = None


def _inverse_root(a: Tree) -> Tree:
    return power(a, neg(HALF))


def _square(a: Tree) -> Tree:
    return power(a, TWO)


PRIMITIVES = {
    # Calls a function that arrives as an argument, such as the sum over a sample's rows.
    "apply": Primitive(operator.call),
    "pi": Primitive(lambda: np.float64(np.pi)),
    "euler_gamma": Primitive(lambda: np.float64(np.euler_gamma)),
    "exp": Primitive(np.exp, lambda a: ("exp", a)),
    "expm1": Primitive(np.expm1, lambda a: ("exp", a)),
    "log": Primitive(np.log, lambda a: div(ONE, a)),
    "log1p": Primitive(np.log1p, lambda a: div(ONE, add(ONE, a))),
    "abs": Primitive(np.abs, lambda a: ("sign", a)),
    "sign": Primitive(np.sign, lambda a: ZERO),
    "sin": Primitive(np.sin, lambda a: ("cos", a)),
    "cos": Primitive(np.cos, lambda a: neg(("sin", a))),
    "tan": Primitive(np.tan, lambda a: add(ONE, _square(("tan", a)))),
    "asin": Primitive(np.arcsin, lambda a: _inverse_root(sub(ONE, _square(a)))),
    "atan": Primitive(np.arctan, lambda a: div(ONE, add(ONE, _square(a)))),
    "sinh": Primitive(np.sinh, lambda a: ("cosh", a)),
    "cosh": Primitive(np.cosh, lambda a: ("sinh", a)),
    "tanh": Primitive(np.tanh, lambda a: div(ONE, _square(("cosh", a)))),
    "asinh": Primitive(np.arcsinh, lambda a: _inverse_root(add(ONE, _square(a)))),
    "atanh": Primitive(np.arctanh, lambda a: div(ONE, sub(ONE, _square(a)))),
    "erf": Primitive(special.erf, lambda a: mul(TWO, _inverse_root(("pi",)), ("exp", neg(_square(a))))),
    "gamma": Primitive(special.gamma, lambda a: mul(("gamma", a), call("digamma", a))),
    "loggamma": Primitive(special.gammaln, lambda a: call("digamma", a)),
    "polygamma": Primitive(_polygamma, lambda order, a: ("polygamma", add(order, ONE), a)),
    "phi": Primitive(phi, lambda a: neg(mul(a, call("phi", a)))),
    "Phi": Primitive(special.ndtr, lambda a: call("phi", a)),
    "Phiinv": Primitive(special.ndtri, lambda a: div(ONE, call("phi", ("Phiinv", a)))),
    # log(1 - Phi(w))
    "log_tail": Primitive(_log_tail, lambda a: neg(("hazard", a)), lambda a: ("hazard", a)),
    "hazard": Primitive(hazard, lambda a: mul(("hazard", a), ("excess", a))),
    # hazard(w) - w, the mean excess of a standard normal over w
    "excess": Primitive(_excess, lambda a: add(mul(("hazard", a), ("excess", a)), MINUS_ONE), lambda a: ("hazard", a)),
    "expit": Primitive(special.expit, lambda a: mul(("expit", a), ("expit", neg(a)))),
    "log_expit": Primitive(special.log_expit, lambda a: ("expit", neg(a))),
    # log(1 - exp(-exp(z))), the lower tail of every law given by its cumulative hazard, and its two derivatives
    "log_gompertz": Primitive(_log_gompertz, lambda a: ("gompertz_slope", a)),
    "gompertz_slope": Primitive(lambda z: 1 / special.exprel(np.exp(z)), lambda a: ("gompertz_curvature", a)),
    "gompertz_curvature": Primitive(_gompertz_curvature, None, lambda a: ("gompertz_slope", a)),
    # exp(u) - 1 - u, and its derivative exp(u) - 1 under a name that the algebra leaves alone
    "exp_excess": Primitive(_exp_excess, lambda a: ("exp_rise", a), lambda a: ("exp_rise", a)),
    "exp_rise": Primitive(np.expm1, lambda a: add(ONE, ("exp_rise", a))),
    "gamma_peak": Primitive(partial(_gamma_peak, 0), lambda a: ("gamma_peak_slope", a)),
    "gamma_peak_slope": Primitive(partial(_gamma_peak, 1), lambda a: ("gamma_peak_curvature", a)),
    "gamma_peak_curvature": Primitive(partial(_gamma_peak, 2)),
}
