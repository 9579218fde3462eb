"""The standard normal density, distribution function and quantile as SymPy functions.

They are classes of our own so that SymPy cannot turn them into erf, which cancels in the tails.
"""

from __future__ import annotations

import mpmath
import sympy as sp


class _RealFunction(sp.Function):
    nargs = 1

    def _eval_is_real(self) -> bool | None:
        return self.args[0].is_real or None

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        argument = self.args[0].evalf(mpmath.libmp.prec_to_dps(2 * prec))
        if not argument.is_Number:
            return None
        with mpmath.workprec(2 * prec):
            return sp.Float(self.numerically(mpmath.mpf(argument)), precision=prec)


class phi(_RealFunction):
    numerically = staticmethod(mpmath.npdf)

    @classmethod
    def eval(cls, w: sp.Expr) -> sp.Expr | None:
        if w is sp.oo or w is -sp.oo:
            return sp.S.Zero
        return 1 / sp.sqrt(2 * sp.pi) if w is sp.S.Zero else None

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return -self.args[0] * self

    def _eval_is_positive(self) -> bool | None:
        return self._eval_is_real()

    def _eval_rewrite_as_exp(self, w: sp.Expr, **_: object) -> sp.Expr:
        return sp.exp(-(w**2) / 2) / sp.sqrt(2 * sp.pi)


class Phi(_RealFunction):
    numerically = staticmethod(mpmath.ncdf)

    @classmethod
    def eval(cls, w: sp.Expr) -> sp.Expr | None:
        return {-sp.oo: sp.S.Zero, sp.S.Zero: sp.S.Half, sp.oo: sp.S.One}.get(w)

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return phi(self.args[0])

    def _eval_is_positive(self) -> bool | None:
        return self._eval_is_real()


class Phiinv(_RealFunction):
    @staticmethod
    def numerically(p: mpmath.mpf) -> mpmath.mpf:
        with mpmath.extraprec(max(0, -mpmath.mag(p))):  # 2*p - 1 must keep the digits of a tiny p
            return mpmath.sqrt(2) * mpmath.erfinv(2 * p - 1)

    @classmethod
    def eval(cls, p: sp.Expr) -> sp.Expr | None:
        return p.args[0] if isinstance(p, Phi) else sp.S.Zero if p is sp.S.Half else None

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return 1 / phi(self)
