"""Terms to SymPy expressions and back. No text reaches SymPy: both directions walk trees.

SymPy simplifies as it builds, so `x/x` loses its hole on the way there. Claims stay terms.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp
from flint import fmpq
from sympy.core.function import AppliedUndef

from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_claim, parse_end, parse_term
from proofs.kernel.terms import (
    EULER_GAMMA,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    OVER_DATA,
    PI,
    ZERO,
    Term,
    apply,
    indexed_by,
    number,
    product,
)
from proofs.syntax.normal_functions import Phi, Phiinv, phi

_CONSTANTS = {PI: sp.pi, EULER_GAMMA: sp.EulerGamma, INFINITY: sp.oo, MINUS_INFINITY: -sp.oo}
_SAME_NAME = "exp log sin cos tan asin atan sinh cosh tanh asinh atanh erf erfc gamma loggamma polygamma".split()
_FUNCTIONS = {name: getattr(sp, name) for name in _SAME_NAME}
_FUNCTIONS |= {"abs": sp.Abs, "phi": phi, "Phi": Phi, "Phiinv": Phiinv}
_BUILDERS: dict[str, Callable[..., sp.Expr]] = {
    **_FUNCTIONS,
    "add": sp.Add,
    "mul": sp.Mul,
    "pow": sp.Pow,
    "sqrt": sp.sqrt,
    "neg": lambda value: -value,
    "inv": lambda value: 1 / value,
    "digamma": lambda value: sp.polygamma(0, value),
    "integral": lambda body, *limits: sp.Integral(body, limits),
    "sum": lambda body, *limits: sp.Sum(body, limits),
    "prod": lambda body, *limits: sp.Product(body, limits),
    "limit": lambda body, name, point, side: sp.Limit(body, name, point, {1: "+", -1: "-", 0: "+-"}[int(side)]),
    "diff": lambda body, name, point, order: sp.Derivative(body, (name, order)).subs(name, point),
}
# SymPy's functions that the claim language spells with others, on the same real domain.
_RESPELLED: dict[type, Callable[..., Term]] = {
    sp.acos: lambda x: PI / 2 - apply("asin", x),
    sp.cot: lambda x: apply("cos", x) / apply("sin", x),
    sp.sec: lambda x: ONE / apply("cos", x),
    sp.csc: lambda x: ONE / apply("sin", x),
    sp.sech: lambda x: ONE / apply("cosh", x),
    sp.csch: lambda x: ONE / apply("sinh", x),
    sp.coth: lambda x: ONE / apply("tanh", x),
    sp.factorial: lambda x: apply("gamma", x + 1),
}
_FUNCTION_NAMES = {function: name for name, function in _FUNCTIONS.items()}
_CONSTANT_TERMS = {value: term for term, value in _CONSTANTS.items()} | {sp.E: apply("exp", ONE)}
_RANGED = {sp.Integral: "integral", sp.Sum: "sum", sp.Product: "prod"}
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


def to_sympy(term: Term | Relation | str, symbols: Mapping[str, sp.Expr] | None = None) -> Any:
    """The SymPy form of a term, a relation or an expression's text.

    A name becomes its entry in `symbols`, or else a real symbol. `x_i` under a sum becomes `x[i]`.

    >>> to_sympy("phi(w)/Phi(w)")
    phi(w)/Phi(w)
    """
    if isinstance(term, Relation):
        sides = [(to_sympy(left, symbols), to_sympy(right, symbols), op) for left, op, right in term.links]
        return sp.And(*[sp.Rel(left, right, "==" if op == "=" else op) for left, right, op in sides])
    given = dict(symbols or {})
    done: dict[Term, sp.Expr] = dict(_CONSTANTS)

    def visit(node: Term) -> sp.Expr:
        if node not in done:
            done[node] = build(node)
        return done[node]

    def build(node: Term) -> sp.Expr:
        if node.op == "num":
            return sp.Rational(int(node.value.p), int(node.value.q))
        if node.op == "var":
            return given[node.value] if node.value in given else sp.Symbol(node.value, real=True)
        if node.op in OVER_DATA:
            name, index = node.args[1].value, sp.Symbol(node.args[1].value, integer=True)
            data = {x: sp.IndexedBase(x.rpartition("_")[0], real=True)[index] for x in indexed_by(name, node.bound)}
            body = to_sympy(node.args[0], {**given, **data, name: index})
            return _BUILDERS[node.op](body, index, *map(visit, node.args[2:]))
        builder = sp.Function(node.value, real=True) if node.op == "call" else _BUILDERS[node.op]
        return builder(*map(visit, node.args))

    return visit(parse_term(term) if isinstance(term, str) else term)


def from_sympy(expression: Any) -> Term:
    """The term for a SymPy expression, laid out as one would write it by hand.

    Raises InputError for what the claim language cannot say.

    >>> from_sympy(to_sympy("-mu*sigma^(-1) + 1"))
    <1 - mu/sigma>
    """
    done: dict[sp.Basic, Term] = dict(_CONSTANT_TERMS)

    def visit(node: sp.Basic) -> Term:
        if node not in done:
            done[node] = _convert(node, visit)
        return done[node]

    return visit(sp.sympify(expression, strict=True))  # strict: Python numbers only, never text


def _convert(node: Any, visit: Callable[[sp.Basic], Term]) -> Term:
    if node.is_Rational:
        return number(fmpq(node.p, node.q))
    if node.is_Float:
        return parse_term(str(node))
    if node.is_Symbol or isinstance(node, sp.Indexed):
        return _variable(node)
    if node.is_Add:
        terms = [visit(term) for term in node.as_ordered_terms()]
        terms.insert(0, terms.pop(next((k for k, term in enumerate(terms) if term.op != "neg"), 0)))
        return Term("add", tuple(terms))
    if node.is_Mul or (node.is_Pow and node.exp.is_Rational and node.exp < 0):
        return _fraction(node, visit)
    if node.is_Pow:
        return apply("sqrt", visit(node.base)) if node.exp is sp.S.Half else visit(node.base) ** visit(node.exp)
    if node.func is sp.polygamma and node.args[0] == 0:
        return apply("digamma", visit(node.args[1]))
    if node.func is sp.zeta and len(node.args) == 1 and node.args[0].is_Integer and node.args[0] > 1:
        order = int(node.args[0]) - 1
        return apply("polygamma", order, 1) / visit((-1) ** (order + 1) * sp.factorial(order))
    if node.func in _FUNCTION_NAMES:
        return apply(_FUNCTION_NAMES[node.func], *map(visit, node.args))
    if node.func in _RESPELLED:
        return _RESPELLED[node.func](*map(visit, node.args))
    if isinstance(node, AppliedUndef):
        return Term("call", tuple(map(visit, node.args)), node.func.__name__)
    return _binder(node, visit)


def _variable(node: sp.Symbol | sp.Indexed) -> Term:
    name = node.name if node.is_Symbol else "_".join(map(str, node.args))
    try:
        term = parse_end(name)
    except InputError:
        term = ZERO
    if term.op != "var":
        raise InputError(f"the SymPy symbol {name!r} needs a name that is a variable in the claim language")
    return term


def _fraction(node: sp.Expr, visit: Callable[[sp.Basic], Term]) -> Term:
    coefficient, rest = node.as_coeff_Mul(rational=True)
    above, below = [number(abs(coefficient.p))], [number(coefficient.q)]
    for factor in sorted(rest.as_ordered_factors(), key=_place_in_product):
        if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            below.append(visit(factor.base if factor.exp == -1 else sp.Pow(factor.base, -factor.exp, evaluate=False)))
        else:
            above.append(visit(factor))
    divisor = product(below)
    term = product(above if divisor is ONE else [*above, Term("inv", (divisor,))])
    return -term if coefficient < 0 else term


def _place_in_product(factor: sp.Expr) -> int:
    """Numbers, then symbols, then brackets, then functions."""
    base = factor.base if factor.is_Pow else factor
    return 0 if base.is_Atom and base.is_number else 1 if base.is_Atom else 2 if base.is_Add else 3


def _binder(node: Any, visit: Callable[[sp.Basic], Term]) -> Term:
    if node.func in _RANGED and all(len(limits) == 3 for limits in node.limits):
        term = visit(node.function)
        for limits in node.limits:
            term = apply(_RANGED[node.func], term, *map(visit, limits))
        return term
    if isinstance(node, sp.Derivative):
        term = visit(node.expr)
        for name, order in node.variable_count:
            term = apply("diff", term, visit(name), visit(name), visit(order))
        return term
    if isinstance(node, sp.Limit):
        body, name, point, side = node.args
        sides = {"+": 1, "-": -1, "+-": 0}
        return apply("limit", visit(body), visit(name), visit(point), 0 if point.is_infinite else sides[str(side)])
    raise InputError(f"the claim language cannot say SymPy's {str(node)[:80]}")


def claim_from_sympy(statement: Any) -> Claim:
    """The claim that a SymPy relation makes. What its symbols assume, such as `positive`, become conditions.

    `Implies(conditions, relation)` adds more conditions, and `Equivalent(a, b)` is `a <=> b`.

    >>> x = sp.Symbol("x", positive=True)
    >>> str(claim_from_sympy(sp.log(x) < x))
    'log(x) < x for x > 0'
    """
    if isinstance(statement, bool | sp.logic.boolalg.BooleanAtom):
        raise InputError(f"SymPy has already reduced this relation to {statement}; build it with evaluate=False")
    if not isinstance(statement, sp.logic.boolalg.Boolean):
        raise InputError(f"a claim is text or a SymPy relation, not {type(statement).__name__}")
    conditions = _assumed(statement)
    if isinstance(statement, sp.Implies):
        premise, statement = statement.args
        conditions += sorted(map(_chain, sp.And.make_args(premise)), key=str)
    if isinstance(statement, sp.Equivalent) and len(statement.args) == 2:
        claim = Claim(tuple(map(_chain, statement.args)), tuple(conditions), "<=>")
    else:
        claim = Claim((_chain(statement),), tuple(conditions))
    return parse_claim(str(claim))  # the parser holds the limits on orders, sums and infinities


def _chain(statement: Any) -> Relation:
    if isinstance(statement, sp.core.relational.Relational):
        return relation(from_sympy(statement.lhs), statement.rel_op.replace("==", "="), from_sympy(statement.rhs))
    if isinstance(statement, sp.And) and all(hasattr(link, "lts") for link in statement.args):
        rising = {link.lts: link for link in statement.args}
        terms = list(set(rising) - {link.gts for link in statement.args})[:1]
        operators = []
        while terms and (link := rising.pop(terms[-1], None)) is not None:
            terms.append(link.gts)
            operators.append(link.rel_op.replace(">", "<"))
        if len(operators) == len(statement.args):
            return Relation(tuple(map(from_sympy, terms)), tuple(operators))
    raise InputError(f"expected one relation or a chain such as a < b < c, not {str(statement)[:80]}")


def _assumed(statement: sp.Basic) -> list[Relation]:
    """The conditions that the symbols carry. One that cannot be stated could make a counterexample wrong."""
    data = statement.atoms(sp.Indexed)
    counts = {limits[2] for node in statement.atoms(sp.Sum, sp.Product) for limits in node.limits}
    free = {symbol for symbol in statement.free_symbols if symbol.is_Symbol and not isinstance(symbol, sp.Indexed)}
    free -= {datum.base.label for datum in data}
    every = statement.atoms(sp.Symbol)
    if len({_variable(symbol) for symbol in every}) < len(every):
        raise InputError("two different SymPy symbols have one name; give them the same assumptions or two names")
    conditions = []
    for symbol in sorted(free | data, key=str):
        is_restricted = symbol.is_integer or symbol.is_rational or symbol.is_irrational or symbol.is_zero
        if (is_restricted and symbol not in counts) or symbol.is_real is False:
            raise InputError(f"variables range over the reals: of what {symbol} assumes, only a sign can be kept")
        if sign := next((op for name, op in _SIGNS.items() if getattr(symbol, f"is_{name}")), None):
            conditions.append(relation(_variable(symbol), sign, ZERO))
    return conditions
