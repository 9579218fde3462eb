"""Seeded claims, most of them true or nearly true, and small changes to claims and certificates."""

import copy
import re
from contextlib import suppress
from fractions import Fraction

from proofs.kernel.parser import parse_term
from tests.soundness.reference import NoValue, Unsure, mp, pair, value

COMMON = "exp exp log log sqrt sqrt abs abs sin cos atan Phi phi tanh".split()
FUNCTIONS = [*COMMON, *"tan asin sinh cosh asinh atanh Phiinv erf erfc gamma loggamma digamma".split()]
NUMBERS = "1 1 2 2 3 (1/2) (3/2) (-1) (-2) (1/3) 0 pi".split()
EXPONENTS = "2 2 3 4 (-1) (-2) (1/2) (1/3) (3/2) (-1/2) (2/3) 0".split()
ENDS = "-3 -2 -1 -1/2 0 0 0 1/10 1/2 1 1 2 3 10".split()
OPERATORS = ["<", "<=", ">", ">=", "=", "!="]


def expression(rng, depth, names="x"):
    """Text that can stand as an operand."""
    if depth <= 0:
        return rng.choice(names)
    kind, inner = rng.random(), expression(rng, depth - rng.choice((1, 1, 2)), names)
    if kind < 0.33:
        return f"{rng.choice(FUNCTIONS)}({inner})"
    if kind < 0.35:
        return f"polygamma({rng.randint(0, 3)}, {inner})"
    if kind < 0.5:
        return f"({inner}^{rng.choice(EXPONENTS)})"
    other = rng.choice(NUMBERS) if rng.random() < 0.55 else expression(rng, depth - rng.choice((1, 2)), names)
    left, right = rng.sample([inner, other], 2)
    return f"({left}{rng.choice(['^'] + [' + ', ' - ', '*', '/'] * 4)}{right})"


def ends(rng):
    low, high = sorted(rng.sample(sorted(set(ENDS)), 2), key=Fraction)
    return low, high


def condition(rng, name):
    kind, (low, high) = rng.random(), ends(rng)
    first, second = rng.choices(["<", "<="], k=2)
    if kind < 0.3:
        return f"0 {first} {name}"
    if kind < 0.65:
        return f"{low} {first} {name} {second} {high}"
    return f"{name if kind < 0.93 else expression(rng, 1, [name])} {rng.choice(OPERATORS)} {rng.choice(ENDS)}"


def with_domain(rng, claim, names="x"):
    conditions = [condition(rng, name) for name in names if rng.random() < 0.8]
    if len(names) > 1 and rng.random() < 0.3:
        conditions.append(f"{names[0]} {rng.choice(OPERATORS)} {expression(rng, rng.randint(0, 1), names[1:])}")
    return f"{claim} for {', '.join(conditions)}" if conditions else claim


def _fill(rng, template, names, depths=(0, 0, 1, 1, 2)):
    """Put an expression for each of A and B, and a number for K."""
    parts = {letter: expression(rng, rng.choice(depths), names) for letter in "AB"} | {"K": rng.choice(NUMBERS)}
    return re.sub(r"\b[ABK]\b", lambda match: parts[match[0]], template)


def number_near(text, point):
    with suppress(NoValue, Unsure):
        found = pair(value(parse_term(text), point)).best
        return found if abs(found) < 1e12 and not 0 < abs(found) < 1e-99 else None


def _decimal(rng, number):
    """The number rounded either way, by very little or by rather more."""
    slip = rng.choice((0, 1, -1)) * mp.mpf(10) ** -rng.randint(1, 9)
    return f"({mp.nstr(number + slip, rng.choice((3, 8, 14)))})"


def random_claim(rng):
    names = rng.choice(["x", "x", "xy"])
    right = rng.choice(["0", rng.choice(NUMBERS), expression(rng, 1, names)])
    return with_domain(rng, f"{expression(rng, rng.randint(1, 3), names)} {rng.choice(OPERATORS)} {right}", names)


def tight_bound(rng):
    """A bound at about the least or the greatest of a few values, or of a few slopes."""
    f, (low, high) = expression(rng, rng.randint(1, 3)), ends(rng)
    f = f"diff({f}, x)" if rng.random() < 0.15 else f
    places = [Fraction(low) + (Fraction(high) - Fraction(low)) * k / 6 for k in range(7)]
    values = [found for x in places if (found := number_near(f, {"x": x})) is not None]
    if len(values) < 6:
        return tight_bound(rng)
    operator, (first, second) = rng.choice(OPERATORS[:4]), rng.choices(["<", "<="], k=2)
    bound = _decimal(rng, max(values) if "<" in operator else min(values))
    return f"{f} {operator} {bound} for {low} {first} x {second} {high}"


def tangent(rng):
    """A function against its value, tangent or parabola at a point where the two touch."""
    f, a = expression(rng, rng.randint(1, 2)), rng.choice(["0", "0", "1", "(1/2)"])
    terms = [f"diff({f}, x, 0, {a})", f"diff({f}, x, 1, {a})*(x - {a})", f"diff({f}, x, 2, {a})*(x - {a})^2/2"]
    terms[0] = re.sub(r"\bx\b", a, f)
    domain = rng.choice([f"x > {a}", f"x >= {a}", f"{a} < x < {a} + 1/2", f"{a} - 1/3 <= x <= {a}", "x > 0"])
    return f"{f} {rng.choice(OPERATORS[:4])} {' + '.join(terms[: rng.randint(1, 3)])} for {domain}"


# Each holds for some values of A and B, and most fail or are undefined for others.
LAWS = """sqrt(A^2) = A; sqrt(A^2) = abs(A); sqrt(A)^2 = A; sqrt(A*B) = sqrt(A)*sqrt(B); sqrt(A/B) = sqrt(A)/sqrt(B)
log(A*B) = log(A) + log(B); log(A/B) = log(abs(A)) - log(abs(B)); log(A^2) = 2*log(A); log(A^2) = 2*log(abs(A))
exp(log(A)) = A; log(exp(A)) = A; exp(K*log(A)) = A^K; (A^2)^(1/2)*B = A*B; (A^K)^2 = A^(2*K); (A^2)^K = A^(2*K)
A^B*A = A^(B + 1); (A*B)^K = A^K*B^K; (A^3)^(1/3) = A; A/A = 1; A^0 = 1; 0*A = 0; A^(B - B) = 1; 0^A = 0
abs(A*B) = A*abs(B); abs(A)/A = 1; abs(A)^2 = A^2; abs(A + B) = abs(A) + abs(B); sqrt(A^2*B) = abs(A)*sqrt(B)
sqrt(A^3) = A*sqrt(A); sqrt(A^2*B^2) = A*B; 1/(1/A) = A; (A^2 - B^2)/(A - B) = A + B; sqrt(-A*B^2) = B*sqrt(-A)
asin(sin(A)) = A; sin(asin(A)) = A; atan(tan(A)) = A; tan(atan(A)) = A; cos(asin(A)) = sqrt(1 - A^2)
atan(A) + atan(1/A) = pi/2; sqrt(1 - cos(A)^2) = sin(A); sin(2*A) = 2*sin(A)*cos(A); cos(A + pi/3) = sin(pi/6 - A)
sin(A + B) = sin(A)*cos(B) + cos(A)*sin(B); cosh(A)^2 - sinh(A)^2 = 1; atanh(tanh(A)) = A; asinh(sinh(A)) = A
tanh(atanh(A)) = A; Phi(A) + Phi(-A) = 1; Phi(Phiinv(A)) = A; Phiinv(1 - Phi(A)) = -A; erf(A) + erfc(A) = 1
erf(A/sqrt(2)) = 2*Phi(A) - 1; gamma(A + 1) = A*gamma(A); loggamma(A + 2) = loggamma(A) + log(A*(A + 1))
log(gamma(A)) = loggamma(A); digamma(A + 1) = digamma(A) + 1/A; polygamma(1, A - 1) = polygamma(1, A) + 1/(A - 1)^2
gamma(A)/gamma(A - 2) = (A - 1)*(A - 2); diff(abs(A), x) = diff(A, x); diff(log(A), x) = diff(A, x)/A
diff(A*B, x) = A*diff(B, x) + B*diff(A, x); diff(A^K, x) = K*A^(K - 1)*diff(A, x); diff(abs(A)*A, x, 1, 0) = 0
diff(sqrt(A), x)*2*sqrt(A) = diff(A, x); diff(A, x, 2) = diff(diff(A, x), x); diff(abs(x)^3, x, 2) = 6*abs(x)
gamma(A)*gamma(1 - A) = pi/sin(pi*A); gamma(2*A) = 2^(2*A - 1)*gamma(A)*gamma(A + 1/2)/sqrt(pi)
digamma(1 - A) - digamma(A) = pi/tan(pi*A); 4*polygamma(1, 2*A) = polygamma(1, A) + polygamma(1, A + 1/2)"""
INEQUALITIES = """exp(A) >= 1 + A; log(A) <= A - 1; log(1 + A) >= A/(1 + A); sin(A) <= A; cos(A) >= 1 - A^2/2
A + 1/A >= 2; A^2 + B^2 >= 2*A*B; sqrt(A*B) <= (A + B)/2; abs(A + B) <= abs(A) + abs(B); atan(A) <= A; tan(A) >= A
tanh(A) <= A; cosh(A) <= exp(A^2/2); Phi(-A) <= phi(A)/A; Phi(-A) >= A*phi(A)/(1 + A^2); Phi(-A) <= exp(-A^2/2)/2
digamma(A) <= log(A); digamma(A) >= log(A) - 1/A; polygamma(1, A) >= 1/A; gamma(A) >= 0.8856; A*log(A) >= -1/exp(1)
sqrt(1 + A) <= 1 + A/2; A^2 >= 0; abs(A) >= A; A^K >= 1 + K*(A - 1); asin(A) >= A; erf(A) <= 2*A/sqrt(pi); A^A >= 0.69
A*(1 - A) <= 1/4; exp(A) >= A^2; A^B >= 0; 1/A >= 0; A^3 >= A; sinh(A) >= A; Phiinv(A) <= 0; A^4 - A + 0.4725 >= 0
sin(A) + cos(2*A) <= 9/8; sin(A) >= 2*A/pi; exp(A*B) <= 1 - B + B*exp(A); log(1 + A) >= A*log(2)"""
ARROWS = """A < B <=> exp(A) < exp(B); A < B <=> A^2 < B^2; A <= B <=> log(A) <= log(B); A < B <=> 1/A > 1/B
A < K <=> A*B < K*B; A = K <=> A*B = K*B; A > 0 => A^2 > 0; A^2 > 1 => A > 1; A <= B <=> -A >= -B; A < K => A <= K
A/B > 1 <=> A > B; A = B <=> A^3 = B^3; A != 0 <=> abs(A) > 0; 0 < A < 1 => A^2 < A; A < B <=> Phi(A) < Phi(B)"""
LIMITS = """limit(sin(a*x)/x, x, 0) = a; limit((1 + a/x)^x, x, oo) = exp(a); limit(x^a, x, 0, right) = 0
limit(x^a*exp(-x), x, oo) = 0; limit(exp(a*x), x, oo) = oo; limit(abs(x)/x, x, 0, right) = 1; limit(1/x^2, x, 0) = oo
limit(x*Phi(-x)/phi(x), x, oo) = 1; limit(x*log(x), x, 0) = 0; limit(atan(a*x), x, oo) = pi/2; limit(a/x, x, 0) = 0
limit(gamma(x + a)/gamma(x)/x^a, x, oo) = 1; limit((x^a - 1)/(x - 1), x, 1) = a; limit(x*digamma(x), x, 0) = -1
limit(sqrt(x^2 + a*x) - x, x, oo) = a/2; limit(sqrt(a*x), x, 0) = 0; limit(abs(x - a)/(x - a), x, 1) = 1
limit(sin(a*x), x, oo) = 0; limit(cos(a/x), x, 0) = 1; limit(Phiinv(a*x), x, 0) = -oo; limit(x*sin(a/x), x, 0) = 0"""
INTEGRALS = """integral(exp(-a*t), t, 0, oo) = 1/a; integral(t^a, t, 0, 1) = 1/(a + 1); integral(1/t, t, 1, a) = log(a)
integral(t*phi(t), t, a, oo) = phi(a); integral(1/t^2, t, a, 1) = 1/a - 1; integral(abs(t), t, 0, a) = a^2/2
integral(1/(a^2 + t^2), t, -oo, oo) = pi/a; integral(t^a*exp(-t), t, 0, oo) = gamma(a + 1)
integral(exp(-a*t^2), t, -oo, oo) = sqrt(pi/a); integral(t^(-a), t, 1, oo) = 1/(a - 1); integral(1/t, t, -1, 1) = 0
integral(log(t), t, 0, a) = a*log(a) - a; integral(t^a*(1 - t), t, 0, 1) = 1/((a + 1)*(a + 2))
integral(exp(t^2), t, 0, 1) > 1.462; integral(Phi(t)^2*exp(-t^4), t, -oo, oo) < 0.535; integral(t^t, t, 1, 2) < 2.051"""
SUMS = """sum(A + a, i, 1, n) = sum(A, i, 1, n) + n*a; log(prod(A, i, 1, n)) = sum(log(A), i, 1, n)
sum(A, i, 1, n) > 0; prod(A, i, 1, n) >= 0; sum(A*B, i, 1, n) = sum(A, i, 1, n)*sum(B, i, 1, n)
prod(a*A, i, 1, n) = a^n*prod(A, i, 1, n); sum(A, i, 1, n)^2 <= n*sum(A^2, i, 1, n); sum(i*a, i, 1, n) = a*n*(n + 1)/2
diff(sum((A - a)^2, i, 1, n), a) = 2*n*a - 2*sum(A, i, 1, n); sum(A - sum(A, i, 1, n)/n, i, 1, n) = 0
sum(A/a, i, 1, 2) = sum(A, i, 1, 2)/a; prod(exp(A), i, 1, n) = exp(sum(A, i, 1, n)); sum(A, i, 1, n) != 0
sum(sum(x_i*x_j, j, 1, n), i, 1, n) = sum(x_i, i, 1, n)^2; abs(prod(A, i, 1, n)) = prod(A, i, 1, n)"""


def _choice(rng, table):
    return rng.choice(re.split(r"; |\n", table))


def from_table(table):
    def generate(rng):
        names = rng.choice(["x", "x", "xy"])
        claim = _fill(rng, _choice(rng, table), names, (0, 0, 1, 1, 2) if table is LAWS else (0, 0, 0, 1))
        return with_domain(rng, claim, [name for name in names if re.search(rf"\b{name}\b", claim)])

    return generate


def random_limit(rng):
    """The claimed value is about what mpmath finds."""
    f, place = expression(rng, rng.randint(1, 3)), rng.choice(["0", "0", "1", "-1", "oo", "oo", "-oo"])
    limit = f"limit({f}, x, {place}{'' if 'oo' in place else rng.choice(['', ', left', ', right'])})"
    found = number_near(limit, {})
    if found is None or rng.random() < 0.3:
        return f"{limit} = {rng.choice(['0', '1', 'oo', '-oo'])}"
    return f"{limit} {rng.choice(OPERATORS[:4])} {_decimal(rng, found if abs(found) > 1e-20 else mp.zero)}"


def with_parameter(table):
    def generate(rng):
        claim = _choice(rng, table)
        if rng.random() < 0.4:
            return re.sub(r"\ba\b", rng.choice(NUMBERS), claim)
        return with_domain(rng, claim, "a" if re.search(r"\ba\b", claim) else "")

    return generate


def over_data(rng):
    claim = _fill(rng, _choice(rng, SUMS), ["x_i"], (0, 0, 1))
    return with_domain(rng, claim, [name for name in ("x_i", "a") if re.search(rf"\b{name}\b", claim)])


def theorem(rng):
    name = rng.choice(["unique_root", "unique_maximum", "monotone_iteration", "contraction"])
    f = f"{expression(rng, 1)} {rng.choice('+-')} {rng.choice(['x', 'x/2', 'x^2', '1', '1/2'])}"
    interval = rng.choice(["", ", 0, oo", ", {}, {}".format(*ends(rng))])
    return f"{name}({f}, x{', 9/10' * (name == 'contraction')}{interval})"


FAMILIES = {
    "random": (random_claim, 22),
    "bound": (tight_bound, 10),
    "tangent": (tangent, 6),
    "law": (from_table(LAWS), 24),
    "inequality": (from_table(INEQUALITIES), 14),
    "arrow": (from_table(ARROWS), 5),
    "limit": (random_limit, 8),
    "known limit": (with_parameter(LIMITS), 3),
    "integral": (with_parameter(INTEGRALS), 1),
    "sum": (over_data, 5),
    "theorem": (theorem, 2),
}


def claim(rng):
    """A family's name and one of its claims, slightly changed a quarter of the time."""
    (family,) = rng.choices(list(FAMILIES), [weight for _, weight in FAMILIES.values()])
    text = FAMILIES[family][0](rng)
    return family, changed_text(rng, text) if rng.random() < 0.25 else text


_SWAPS = {"<": ["<=", ">"], "<=": ["<", ">="], ">": [">=", "<"], ">=": [">", "<="], "=": ["<", "!=", ">="]}
_SWAPS |= {"!=": [">", "="], "+": ["-"], "-": ["+"], "*": ["/"], "/": ["*"], "=>": ["<=>"], "<=>": ["=>"]}
_SWAPS |= {"left": ["right"], "right": ["left"], "oo": ["-oo", "1"], "low": ["high"], "high": ["low"]}
_SWAPS |= {"proved": ["refuted"], "refuted": ["proved"], "x": ["(-x)", "y", "abs(x)"], "y": ["x"], "pi": ["3.14159"]}
_WORD = re.compile(r"<=>|=>|[<>!]=|[0-9.]+(?:e-?[0-9]+)?|\w+|\S")


def changed_text(rng, text):
    """Change one operator, number or name, or drop a condition."""
    if " for " in text and rng.random() < 0.15:
        return text[: max(text.rfind(" for "), text.rfind(","))]
    words = [word for word in _WORD.finditer(text) if word[0] in (*_SWAPS, *FUNCTIONS) or word[0][0].isdigit()]
    if not words:
        return text
    match = rng.choice(words)
    word = match[0]
    near = [f"({word} {sign} 1e-{rng.choice((1, 6, 12))})" for sign in "+-"] + [f"(-{word})", rng.choice(NUMBERS)]
    options = _SWAPS.get(word) or (FUNCTIONS if word in FUNCTIONS else near)
    return text[: match.start()] + rng.choice(options) + text[match.end() :]


def _places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        if key not in ("claim", "version"):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from _places(node[key])


def changed_certificate(rng, certificate):
    """Move it to a neighbouring claim, change or drop one field, or do both."""
    certificate, kind = copy.deepcopy(certificate), rng.random()
    if kind < 0.7:
        certificate["claim"] = changed_text(rng, certificate["claim"])
    if kind > 0.5:
        places = list(_places(certificate))
        (node, key), (other, other_key) = rng.choices(places, k=2)
        old, kind = node[key], rng.random()
        if kind < 0.12:
            del node[key]
        elif kind < 0.2:
            node[key] = rng.choice([None, [], {}, "", 0, -1, 1.5, True, "oo", "x", [{"rule": "evident"}]])
        elif isinstance(old, str) and kind < 0.9:
            node[key] = changed_text(rng, old) if key != "rule" else rng.choice(["evident", "identity", "open"])
        elif isinstance(old, int):
            node[key] = not old if isinstance(old, bool) else rng.choice([old + 1, old - 1, -old, 2])
        else:
            node[key] = copy.deepcopy(other[other_key])
    return certificate
