"""Check the mathematics of statistical derivations."""

from importlib import import_module
from typing import Any

# Each public name loads its module on first use, so that `prove` never waits for SymPy or NumPy.
_HOMES = {
    "InputError": "proofs.kernel.errors",
    "Model": "proofs.models.model",
    "Paper": "proofs.papers.outline",
    "NoMLE": "numerics.fitting.maximum",
    "Refusal": "proofs.models.regularity",
    "Result": "proofs.derivation.result",
    "assert_proved": "proofs.derivation.decide",
    "check": "proofs.documents.checking",
    "derive": "proofs.models.theory",
    "fit": "proofs.fitting.fits",
    "parse_latex": "proofs.syntax.latex.formula",
    "prove": "proofs.derivation.decide",
    "recheck": "proofs.derivation.certificates",
    "run_paper": "proofs.papers.run",
    "simulate": "proofs.fitting.simulation",
    "to_latex": "proofs.report.latex",
    "to_sympy": "proofs.syntax.symbolic",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'proofs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
