"""Closed forms of limits and integrals, each with the chain of rewritings that proves it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from proofs.kernel.checker import open_goals
from proofs.kernel.context import Context
from proofs.kernel.derivatives import differentiated
from proofs.kernel.errors import Rejected, require
from proofs.kernel.rules.calculus import REWRITINGS, region_inside
from proofs.kernel.scale import NeedSign
from proofs.kernel.series import NeedOrder
from proofs.kernel.signs import NEGATIVE, POSITIVE
from proofs.kernel.terms import (
    BINDERS,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    OVER_DATA,
    ZERO,
    Term,
    is_infinite,
    replace,
    subterms,
)
from proofs.search import integrals
from proofs.search.algebraic import Step
from proofs.search.clock import check_time
from proofs.search.forms import expanded, factored, nodes
from proofs.search.sampling import may_be_undefined, observed
from proofs.search.solving import range_of, roots

if TYPE_CHECKING:
    from proofs.search.prover import Prover

LIMIT_ORDERS = (2, 4, 8, 14, 24)
MAX_CHAIN = 12


def first_unevaluated(term: Term) -> Term | None:
    """A limit, an integral or a binder around one, with none in its ends or its point."""
    if not term.ops & {"limit", "integral"}:
        return None
    binders = (node for node in subterms(term, into_binders=False) if node.op in BINDERS)
    return next(node for node in binders if node.ops & {"limit", "integral"})


class Evaluator:
    def __init__(self, prover: Prover) -> None:
        self.prover = prover
        self._found: dict[tuple[Context, Term], tuple[Step, Term] | Rejected] = {}
        # The methods of the rewritings that led to the term now being evaluated.
        self.chain: list[str] = []
        self.unsolved: Term | None = None

    def forget_failures(self) -> None:
        self._found = {key: found for key, found in self._found.items() if not isinstance(found, Rejected)}

    def value(self, context: Context, term: Term) -> Term:
        """The term without limits and integrals. Only a limit on its own may come out infinite."""
        while (node := first_unevaluated(term)) is not None:
            value = self._evaluated(context, node)[1]
            require(node is term or not is_infinite(value), f"{node} is infinite")
            term = replace(term, {node: value})
        return term

    def value_or_none(self, context: Context, term: Term) -> Term | None:
        try:
            return self.value(context, term)
        except Rejected:
            return None

    def likely_value(self, context: Context, term: Term) -> Term | None:
        """The value, taking for granted each sign that it needs and that has been seen to be constant."""
        for _ in range(4):
            try:
                return self.value(context, term)
            except NeedSign as need:
                if observed(context, need.term) not in (POSITIVE, NEGATIVE):
                    break
                context = context.assuming([(need.term, observed(context, need.term))])
            except Rejected:
                break
        return None

    def step(self, context: Context, node: Term) -> Step:
        return self._evaluated(context, node)[0]

    def _evaluated(self, context: Context, node: Term) -> tuple[Step, Term]:
        if (context, node) not in self._found:
            require(len(self.chain) < MAX_CHAIN, "the chain of rewritings is too long")
            self._found[context, node] = Rejected("the rewritings go round in a circle")
            try:
                self._found[context, node] = self._search(context, node)
            except Rejected as failure:
                self._found[context, node] = failure
                if not self.chain and not self.prover.open_goals and not isinstance(failure, NeedSign):
                    self.unsolved = self.unsolved or node
            except BaseException:
                del self._found[context, node]
                raise
        found = self._found[context, node]
        if isinstance(found, Rejected):
            raise found
        return found

    def _search(self, context: Context, node: Term) -> tuple[Step, Term]:
        failure = Rejected(f"no closed form was found for {node}")
        for step in self._candidates(context, node):
            check_time()
            try:
                new, premises = REWRITINGS[step["by"]](context, node, step)
                value = self._value_after(step["by"], context, new)
                is_limit = node.op == "limit" and (new is value or step["by"] == "inside")
                require(is_limit or not is_infinite(value), f"{node} diverges")
                if self.prover.solve_all(open_goals(premises)) is not None:
                    return {"rule": "evaluate", "node": node, **step}, value
            except NeedOrder:
                continue
            except Rejected as error:
                is_about_parameters = isinstance(error, NeedSign) and error.term.free <= node.free
                failure = error if is_about_parameters and not isinstance(failure, NeedSign) else failure
                if step["by"] == "limit":
                    break
        raise failure

    def _value_after(self, method: str, context: Context, term: Term) -> Term:
        self.chain.append(method)
        try:
            return self.value(context, term)
        finally:
            self.chain.pop()

    def _from_inside(self, context: Context, node: Term) -> Iterator[Step]:
        """Evaluate the body first. Where that hangs on a sign, try each side of the place where it changes."""
        body, x, *_ = context.opened(node).args
        waiting = list(regions(context, node))
        for region in islice(waiting, 12):
            try:
                if not is_infinite(value := self.value(region_inside(context, node, region)[1], body)):
                    yield {"by": "inside", "body": value, **region}
            except NeedSign as need:
                if x.value not in need.term.free and need.term.free <= node.free:
                    raise
                for root in roots(context, need.term, x.value) if node.op in ("diff", "limit") else ():
                    waiting += [{"low": MINUS_INFINITY, "high": root}, {"low": root, "high": INFINITY}]
            except Rejected:
                continue

    def _candidates(self, context: Context, node: Term) -> Iterator[Step]:
        if first_unevaluated(node.args[0]):
            yield from self._from_inside(context, node)
        elif node.op == "limit" and any(node.args[1].value in part.free for part in nodes(node.args[0], *OVER_DATA)):
            for region in regions(context, node):
                body = differentiated(context.opened(node).args[0])
                form = expanded(region_inside(context, node, region)[1], body)
                yield from [{"by": "inside", "body": form, **region}] * (not self.chain or self.chain[-1] != "inside")
        elif node.op == "limit":
            yield from ({"by": "limit", "order": order} for order in LIMIT_ORDERS[:3])
            # Parts that cancel to every order of a series cancel at once in the normal form.
            for region in regions(context, node) if "inside" not in self.chain else ():
                body = differentiated(context.opened(node).args[0])
                inner = region_inside(context, node, region)[1]
                if not may_be_undefined(inner, body):
                    yield {"by": "inside", "body": factored(inner, body).term, **region}
                    break
            yield from ({"by": "limit", "order": order} for order in LIMIT_ORDERS[3:])
        else:
            yield from integrals.rewritings(self, context, node)


def regions(context: Context, node: Term) -> Iterator[Step]:
    """Intervals over which a binder's body might have one closed form."""
    if node.op in OVER_DATA or node.op == "integral":
        yield {}
    if node.op in OVER_DATA:
        return
    point = node.args[2]
    intervals = [(MINUS_INFINITY, INFINITY), (ZERO, INFINITY), (ONE, INFINITY), (ZERO, ONE), (MINUS_INFINITY, ZERO)]
    if point.op == "var":
        intervals.insert(0, range_of(context, point.value)[:2])
    elif not is_infinite(point):
        intervals += [(point, point + 1), (point - 1, point), (point - ONE / 100, point + ONE / 100)]
    for low, high in dict.fromkeys(intervals):
        yield {"low": low, "high": high}
