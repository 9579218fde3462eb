"""The answer to one claim, with its evidence."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from proofs.kernel.claims import Claim
from proofs.report.argument import Line, as_latex, as_markdown, as_text


@dataclass(frozen=True)
class Result:
    """`verdict` is `proved`, `refuted`, `supported` or `undecided`; the first two have a certificate."""

    claim: str
    verdict: str
    parsed: Claim = field(repr=False)
    seconds: float = 0.0
    counterexample: dict[str, str] | None = None
    # Each side of the failing relation at the counterexample, as (expression, decimal).
    values: tuple[tuple[str, str], ...] = ()
    # The subexpression that has no value at the counterexample, if that is why the claim fails.
    undefined: str | None = None
    cites: tuple[str, ...] = ()
    reason: str = ""
    certificate: dict[str, Any] | None = field(default=None, repr=False)
    grid: Any = field(default=None, repr=False)

    def argument(self) -> list[Line]:
        """The proof or the refutation, worded from the certificate, or else why there is neither."""
        if self.certificate is None:
            return [Line((self.reason,))]
        from proofs.report.explain.verdicts import proof_of, refutation_of

        if self.verdict == "proved":
            return proof_of(self.parsed, self.certificate)
        return refutation_of(self.parsed, self.certificate, self.values, self.undefined)

    def explain(self, width: int = 100) -> str:
        return as_text(self.argument(), width)

    def latex(self, width: float | None = None) -> str:
        """The argument as LaTeX that needs only amsmath, for text `width` ems wide: by default, a plain article's."""
        return as_latex(self.argument(), width)

    def __str__(self) -> str:
        point = ", ".join(f"{name} = {value}" for name, value in (self.counterexample or {}).items())
        return f"{self.verdict}: {self.parsed}" + (f" (fails at {point})" if point else "")

    def _repr_latex_(self) -> str:
        from proofs.report.latex import to_latex

        return rf"$\displaystyle \text{{{self.verdict}:}}\quad {to_latex(self.parsed)}$"

    def _repr_markdown_(self) -> str:
        """Jupyter prefers this, which has the argument too."""
        return f"{self._repr_latex_()}\n\n{as_markdown(self.argument())}"


def exit_status(verdicts: Iterable[str]) -> int:
    """0 if all are proved, 1 if any is refuted, and otherwise 3."""
    seen = set(verdicts)
    return 1 if "refuted" in seen else 3 if seen - {"proved"} else 0
