"""What the kernel believes about each function, as formulas in `z`.

Sources are sections of the NIST Digital Library of Mathematical Functions (DLMF). Every function is
continuous on its domain and analytic wherever its `domain` and `smooth` conditions hold strictly.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import factorial, inf

from flint import acb, arb, ctx, fmpq

from proofs.kernel.parser import parse_end
from proofs.kernel.signs import NONNEGATIVE, NONZERO, POSITIVE
from proofs.kernel.terms import Term, substitute

MAX_GAMMA_BITS = 16_384


@dataclass(frozen=True)
class Function:
    source: str
    derivative: str
    ball: Callable[[arb], arb]
    # Defined exactly where this expression has these signs.
    domain: tuple[str, int] | None = None
    # The same function in more basic ones, on its whole domain.
    definition: str | None = None
    # 1 or -1 if it strictly increases or decreases on its whole domain, between the bounds of `image`.
    direction: int = 0
    image: tuple[float, float] = (-inf, inf)
    # Where an increasing function is 0.
    root: str | None = None
    # f(c - z) = total - f(z), as (c, total).
    symmetry: tuple[int, int] | None = None
    values: tuple[tuple[str, str], ...] = ()


def _erfc(z: arb) -> arb:
    # Arb loses all relative accuracy on a large inexact ball, and erfc is monotone.
    return z.erfc() if abs(z) < 100 else z.lower().erfc().union(z.upper().erfc())


def _capped(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """Arb cannot be interrupted, and needs minutes for the gamma family at the highest precisions."""

    def ball(z: arb) -> arb:
        with ctx.workprec(min(ctx.prec, MAX_GAMMA_BITS)):
            return function(z)

    return ball


def _normal_density(z: arb) -> arb:
    return (-z * z / 2).exp() / (2 * arb.pi()).sqrt()


def _odd(
    source: str,
    derivative: str,
    ball: Callable[[arb], arb],
    definition: str | None,
    domain: tuple[str, int] | None = None,
    bound: float = inf,
    values: tuple[tuple[str, str], ...] = (),
) -> Function:
    return Function(source, derivative, ball, domain, definition, 1, (-bound, bound), "0", (0, 0), values)


# Positive except at 0, -1, -2, ...
NO_POLE = ("abs(sin(pi*z)) + z + abs(z)", POSITIVE)
_TANGENTS = (("1", "pi/4"), ("sqrt(3)", "pi/3"), ("1/sqrt(3)", "pi/6"))
_SINES = (("1", "pi/2"), ("1/2", "pi/6"), ("1/sqrt(2)", "pi/4"), ("sqrt(3)/2", "pi/3"))

FUNCTIONS = {
    "exp": Function("4.2", "exp(z)", arb.exp, direction=1, image=(0, inf)),
    "log": Function("4.2", "1/z", arb.log, ("z", POSITIVE), direction=1, root="1"),
    "sqrt": Function("4.2", "1/(2*sqrt(z))", arb.sqrt, ("z", NONNEGATIVE), "z^(1/2)"),
    "abs": Function("1.2", "abs(z)/z", abs),
    "sin": Function("4.20", "cos(z)", arb.sin),
    "cos": Function("4.20", "-sin(z)", arb.cos),
    "tan": Function("4.20", "1 + tan(z)^2", arb.tan, ("cos(z)", NONZERO), "sin(z)/cos(z)"),
    "asin": _odd("4.24", "1/sqrt(1 - z^2)", arb.asin, None, ("(1 - z)*(1 + z)", NONNEGATIVE), values=_SINES),
    "atan": _odd("4.24", "1/(1 + z^2)", arb.atan, None, bound=1.5708, values=_TANGENTS),
    "sinh": _odd("4.28", "cosh(z)", arb.sinh, "(exp(z) - exp(-z))/2"),
    "cosh": Function("4.28", "sinh(z)", arb.cosh, definition="(exp(z) + exp(-z))/2"),
    "tanh": _odd("4.28", "1/cosh(z)^2", arb.tanh, "1 - 2/(exp(2*z) + 1)", bound=1),
    "asinh": _odd("4.37", "1/sqrt(1 + z^2)", arb.asinh, "log(z + sqrt(1 + z^2))"),
    "atanh": _odd("4.37", "1/(1 - z^2)", arb.atanh, "log((1 + z)/(1 - z))/2", ("(1 - z)*(1 + z)", POSITIVE)),
    "phi": Function("7.1", "-z*phi(z)", _normal_density, definition="exp(-z^2/2)/sqrt(2*pi)"),
    "Phi": Function(
        "7.1", "phi(z)", lambda z: _erfc(-z / arb(2).sqrt()) / 2, direction=1, image=(0, 1), symmetry=(0, 1)
    ),
    "Phiinv": Function(
        "7.17",
        "1/phi(Phiinv(z))",
        lambda z: -arb(2).sqrt() * (2 * z).erfcinv(),
        ("z*(1 - z)", POSITIVE),
        direction=1,
        root="1/2",
        symmetry=(1, 0),
    ),
    "erf": _odd("7.2", "2*exp(-z^2)/sqrt(pi)", arb.erf, "2*Phi(sqrt(2)*z) - 1", bound=1),
    "erfc": Function("7.2", "-2*exp(-z^2)/sqrt(pi)", _erfc, None, "2*Phi(-sqrt(2)*z)", -1, (0, 2), symmetry=(0, 2)),
    "gamma": Function(
        "5.2", "gamma(z)*digamma(z)", _capped(arb.gamma), NO_POLE, values=(("1", "1"), ("1/2", "sqrt(pi)"))
    ),
    "loggamma": Function(
        "5.2", "digamma(z)", _capped(arb.lgamma), ("z", POSITIVE), values=(("1", "0"), ("1/2", "log(pi)/2"))
    ),
    "digamma": Function("5.2", "polygamma(1, z)", _capped(arb.digamma), NO_POLE, "polygamma(0, z)"),
}

# DLMF 5.4.12, 5.4.13, 5.15.2 and 5.15.3, by order.
POLYGAMMA_VALUES = {
    0: (("1", "-euler_gamma"), ("1/2", "-euler_gamma - 2*log(2)")),
    1: (("1", "pi^2/6"), ("1/2", "pi^2/2")),
    2: (("1/2", "7*polygamma(2, 1)"),),
    3: (("1", "pi^4/15"), ("1/2", "pi^4")),
}
# asin in terms of atan, on all of [-1, 1] (DLMF 4.24).
ARCSINE = "2*atan(z/(1 + sqrt(1 - z^2)))"


def formula(text: str, argument: Term) -> Term:
    return substitute(parse_end(text), {"z": argument})


def polygamma_ball(order: int, z: arb) -> arb:
    if order == 0:
        return FUNCTIONS["digamma"].ball(z)
    # Arb walks from a negative argument to a positive one in steps of 1.
    return _capped(lambda z: acb(z).polygamma(order).real)(z) if z > -100_000 else arb.nan()


def polygamma_step(order: int) -> int:
    """The c in polygamma(n, z + 1) = polygamma(n, z) + c/z^(n + 1) (DLMF 5.15.5)."""
    return (-1) ** order * factorial(order)


def mills_coefficient(k: int) -> fmpq:
    """The coefficient of 1/z^(2k + 1) in Phi(-z)/phi(z).

    For z > 0 the error of a partial sum is at most the first term left out (DLMF 7.12(i)).
    """
    return fmpq((-1) ** k * factorial(2 * k), 2**k * factorial(k))


def stirling_coefficient(order: int, k: int) -> fmpq:
    """The coefficient of 1/z^(2k + n), k >= 1, in polygamma(n, z); n = -1 is loggamma.

    For z > 0 the error of a partial sum is at most the first term left out (DLMF 5.11(ii), and
    Alzer, Mathematics of Computation 66 (1997), Theorem 8, for every order).
    """
    return (1 if order % 2 else -1) * fmpq.bernoulli(2 * k) * factorial(2 * k + order - 1) / factorial(2 * k)
