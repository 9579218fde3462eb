"""For each side condition of each rule: an honest certificate is accepted, and one that skips it is not.

Every forged verdict is false, and the search supplies all the premises that are true.
"""

import pytest

from proofs import recheck
from proofs.kernel.checker import RULES
from proofs.kernel.rules.calculus import REWRITINGS
from tests.kernel.forging import forged

OPEN = {"rule": "open"}
CASES = {}


def case(name, steps, honest, false, **changes):
    """The forgery is for the claim `false`, with `changes` to the last step."""
    assert name not in CASES
    CASES[name] = (honest, steps, false, [*steps[:-1], steps[-1] | changes])


def sign(rule, **fields):
    return [OPEN, {"rule": rule, **fields}]


def refuted(*steps, point=None, **failure):
    return [{"verdict": "refuted", "point": point or {}, "relation": 0, **(failure or {"undefined": 0})}, *steps]


def evaluate(node, by, **fields):
    return [{"rule": "evaluate", "node": node, "by": by, **fields}]


def parts(*pairs):
    return [{"term": term, "is": operator} for term, operator in pairs]


# The head of a certificate.
steps = [{"verdict": "proved", "point": {"x": "1"}}]
case("witness meets the conditions", steps, "x > 0 for x > 0, x < 2", "1 > 2 for x > 0, x < 0")
case("witness is defined", steps, "x > 0 for x > 0", "1 > 2 for x^2 < 0", point={"x": "sqrt(-1)"})
case("witness is constant", steps, "x > 0 for x > 0", "1 > 2 for x > y, y > x", point={"x": "y + 1", "y": "x + 1"})
steps = refuted(point={"x": "0"}, link=0)
case("counterexample fails", steps, "x^2 > 0", "x^2 >= 0")
case("counterexample meets the conditions", steps, "x^2 > 0 for x < 1", "x^2 > 0 for x != 0")
case("counterexample is defined", steps, "x^2 > 0", "x^2 >= 0", point={"x": "sqrt(-1)"})
case("other side of an equivalence holds", steps, "x > 0 <=> x >= 0", "x > 0 <=> x^3 > 0")
case("false premise refutes nothing", steps, "x > 0 <=> x >= 0", "x > 0 => x >= 0")
steps = refuted(point={"n": "1", "x_1": "-1"}, link=0)
case("data meet the conditions", steps, "sum(x_i, i, 1, n) > 0", "sum(x_i, i, 1, n) > 0 for x_i > 0")
case("size is positive", steps, "sum(x_i, i, 1, n) > 0", "sum(1, i, 1, n) > 0", point={"n": "0"})
case("size is whole", steps, "sum(x_i, i, 1, n) > 0", "sum(1, i, 1, n) = n", point={"n": "1.5"})
for name in ("x_i", "x_n"):
    steps = refuted(point={"n": "1", "x_1": "2", name: "2"}, link=0)
    honest, false = f"sum(x_i^2, i, 1, n) <= {name}", f"sum(x_i^2, i, 1, n) >= {name}^2"
    case(f"{name} is a datum", steps, honest, false, point={"n": "1", "x_1": "2", name: "3"})

# Signs.
steps = [{"rule": "cases", "term": "x", "cases": [">", "<="]}, {"rule": "evident"}]
case("evident: no points", steps, "exp(x) > 1 for x > 0", "exp(x) > 1 for x >= 0")
case("identity: the form is 0", sign("identity"), "(x + 1)^2 = x^2 + 2*x + 1", "(x + 1)^2 = x^2 + x + 1")
case("identity: 0 is allowed", sign("identity"), "(x + 1)^2 >= x^2 + 2*x + 1", "(x + 1)^2 > x^2 + 2*x + 1")
case("identity: roots", sign("identity"), "sqrt(x^2) = abs(x)", "sqrt(x^2) = x")
case("open: definedness", sign("identity"), "x/x = 1 for x > 0", "x/x = 1 for x >= 0")
case("open: a kink", [OPEN], "diff(abs(x), x)*x = abs(x) for x != 0", "diff(abs(x), x)*x = abs(x)")
case("open: under a sum", [OPEN], "sum(1/x_i^2, i, 1, n) > 0 for x_i > 0", "sum(1/x_i^2, i, 1, n) > 0")
case("open: both directions", [OPEN], "x > 1 => x > 0", "x > 1 <=> x > 0")
case("numeric: the sign", sign("numeric", bits=1024), "exp(1e-100) > 1 + 1e-100", "exp(1e-100) < 1 + 1e-100")
case("numeric: precision", sign("numeric", bits=1024), "exp(1e-100) > 1 + 1e-100", "exp(1e-100) = 1", bits=64)
case("numeric: a constant", sign("numeric", bits=1024), "exp(1e-100) > 1 + 1e-100", "exp(x) > 1 + x")
steps = sign("combine", form="(x - y)^2", parts=[])
case("combine: equal form", steps, "x^2 + y^2 >= 2*x*y", "x^2 + y^2 >= 3*x*y")
case("combine: the sign", steps, "x^2 + y^2 >= 2*x*y", "x^2 + y^2 > 2*x*y")
case("combine: parts", steps, "x^2 + y^2 >= 2*x*y", "x^2 + y^2 > 2*x*y", parts=parts(("x - y", "!=")))
case("combine: form is defined", steps, "x^2 + y^2 >= 2*x*y", "x^2 + y^2 > 2*x*y", form="1/(x - y)^(-2)")
steps = [{"rule": "cases", "term": "x", "cases": ["<", "=", ">"]}]
case("cases: all are listed", steps, "abs(x) >= 0", "abs(x) > 0", cases=["<", ">"])
case("cases: term is defined", steps, "abs(x) >= 0", "x >= 0", term="sqrt(x)")
steps = [{"rule": "fix", "variable": "x", "value": "1"}]
case("fix: the value", steps, "log(x) = 0 for x = 1", "log(x) = 0 for x >= 1")
case("fix: value is defined", steps, "log(x) = 0 for x = 1", "x >= 0", value="sqrt(x)^2")
case("fix: domain of a power", steps, "2^x = 2 for x = 1", "(-2)^x = -2 for x = 1")
steps = sign("instance", lemma="u - log(1 + u)", given=parts(("u", ">")), **{"with": {"u": "x^2"}})
case("instance: hypotheses", steps, "x^2 > log(1 + x^2) for x > 0", "x^2 > log(1 + x^2)")
case("instance: is a case", steps, "x^2 > log(1 + x^2) for x > 0", "x^2 > log(2 + x^2) for x > 0")
case("instance: the lemma", steps, "x^2 > log(1 + x^2) for x > 0", "x^2 > log(1 + x^2)", given=parts(("u", ">=")))
honest = "x^2 > log(1 + x^2) for x > 0"
case("instance: lemma is defined", steps, honest, "x >= 0", lemma="sqrt(u)^2", given=[], **{"with": {"u": "x"}})
case("instance: values are defined", steps, honest, "x > 0", lemma="exp(u)", given=[], **{"with": {"u": "log(x)"}})
steps, honest = sign("termwise", **{"is": ">="}), "sum(exp(x_i) - 1 - x_i, i, 1, n) >= 0"
case("termwise: each term", steps, honest, "sum(exp(x_i) - 2 - x_i, i, 1, n) >= 0")
case("termwise: strictness", steps, honest, "sum(exp(x_i) - 1 - x_i, i, 1, n) > 0")
case("termwise: one-sided", steps, honest, "sum(x_i, i, 1, n) != 0 for x_i != 0", **{"is": "!="})
case("termwise: negative factors", steps, honest, "prod(-x_i^2, i, 1, n) <= 0", **{"is": "<="})
case("termwise: a new index", steps, honest, "sum(x_i - x_j, j, 1, n) >= 0 for y > 0")

RISING = {"variable": "x", "low": "0", "high": "oo", "anchor": "low", "start": "=", "distance": ">", "slope": ">"}
steps, honest = sign("monotone", **RISING), "exp(x) > 1 + x for x > 0"
case("monotone: the slope", steps, honest, "exp(x) > 1 + 2*x for x > 0")
case("monotone: the start", steps, honest, "exp(x) > 2 + x for x > 0")
case("monotone: the distance", steps, honest, "exp(x) > 1 + x for x >= 0")
case("monotone: the sum of signs", steps, honest, "exp(x) > 1 + x for x >= 0", distance=">=")
case("monotone: the far end", steps, honest, "sin(x) > 0 for x > 0", high="1")
case("monotone: no pole between", steps, honest, "x/(1 - x) > 0 for x > 0, x != 1")
case("monotone: one-sided slope", steps, honest, "x*(x - 1) > 0 for x > 0", slope="!=")
case("monotone: fixed ends", steps, honest, "sin(x) > 0 for x > 0", high="x")
case("monotone: facts about x", steps, honest, "x*(x - 2) > 0 for x > 1")
case("monotone: an infinite anchor", steps, honest, "exp(x) > 1", low="-oo")
steps, honest = sign("monotone", **RISING | {"slope": ">=", "strict": "1"}), "x > sin(x) for x > 0"
case("monotone: strict somewhere", steps, honest, "a^2*x*exp(x) > 0 for x > 0")
case("monotone: strict inside", steps, honest, "x - abs(x) > 0 for x > 0", strict="-1")
steps, honest = sign("monotone", **RISING | {"low": "-oo", "limit": "0"}), "x + sqrt(x^2 + 1) > 0"
case("monotone: the limit", steps, honest, "x + sqrt(x^2 + 1) > 1")
case("monotone: sign of the limit", steps, honest, "x + sqrt(x^2 + 1) > 1", limit="-1")
steps, honest = sign("chord", variable="x", low="0", high="1"), "log(1 + x) >= x*log(2) for 0 <= x <= 1"
case("chord: concave", steps, honest, "exp(x) - 1 >= x*(exp(1) - 1) for 0 <= x <= 1")
case("chord: both ends", steps, honest, "log(1 + x) >= x*0.7 for 0 <= x <= 1")
case("chord: between the ends", steps, honest, "log(1 + x) >= x*log(2) for 0 <= x <= 2")
case("chord: strict at the ends", steps, honest, "log(1 + x) > x*log(2) for 0 <= x <= 1")
case("chord: no kink", steps, honest, "abs(x - 1/2) >= 1/4 for 0 <= x <= 1")
case("chord: one-sided", steps, honest, "exp(x) != 2 for 0 <= x <= 1")
steps, honest = sign("chord", variable="x", low="0", high="1", curved=True), "log(1 + x) > x*log(2) for 0 < x < 1"
case("chord: curved, at an end", steps, honest, "log(1 + x) > x*log(2) for 0 < x <= 1")
case("chord: curved throughout", steps, honest, "a^2*log(1 + x) > a^2*x*log(2) for 0 < x < 1")
steps = sign("compare", function="z^2", low="0", high="oo", left="sqrt(x^2 + 1)", right="x")
honest = "sqrt(x^2 + 1) > x for x > 0"
case("compare: sides in range", steps, honest, "-sqrt(x^2 + 1) > x for x > 0", left="-sqrt(x^2 + 1)")
case("compare: increasing", steps, honest, "-sqrt(x^2 + 1) > x for x > 0", left="-sqrt(x^2 + 1)", low="-oo")
case("compare: the sides", steps, honest, "sqrt(x^2 + 1) > x + 1 for x > 0")
case("compare: no pole", steps, honest, "-exp(x) > x for x > 0", function="-1/z", low="-oo", left="-exp(x)")
steps = sign("formula", node="gamma(x)", name="reflection")
honest = "gamma(x)*gamma(1 - x) = pi/sin(pi*x) for 0 < x < 1"
case("formula: what remains", steps, honest, "gamma(x)*gamma(1 - x) = 3/sin(pi*x) for 0 < x < 1")
case("formula: other side is defined", steps, honest, "gamma(x) > 2 for x = 1")
steps, honest = sign("periodic", variable="x", period="2*pi"), "sin(x) + cos(x) < 3/2"
case("periodic: it repeats", steps, honest, "sin(x) + x < 8")
case("periodic: positive period", steps, honest, "sin(x) + cos(x) < 5/4", period="0")
case("periodic: facts about x", steps, honest, "sin(x) + cos(x) < 5/4 for x > 7")

BOX = {"box": [{"variable": "x", "low": "0", "high": "2"}], "order": 6, "bits": 64, "pieces": "00++0++"}
steps, honest = sign("cover", **BOX), "exp(x) > 2*x for 0 <= x <= 2"
case("cover: each piece", steps, honest, "exp(x) > 2.72*x for 0 <= x <= 2")
case("cover: within the box", steps, honest, "exp(x) > 2*x + x^9/1000 for 0 <= x <= 3")
case("cover: no piece left", steps, honest, "exp(x) < 3 + sin(x) for 0 <= x <= 2", pieces="00++")
case("cover: outside", steps, honest, "exp(x) < 3 + sin(x) for 0 <= x <= 2", pieces="00++-")
case("cover: every variable", steps, honest, "exp(x) > 2*x + y for 0 <= x <= 2")
case("cover: a kink", steps, honest, "abs(x - 0.3) > 0.01 for 0 <= x <= 2")
case("cover: the remainder", steps, honest, "(x - 1)^8 < 0.9 for 0 <= x <= 2", pieces="+")
steps = sign("expand", variable="x", point="0", side=1, order=6, radius="1/2")
honest = "sin(x) > x - x^3/5 for 0 < x < 1/2"
case("expand: leading sign", steps, honest, "sin(x) > x - x^3/7 for 0 < x < 1/2")
case("expand: within the radius", steps, honest, "sin(x) > x^2 for 0 < x < 1")
case("expand: outweighs the rest", steps, honest, "sin(x) > x^2 for 0 < x < 1", radius="1")
case("expand: the remainder", steps, honest, "x + 1 > exp(20*x^4) - 1e-9 for 0 < x < 1/2", order=2)
case("expand: the side", steps, honest, "sin(x) > x - x^3/5 for -1/2 < x < 1/2, x != 0")
case("expand: not the point", steps, honest, "sin(x) > x - x^3/5 for 0 <= x < 1/2")
steps = sign("expand", variable="x", point="oo", side=-1, order=6, radius="1/10")
case("expand: far enough", steps, "Phi(-x) < phi(x)/x for x > 10", "exp(x) > x^3 for x > 2")
case("expand: order of growth", steps, "Phi(-x) < phi(x)/x for x > 10", "exp(x) > x^5 for x > 10")

# Relations.
steps, honest = [{"rule": "rewriting", "factor": "a", "is": ">"}], "x > 1 <=> a*x > a for a > 0"
case("rewriting: sign of the factor", steps, honest, "x > 1 <=> a*x > a for a != 0")
case("rewriting: factor is not 0", steps, honest, "x >= 1 <=> a*x >= a for a >= 0", **{"is": ">="})
case("rewriting: either sign", steps, honest, "x > 1 <=> a*x != a for a != 0", **{"is": "!="})
case("rewriting: the multiple", steps, honest, "x > 1 <=> a*x > 1 for a > 0")
case("rewriting: the operators", steps, honest, "x > 1 <=> a*x >= a for a > 0")
case("rewriting: factor is defined", steps, honest, "x > 1 <=> a*x > a", factor="exp(log(a))")
UNIT = {"factor": "1", "is": ">"}
steps = [{"rule": "rewriting", "function": "z^2", "low": "0", "high": "oo", "left": "x", "right": "2", **UNIT}]
steps[0]["before"] = UNIT
case("rewriting: a function", steps, "x > 2 <=> x^2 > 4 for x > 0", "x > 2 <=> x^2 > 4")
case("rewriting: its sides", steps, "x > 2 <=> x^2 > 4 for x > 0", "x > 3 <=> x^2 > 4 for x > 0")


def rewrites(name, by, fields, honest, false, **changes):
    """The node to rewrite is each claim's left side."""
    true_node, false_node = (claim.split(" = ")[0] for claim in (honest, false))
    case(f"{by}: {name}", evaluate(true_node, by, **fields), honest, false, **{"node": false_node} | changes)


fields, honest = {"order": 6}, "limit(sin(x)/x, x, 0) = 1"
rewrites("the value", "limit", fields, honest, "limit(sin(2*x)/x, x, 0) = 1")
rewrites("both sides", "limit", fields, honest, "limit(abs(x)/x, x, 0) = 1")
rewrites("some side", "limit", fields, honest, "limit(0*log(x), x, -1) = 0")
rewrites("finite", "limit", fields, honest, "limit(1/x^2, x, 0) = limit(1/x^2, x, 0)")
rewrites("a parameter's sign", "limit", fields, honest, "limit(exp(-a*x), x, oo) = 0 for a >= 0")
rewrites("exact domain", "limit", fields, honest, "limit(abs(x)/x + 0*x^sqrt(4), x, 0) = 1")
honest = "diff(x*abs(x), x, 1, 0) = 0"
rewrites("both sides", "quotient", fields, honest, "diff(abs(x), x, 1, 0) = 1")
rewrites("two sides", "quotient", fields, honest, "diff(sqrt(x)^4, x, 1, 0) = 0")
rewrites("a value at the point", "quotient", fields, honest, "diff(x^3/x, x, 1, 0) = 0")
fields, honest = {"body": "x", "low": "0", "high": "2"}, "diff(abs(x), x, 1, 1) = 1"
rewrites("equal bodies", "inside", fields, honest, "diff(abs(x - 2), x, 1, 1) = 1")
rewrites("point is inside", "inside", fields, honest, "diff(abs(x), x, 1, 0) = 1")
rewrites("both sides of a limit", "inside", fields, honest, "limit(abs(x)/x, x, 0) = 1", body="1")
rewrites("reaches infinity", "inside", fields, honest, "limit(abs(x - 2)/(2 - x), x, oo) = 1", body="1")
rewrites("the whole range", "inside", fields, honest, "integral(abs(x), x, -1, 1) = 0")
fields, honest = {"function": "-1/t", "low": "0", "high": "oo"}, "integral(1/t^2, t, 1, oo) = 1"
rewrites("the derivative", "antiderivative", fields, honest, "integral(1/t^3, t, 1, oo) = 1")
rewrites("ends are inside", "antiderivative", fields, honest, "integral(1/t^2, t, -1, 1) = -2")
rewrites("no pole", "antiderivative", fields, honest, "integral(1/t^2, t, -1, 1) = -2", low="-oo")
rewrites("converges", "antiderivative", fields, honest, "integral(1/t^2, t, 0, oo) = 0")
rewrites("an infinite end", "antiderivative", fields, honest, "integral(1/t^2, t, -oo, 1) = -1")
rewrites("each half", "split", {"point": "0"}, "integral(abs(t), t, -1, 1) = 1", "integral(1/t, t, -1, 1) = 0")
rewrites("the sign", "reverse", {}, "integral(t, t, 1, 0) = -1/2", "integral(t, t, 1, 0) = 1/2")
rewrites("equal ends", "empty", {}, "integral(exp(t^2), t, a, a) = 0", "integral(exp(t^2), t, 0, a) = 0")
rewrites("finite ends", "empty", {}, "integral(exp(t^2), t, a, a) = 0", "integral(exp(t^2), t, 0, oo) = 0")
fields = {"parts": [{"times": "2", "of": "t"}, {"times": "1", "of": "1"}]}
honest = "integral(2*t + 1, t, 0, 1) = 2"
rewrites("the integrand", "linear", fields, honest, "integral(2*t + 2, t, 0, 1) = 2")
rewrites("constant multiples", "linear", fields, honest, "integral(t, t, 0, 1) = t1", parts=[{"times": "t", "of": "1"}])
fields = {"change": "t^2", "integrand": "2*t^2", "low": "0", "high": "1", "rising": True}
honest = "integral(sqrt(t), t, 0, 1) = 2/3"
rewrites("the integrand", "substitution", fields, honest, "integral(sqrt(t), t, 0, 1) = 1/2", integrand="t")
rewrites("the ends", "substitution", fields, honest, "integral(sqrt(t), t, 0, 4) = 2/3")
false = "integral(1/(1 + t^2), t, -1, 1) = -pi/2"
changes = {"change": "1/t", "integrand": "-1/(1 + t^2)", "low": "-1"}
rewrites("monotone", "substitution", fields, honest, false, **changes)
fields = {"name": "gamma", "with": {"a": "a"}, "j": 0, "k": 0}
honest = "integral(t^(a - 1)*exp(-t), t, 0, oo) = gamma(a) for a > 0"
rewrites("conditions", "known", fields, honest, honest.replace("a > 0", "-1 < a < 0"))
rewrites("the integrand", "known", fields, honest, honest.replace("exp(-t)", "exp(-2*t)"))
rewrites("the ends", "known", fields, honest, honest.replace("0, oo", "1, oo"))
steps = evaluate("limit(2 + b*t, t, 0)", "limit", order=4)
case("evaluate: domain of a power", steps, "x^limit(2 + b*t, t, 0) = x^2 for x > 0", "x^limit(2 + b*t, t, 0) = x^2")
case("evaluate: outside binders", steps, "limit(2 + b*t, t, 0) = 2", "limit(limit(2 + b*t, t, 0)*b, b, 1) = 3")

NODE = "integral(exp(t^2), t, 0, 1)"
steps = [{"rule": "estimate", "node": NODE, "name": "v", "low": "1.46", "high": "1.47", "pieces": "0++"}]
case("estimate: the bounds", steps, f"{NODE} > 1.4", f"{NODE} > 1.465", low="1.466")
case("estimate: no piece left", steps, f"{NODE} > 1.4", f"{NODE} < 1", low="0.5", high="0.6", pieces="0+")
case("estimate: a new name", steps, f"{NODE} > 1.4", f"{NODE} = v")
case("estimate: a name without facts", steps, f"{NODE} > 1.4", f"{NODE} > 2 for v > 2")
node = "integral(1/t^2, t, -1, 2)"
case("estimate: no pole", steps, f"{NODE} > 1.4", f"{node} < 0", node=node, low="-1e9", high="-1")
NODE = "integral(sin(t^3)*exp(-t), t, 0, oo)"
steps = [{"rule": "dominated", "node": NODE, "name": "v", "above": "exp(-t)", "bound": "1"}]
case("dominated: pointwise", steps, f"{NODE} < 2", f"{NODE} < 0.01", above="exp(-t)/1000", bound="0.001")
case("dominated: the bound", steps, f"{NODE} < 2", f"{NODE} < 0.01", bound="0.001")
steps, honest = [{"rule": "infinite_limit", "order": 4}], "limit(1/x^2, x, 0) = oo"
case("infinite_limit: the sign", steps, honest, "limit(1/x^2, x, 0) = -oo")
case("infinite_limit: both sides", steps, honest, "limit(1/x, x, 0) = oo")
case("infinite_limit: an equation", steps, honest, "limit(1/x^2, x, 0) > 0")

# Terms with no value.
DOMAIN = {"rule": "domain", "condition": 0}
steps = refuted({"rule": "part", "place": 1}, DOMAIN)
case("part: outside binders", steps, "log(0) + 1 = 0", "integral(log(0), t, 1, 1) = 0")
case("domain: the condition fails", refuted(DOMAIN), "log(0) = 0", "sqrt(0) = 0")
case("domain: a whole exponent", refuted(DOMAIN), "(-2)^pi = 4", "(-2)^sqrt(4) = 4")
steps, honest = refuted({"rule": "no_limit", "order": 4}), "limit(abs(x)/x, x, 0) = 1"
case("no_limit: sides differ", steps, honest, "limit(abs(x)/abs(x), x, 0) = 1")
case("no_limit: one side is enough", steps, honest, "limit(sqrt(x), x, 0) = 0")
case("no_limit: the infinity claimed", steps, honest, "limit(1/x^2, x, 0) = oo")
steps = refuted({"rule": "oscillates", "period": "2*pi", "first": "0", "second": "1"})
honest = "limit(sin(x), x, oo) = 0"
case("oscillates: it repeats", steps, honest, "limit(sin(x)/(1 + x^2), x, oo) = 0")
case("oscillates: two values", steps, honest, "limit(sin(x)^2 + cos(x)^2, x, oo) = 1")
case("oscillates: positive period", steps, honest, "limit(exp(-x), x, oo) = 0", period="0")
steps = refuted(steps[1] | {"repeating": "sin(x)"})
case("oscillates: near a point", steps, "limit(sin(1/x), x, 0) = 0", "limit(sin(x), x, 0) = 0")
false = "limit(sin((1 + abs(x)/x)/(2*x)), x, 0, left) = 0"
case("oscillates: on the side asked", steps, "limit(sin(1/x), x, 0, right) = 0", false)
steps = refuted({"rule": "no_derivative", "side": 0})
case("no_derivative: the quotient", steps, "diff(abs(x), x, 1, 0) = 0", "diff(x*abs(x), x, 1, 0) = 0")
case("no_derivative: order 0", steps, "diff(abs(x), x, 1, 0) = 0", "diff(abs(x), x, 0, 0) = 0")
DIVERGES = {"rule": "diverges", "low": "0", "high": "1", "function": "log(t)", "compared": ">=", "side": 1}
steps, honest = refuted(DIVERGES), "integral(exp(t)/t, t, 0, 1) = 1"
case("diverges: within the range", steps, honest, "integral(1/t, t, 1/2, 1) = log(2)")
case("diverges: the comparison", steps, honest, "integral(1/sqrt(t), t, 0, 1) = 2")
case("diverges: the same side of 0", steps, honest, "integral(t, t, 0, 1) = 1/2", function="-log(t)")
case("diverges: no finite limit", steps, honest, "integral(1/sqrt(t), t, 0, 1) = 2", function="sqrt(t)")
steps = refuted({"rule": "diverges", "low": "-1", "high": "0"})
case("diverges: a whole stretch", steps, "integral(log(t), t, -1, 1) = 0", "integral(t/t, t, -1, 1) = 2", low="0")

# Theorems.
SIGNS = {"rule": "theorem", "rising": False, "factor": "1", "positive": {"at": "-1"}, "negative": {"at": "2"}}
steps, honest = [SIGNS | {"core": "exp(-x) - x"}], "unique_root(exp(-x) - x, x)"
case("theorem: the function", steps, honest, "unique_root(exp(-x), x)")
case("theorem: monotone", steps, honest, "unique_root(x/2 - x^3, x)", core="x/2 - x^3")
case("theorem: changes sign", steps, honest, "unique_root(exp(-x), x)", core="exp(-x)")
case("theorem: points are inside", steps, honest, "unique_root(exp(-x) - x, x, 1, 3)")
case("theorem: positive factor", steps, honest, "unique_root(x*(exp(-x) - x), x)", factor="x")
case("theorem: a limit", steps, honest, "unique_root(exp(-x), x)", core="exp(-x)", negative={"unbounded": False})
steps = [SIGNS | {"core": "-x/2"}]
case("theorem: a maximum", steps, "unique_maximum(-x^2/4, x)", "unique_maximum(x^2/4, x)")
case("theorem: increasing map", steps, "monotone_iteration(x/2, x)", "monotone_iteration(-x/2, x)", core="-3*x/2")
case("theorem: the rate", steps, "contraction(x/2, x, 1/2)", "contraction(x/2, x, 1/3)")
case("theorem: rate below 1", steps, "contraction(x/2, x, 1/2)", "contraction(x + 1, x, 1)")
false = "contraction(-x/2, x, 1/2, -1.1, 3)"
case("theorem: into itself", steps, "contraction(x/2, x, 1/2, -2, 3)", false, core="-3*x/2")

# Steps that are ill-formed in themselves, with the cause that must be given.
DATA, AREA, GAMMA = "sum(x_i, i, 1, n)", "integral(t, t, 0, 1)", "integral(exp(-t), t, 0, oo)"
ESTIMATE = {"rule": "estimate", "name": "v", "low": "0", "high": "1", "pieces": "+"}
KNOWN = {"name": "gamma", "with": {"a": "1"}, "j": 0, "k": 0}
COMPARE = {"low": "0", "high": "oo", "left": "x", "right": "0"}
ROOT = SIGNS | {"core": "-x"}
ILL_FORMED = [
    (f"{DATA} > 0", sign("instance", lemma=DATA, given=[], **{"with": {}}), "cannot have a sum"),
    (f"{DATA} > n", sign("monotone", **RISING | {"variable": "n"}), "size of a sum"),
    (f"{DATA} > x_1", [{"rule": "fix", "variable": "x_1", "value": "0"}], "one of its data"),
    ("x > 0", [{"rule": "cases", "term": "sum(1, i, 1, x)", "cases": [">"]}], "sample size"),
    ("x > 0", sign("termwise", **{"is": ">"}), "not a sum"),
    ("x > 0", sign("monotone", **RISING | {"low": "oo"}), "interval is empty"),
    ("x > 0", sign("monotone", **RISING | {"low": "limit(t, t, 0)"}), "calculus"),
    ("x > 0", sign("monotone", **RISING | {"limit": "x"}), "depends on x"),
    ("x > 0", sign("monotone", **RISING | {"strict": "x"}), "strict slope"),
    ("x > 0", sign("compare", function="x*z", **COMPARE), "other than z"),
    ("x > 0", sign("chord", variable="x", low="0", high="oo"), "end is infinite"),
    ("x > 0", sign("periodic", variable="x", period="x"), "depends on x"),
    ("x > 0", sign("formula", node="x", name="reflection"), "no such formula"),
    ("x > 0", sign("formula", node="gamma(x)", name="reflection"), "no such part"),
    ("x + 9 > x^2 + 1", sign("cover", **BOX | {"pieces": "++"}), "more marks"),
    ("x > y", sign("expand", variable="x", point="0", side=1, order=2, radius="1"), "ill-formed"),
    ("x > 0", sign("expand", variable="x", point="0", side=1, order=2, radius="-1"), "ill-formed"),
    ("0 < x < 1 <=> x > 0", [{"rule": "rewriting", **UNIT}], "one link each"),
    ("x > 0", evaluate("x", "guess"), "no rewriting"),
    ("x > 0", evaluate("x", "inside"), "binds no variable"),
    ("x > 0", evaluate("x", "limit", order=2), "not a limit"),
    ("x > 0", evaluate("x", "quotient", order=2), "not a derivative"),
    *[("x > 0", evaluate("x", by), "not an integral") for by in ("split", "reverse", "empty", "linear", "known")],
    ("x > 0", evaluate("sum(i, i, 0, 2)", "inside"), "not written out"),
    ("x > 0", evaluate("diff(t, t, 1, diff(x, x))", "inside", low="0", high="1"), "calculus"),
    ("x > 0", evaluate("integral(t, t, 0, diff(x, x))", "empty"), "calculus"),
    ("x > 0", evaluate("integral(t, t, oo, 0)", "linear", parts=[]), "interval is empty"),
    ("limit(t, t, 0) = oo", evaluate("limit(t, t, 0)", "limit", order=2), "its own rule"),
    (f"{DATA} > 0", evaluate("limit(sum(1/(x_i - t), i, 1, n), t, 0)", "limit", order=2), "sum may be undefined"),
    (f"{GAMMA} = 1", evaluate(GAMMA, "known", **KNOWN | {"name": "mine"}), "no such integral"),
    (f"{GAMMA} = 1", evaluate(GAMMA, "known", **KNOWN | {"with": {}}), "parameters are not"),
    (f"{GAMMA} = 1", evaluate(GAMMA, "known", **KNOWN | {"with": {"a": "t"}}), "depends on t"),
    ("x > 0", [ESTIMATE | {"node": AREA}], "no such part"),
    ("x > 0", [ESTIMATE | {"node": "integral(x, t, 0, 1)"}], "not a constant integral"),
    ("x > 0", [ESTIMATE | {"node": "integral(diff(t, t), t, 0, 1)"}], "another binder"),
    ("x > 0", [ESTIMATE | {"node": GAMMA}], "end is infinite"),
    ("x > 0", [ESTIMATE | {"node": AREA, "pieces": "++"}], "do not describe"),
    ("x > 0", [ESTIMATE | {"node": AREA, "pieces": "0" * 10_001}], "too many"),
    (f"{AREA} = 1/2", refuted(DIVERGES | {"high": "oo"}), "not within the range"),
    (f"{AREA} = 1/2", refuted(DIVERGES | {"compared": "!="}), "ill-formed"),
    (f"{AREA} = 1/2", refuted({"rule": "oscillates"}), "not a limit"),
    ("limit(t, t, oo) = oo", refuted(undefined=1), "not a term"),
    ("unique_root(x, x)", refuted(point={"x": "0"}), "cannot be refuted"),
    ("unique_root(-x, x)", [{"rule": "cases", "term": "x^2", "cases": [">="]}, ROOT], "condition mentions x"),
    ("unique_root(-x, x)", [ROOT | {"positive": {"at": "x"}}], "depends on x"),
    ("unique_root(x_1, x_1, sum(x_i, i, 1, 1), oo)", [ROOT], "depends on x_1"),
    (f"{DATA} > sum(y_j, j, 1, n) for x_i > y_j", refuted(point={"n": "1"}), "two indices"),
]


@pytest.mark.parametrize(("claim", "steps", "cause"), ILL_FORMED)
def test_an_ill_formed_step_is_rejected(claim, steps, cause):
    assert cause in recheck(forged(claim, steps, seconds=0.25)).reason


@pytest.mark.parametrize("name", CASES)
def test_the_honest_certificate_passes_and_the_forged_one_does_not(name):
    honest, steps, false, forged_steps = CASES[name]
    accepted = recheck(forged(honest, steps))
    assert accepted.verdict == steps[0].get("verdict", "proved"), accepted.reason
    assert recheck(forged(false, forged_steps, seconds=0.25)).verdict == "rejected"


def test_every_rule_and_rewriting_has_a_forgery():
    assert {name.split(":")[0] for name in CASES} >= {*RULES, *REWRITINGS}
