"""Derived formulas as NumPy functions, so that a paper's experiments run what its proofs are about."""

from collections.abc import Callable
from typing import Any

from numerics.compiler import compile_trees
from proofs.models.model import as_formula
from proofs.syntax.trees import to_tree


def compiled(formula: Any, /, *names: str, **fixed: float) -> Callable[..., Any]:
    """A tail-safe function of `names`, the other variables being `fixed`. The formula is text, a term or SymPy.

    >>> float(compiled("a*x^2", "x", a=2)(3))
    18.0
    """
    evaluate = compile_trees([to_tree(as_formula(formula))], [*names, *fixed])
    return lambda *values: evaluate(*values, *fixed.values())[0]
