"""What the commands of LaTeX mathematics mean, and which of them are synonyms."""

from collections.abc import Callable

from proofs.kernel.terms import ONE, PI, Term, apply

GREEK = frozenset(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho varrho sigma "
    "tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell".split()
)
ACCENTS = {r"\hat": "hat", r"\bar": "bar", r"\tilde": "tilde", r"\check": "check"}
# Letters that are functions before a bracket, and plain names otherwise.
LETTER_FUNCTIONS = {"phi": "phi", "varphi": "phi", "Phi": "Phi", "Gamma": "gamma", "psi": "digamma"}
MOMENTS = {"E": 1, "Var": 1, "Cov": 2}


def _builtin(op: str) -> Callable[[Term], Term]:
    return lambda x: apply(op, x)


FUNCTIONS: dict[str, Callable[[Term], Term]] = {
    **{f"\\{op}": _builtin(op) for op in "exp log sin cos tan sinh cosh tanh erf erfc digamma".split()},
    **{f"\\arc{op}": _builtin(f"a{op}") for op in ("sin", "tan", "sinh", "tanh")},
    r"\arccos": lambda x: PI / 2 - apply("asin", x),
    r"\cot": lambda x: apply("cos", x) / apply("sin", x),
    r"\coth": lambda x: apply("cosh", x) / apply("sinh", x),
    r"\sec": lambda x: ONE / apply("cos", x),
    r"\csc": lambda x: ONE / apply("sin", x),
    r"\sech": lambda x: ONE / apply("cosh", x),
    r"\logit": lambda p: apply("log", p / (ONE - p)),
    r"\expit": lambda x: ONE / (ONE + apply("exp", -x)),
    r"\trigamma": lambda x: apply("polygamma", 1, x),
}
INVERSES = {f"\\{op}": f"\\arc{op}" for op in ("sin", "cos", "tan", "sinh", "tanh")} | {r"\logit": r"\expit"}
BIG_OPERATORS = (r"\sum", r"\prod", r"\int", r"\lim")

RELATIONS = {"=": "=", "<": "<", ">": ">", r"\le": "<=", r"\ge": ">=", r"\ne": "!="}
DEFINES, DEFINES_RIGHT, EQUIVALENT = r"\coloneqq", r"\eqqcolon", r"\equiv"
# An equals sign that an author marks as one to solve, or as true only in distribution.
MARKED_EQUALS = r"\doteq"
UNCHECKED = frozenset(
    r"\approx \propto \sim \simeq \cong \asymp \to \in \notin \subset \subseteq \ll \gg \lesssim \gtrsim \perp "
    r"\mapsto \leftarrow \succ \prec \succeq \preceq".split()
)
SIGNS = frozenset({*RELATIONS, DEFINES, DEFINES_RIGHT, EQUIVALENT, MARKED_EQUALS, *UNCHECKED})
ARROWS = {r"\iff": "<=>", r"\implies": "=>", r"\impliedby": "=>"}
ROW, COLUMN, WIDE_GAP, GAP = "\\\\", "&", r"\quad", r"\;"
LAYOUT = frozenset({ROW, COLUMN, WIDE_GAP, GAP})
DISPLAYS = "equation align alignat flalign gather multline eqnarray IEEEeqnarray displaymath dmath".split()
# The bar of F|_a^b.
EVALUATED = r"\evaluated"

_SYNONYMS = {
    r"\log": r"\ln",
    r"\frac": r"\dfrac \tfrac \cfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\cdot": r"\times \cdotp \centerdot \u00d7 \u00b7 \u22c5",
    "/": r"\div \slash",
    "-": r"\u2212 \u2013",
    "*": r"\ast \star",
    "'": r"\u2032 \u2019",
    "<": r"\lt",
    ">": r"\gt",
    "|": r"\vert",
    r"\|": r"\Vert \parallel \lVert \rVert",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    ":": r"\colon",
    r"\le": r"\leq \leqslant \leqq \u2264",
    r"\ge": r"\geq \geqslant \geqq \u2265",
    r"\ne": r"\neq \u2260",
    DEFINES: r"\coloneq \triangleq \defeq \u2254",
    r"\approx": r"\doteq \approxeq \thickapprox \u2248",
    r"\to": r"\rightarrow \longrightarrow \rightsquigarrow \leadsto \u2192",
    r"\leftarrow": r"\gets \longleftarrow",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow \u21d4 \u27fa",
    r"\implies": r"\Rightarrow \Longrightarrow \u21d2 \u27f9",
    r"\impliedby": r"\Leftarrow \Longleftarrow",
    r"\hat": r"\widehat",
    r"\bar": r"\overline \widebar",
    r"\tilde": r"\widetilde",
    r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \vdots \u2026",
    r"\infty": r"\u221e",
    r"\partial": r"\u2202",
    r"\sum": r"\u2211",
    r"\int": r"\u222b",
    r"\ell": r"\u2113",
    r"\downarrow": r"\searrow",
    r"\uparrow": r"\nearrow",
    r"\arcsin": r"\asin",
    r"\arctan": r"\atan",
    r"\arcsinh": r"\arsinh \asinh",
    r"\arctanh": r"\artanh \atanh",
    r"\mathrm{Var}": r"\Var \var",
    r"\mathrm{Cov}": r"\Cov \cov",
    r"\mathrm{P}": r"\Pr",
    ROW: r"\cr \newline \tabularnewline",
    WIDE_GAP: r"\qquad \hfill",
    GAP: r"~ \enspace \enskip \thickspace",
}
SPELLINGS = {
    chr(int(other[2:], 16)) if other[2:3].isdigit() else other: spelling
    for spelling, others in _SYNONYMS.items()
    for other in others.split()
}


def word_in(token: str, *fonts: str) -> str:
    r"""The `rate` of `\mathrm{rate}`, if the token is set in one of these fonts."""
    font, brace, rest = token.partition("{")
    return rest[:-1] if brace and font in fonts else ""


def prose(token: str) -> str:
    return word_in(token, r"\text")


def letter(token: str) -> str:
    """The name that a letter, or a word in a maths font, goes by. Empty for any other token."""
    if token[:1] != "\\":
        return str(token) if token.isascii() and token.isalpha() else ""
    if token[1:] in GREEK:
        return token[1:]
    return word_in(token, r"\mathrm", r"\mathit", r"\mathcal", r"\mathbb").replace(r"\_", "_")


def is_digit(token: str) -> bool:
    return len(token) == 1 and "0" <= token <= "9"
