"""The answer to one claim, with its evidence."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from proofs.kernel.claims import Claim
from proofs.report.argument import Line, as_latex, as_text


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
        return [Line((self.reason,))]

    def explain(self) -> str:
        return as_text(self.argument())

    def latex(self) -> str:
        return as_latex(self.argument())


def exit_status(verdicts: Iterable[str]) -> int:
    """0 if all are proved, 1 if any is refuted, and otherwise 3."""
    seen = set(verdicts)
    return 1 if "refuted" in seen else 3 if seen - {"proved"} else 0
