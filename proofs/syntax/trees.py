"""Terms as nested tuples, the one thing that crosses from `proofs` to `numerics`."""

from typing import Any

from proofs.kernel.terms import Term, subterms

Tree = tuple[Any, ...]


def to_tree(term: Term) -> Tree:
    """`("num", p, q)`, `("var", name)`, or `(op, *arguments)` with the ops and arguments of a term."""
    trees: dict[Term, Tree] = {}
    for node in subterms(term):
        if node.op == "num":
            trees[node] = ("num", int(node.value.p), int(node.value.q))
        elif node.op == "var":
            trees[node] = ("var", node.value)
        else:
            trees[node] = (node.op, *[trees[arg] for arg in node.args])
    return trees[term]
