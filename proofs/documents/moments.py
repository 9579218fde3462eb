"""Write E, Var and Cov out, by linearity and by the independence of a sample.

A random expression is multiplied out. The expectation of a product of sums over the sample is then the sum, over the
partitions of its factors, of products of joint cumulants; and a cumulant of independent terms is the sum of theirs.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import factorial
from typing import NamedTuple, TypeVar

from proofs.documents.laws import Law
from proofs.kernel.claims import Relation, relation
from proofs.kernel.terms import (
    ONE,
    OVER_DATA,
    PI,
    TWO,
    ZERO,
    Term,
    apply,
    fresh_name,
    indexed_by,
    number,
    product,
    reindex,
    subterms,
    total,
    variable,
)
from proofs.syntax.definitions import INDICES, Unreadable, sample_sizes, split_index, variables
from proofs.syntax.latex.vocabulary import MOMENTS

MAX_POWER = 8
MAX_FACTORS = 4
MAX_PRODUCTS = 5000
_T = TypeVar("_T")
_LOOKS_RANDOM = re.compile(r"([A-Z]|u|(var)?epsilon)(_.*)?|[ey]_.*|.*_(hat|bar|tilde)(_.*)?")
# `assume Y > 0` gives the range of a random variable, where `assume M > 0` gives that of a constant.
_RANDOM_THOUGH_BOUNDED = re.compile(r"[U-Z](_.*)?|.*_(hat|tilde)(_.*)?")


class _Sum(NamedTuple):
    """The sum of `weight` times the random `factors`, up to `last`."""

    weight: Term
    factors: tuple[Term, ...]
    last: Term


class _Monomial(NamedTuple):
    """Random factors that each involve one observation, and sums over the sample."""

    factors: tuple[Term, ...] = ()
    sums: tuple[_Sum, ...] = ()


_Polynomial = dict[_Monomial, Term]


def has_moments(term: Term) -> bool:
    return "call" in term.ops and any(node.op == "call" and node.value in MOMENTS for node in subterms(term))


class Moments:
    """`laws` is by the name in the `sample` directive, with the index i if it has one.

    A capital, an accented letter, an error term or a response that has no law and is not among the `constants` is taken
    as random, with moments that are not known. `guessed` collects those names.
    """

    def __init__(self, laws: Mapping[str, Law], parameters: set[str], constants: set[str]) -> None:
        self.laws, self.parameters = laws, parameters
        self.constants = parameters | {name for name in constants if not _RANDOM_THOUGH_BOUNDED.fullmatch(name)}
        self.guessed: set[str] = set()
        # The names given to unknown moments, without their index. They are constants.
        self.unknown: set[str] = set()
        self.index, self.products = "j", 0
        self.sums: list[Term] = []
        # What the expansions take for granted: that a sample is large enough to hold the observations that are named.
        self.conditions: list[Relation] = []

    def __call__(self, term: Term) -> Term:
        if not has_moments(term):
            return term
        self.index = fresh_name("j", {node.value for node in subterms(term) if node.op == "var"})
        self.constants = self.constants | sample_sizes([term])
        self.sums += [node for node in subterms(term) if node.op in OVER_DATA]
        done: dict[Term, Term] = {}
        for node in subterms(term):
            args = tuple(done[arg] for arg in node.args)
            is_moment = node.op == "call" and node.value in MOMENTS
            done[node] = self.moment(node.value, args) if is_moment else Term(node.op, args, node.value)
        return done[term]

    def moment(self, kind: str, args: Sequence[Term]) -> Term:
        parameters = self.parameters.union(name for name in self.constants if not _looks_random(name))
        for arg in args:
            names = variables([arg])
            if sizes := sorted(filter(self.law_of, sample_sizes([arg]))):
                raise Unreadable(f"the number of terms, {sizes[0]}, is random")
            if "s" not in self.constants and not self.law_of("s") and variable("s") ** 2 in subterms(arg):
                raise Unreadable("s^2 may be a sample variance, and so random", "s")
            is_understood = any(map(self.is_unknown_moment, names)) or (self.laws and names <= parameters)
            if not (self.random_names(arg) or is_understood):
                raise Unreadable(f"nothing says what is random in {kind}({arg})", kind)
        if kind == "E" and (whole := _as_product(args[0])) and self.has_independent_factors(whole):
            return Term("prod", (self.mean(self.expand(whole.args[0])), *whole.args[1:]))
        first, last = self.expand(args[0]), self.expand(args[-1])
        if kind == "E":
            return self.mean(first)
        return self.mean(self.times(first, last)) - self.mean(first) * self.mean(last)

    def has_independent_factors(self, whole: Term) -> bool:
        body, index = whole.args[:2]
        is_own = (self.law_of(name) and self.site(name) == index.value for name in self.random_names(body))
        return all(is_own) and body.ops.isdisjoint(OVER_DATA)

    @property
    def indices(self) -> set[str]:
        return {*INDICES, *(node.args[1].value for node in self.sums)}

    def split(self, name: str) -> tuple[str, str]:
        """X_t is an observation of X where some sum runs over t."""
        stem, _, index = name.rpartition("_")
        return (stem, index) if stem and index in self.indices else split_index(name)

    def law_of(self, name: str) -> Law | None:
        """A bare capital X has the law of its sample, if all the observations share one."""
        stem, index = self.split(name)
        law = self.laws.get(f"{stem}_i")
        if name in self.laws or not law:
            return self.laws.get(name)
        if index:
            return law.at(index)
        return law if _looks_random(name) and name not in self.constants and law.at("1") == law else None

    def is_random(self, name: str) -> bool:
        datum = f"{name.rpartition('_')[0]}_i"
        if self.law_of(name) or datum in self.laws:
            return True
        return _looks_random(name) and self.constants.isdisjoint([name, datum]) and not self.is_unknown_moment(name)

    def is_unknown_moment(self, name: str) -> bool:
        return not self.unknown.isdisjoint([name, name.rpartition("_")[0]])

    def random_names(self, term: Term) -> list[str]:
        return sorted(filter(self.is_random, variables([term])))

    def site(self, name: str) -> str:
        """Which observation a random name belongs to."""
        if name.endswith(f"_{self.index}"):
            return self.index
        return "" if name in self.laws and not name.endswith("_i") else self.split(name)[1]

    def expand(self, term: Term) -> _Polynomial:
        names = self.random_names(term)
        if not names:
            return {_Monomial(): term}
        op, args = term.op, term.args
        if op in ("add", "neg"):
            return _collected(
                [(key, -value if op == "neg" else value) for arg in args for key, value in self.expand(arg).items()]
            )
        power = args[1].rational if op == "pow" else None
        if op == "mul" or (power is not None and power.q == 1 and 0 < power <= MAX_POWER):
            result = {_Monomial(): ONE}
            for factor in args if power is None else [args[0]] * int(power.p):
                result = self.times(result, self.expand(factor))
            return result
        if op == "sum" and args[2] is ONE:
            return self.summed(self.expand(args[0]), args[1].value, args[3])
        if op == "diff" and not self.random_names(args[2]) and (slope := self.differentiated(term)) is not None:
            return slope
        if op == "log" and (parted := _parted_logarithm(args[0])):
            return self.expand(parted)
        if len(names) > 1 or names[0] not in term.free or "sum" in term.ops:
            raise Unreadable(f"the expectation of {term} does not follow from linearity")
        return {_Monomial((term,)): ONE}

    def times(self, first: _Polynomial, second: _Polynomial) -> _Polynomial:
        self.products += len(first) * len(second)
        if self.products > MAX_PRODUCTS:
            raise Unreadable("an expectation here has too many terms")
        return _collected(
            [
                (_Monomial(_sorted(a.factors + b.factors), _sorted(a.sums + b.sums)), product([x, y]))
                for a, x in first.items()
                for b, y in second.items()
            ]
        )

    def summed(self, body: _Polynomial, index: str, last: Term) -> _Polynomial:
        def varies(term: Term) -> bool:
            return index in term.free or bool(indexed_by(index, term.free))

        terms = []
        for (factors, sums), value in body.items():
            if any(varies(part) for inner in sums for part in (inner.weight, *inner.factors)):
                raise Unreadable("the expectation of a double sum is not read")
            inside = _sorted([reindex(factor, index, self.index) for factor in factors if varies(factor)])
            if not all(map(self.random_names, inside)):
                raise Unreadable(f"a sample is indexed by {index} here, but not in its `sample` line", "E")
            outside = tuple(factor for factor in factors if not varies(factor))
            weight, scale = (reindex(value, index, self.index), ONE) if varies(value) else (ONE, value)
            if inside:
                terms.append((_Monomial(outside, _sorted([*sums, _Sum(weight, inside, last)])), scale))
            else:
                terms.append((_Monomial(outside, sums), product([scale, self.over_sample(weight, last)])))
        return _collected(terms)

    def over_sample(self, body: Term, last: Term) -> Term:
        varies = self.index in body.free or indexed_by(self.index, body.free)
        return Term("sum", (body, variable(self.index), ONE, last)) if varies else product([last, body])

    def differentiated(self, term: Term) -> _Polynomial | None:
        """A derivative is linear too. None if a random factor depends on what varies."""
        body, over, *rest = term.args
        terms = []
        for (factors, sums), value in self.expand(body).items():
            fixed = [*factors, *(part for inner in sums for part in inner.factors)]
            if any(over.value in part.free for part in fixed + [inner.weight for inner in sums[1:]]):
                return None
            if sums and over.value in sums[0].weight.free:
                slope = Term("diff", (value * sums[0].weight, over, *rest))
                terms.append((_Monomial(factors, (sums[0]._replace(weight=slope), *sums[1:])), ONE))
            elif over.value in value.free:
                terms.append((_Monomial(factors, sums), Term("diff", (value, over, *rest))))
        return None if self.is_random(over.value) else _collected(terms)

    def mean(self, polynomial: _Polynomial) -> Term:
        return total(product([value, self.mean_of_monomial(monomial)]) for monomial, value in polynomial.items())

    def mean_of_monomial(self, monomial: _Monomial) -> Term:
        by_site: dict[str, list[Term]] = defaultdict(list)
        for factor in monomial.factors:
            by_site[self.site(self.random_names(factor)[0])].append(factor)
        items: list[str | _Sum] = [*by_site, *monomial.sums]
        every = [*monomial.factors, *(factor for inner in monomial.sums for factor in inner.factors)]
        names = [name for factor in every for name in self.random_names(factor)]
        unknown = [name for name in names if not self.has_law(name)]
        if unknown and len(items) > 1:
            raise Unreadable(f"nothing says whether the values of {split_index(unknown[0])[0]} are independent", "E")
        for name in names:
            if len(items) > 1 and name not in self.laws and f"{name}_i" in self.laws:
                raise Unreadable(f"nothing says which observation {name} is")
        if len(by_site.keys() - {""}) > 1 and by_site.keys() & self.indices:
            raise Unreadable("whether two indices are equal decides an expectation here")
        if len(items) > MAX_FACTORS:
            raise Unreadable(f"an expectation here multiplies more than {MAX_FACTORS} sums")
        return total(product(self.cumulant(block, by_site) for block in blocks) for blocks in _partitions(items))

    def has_law(self, name: str) -> bool:
        return bool(self.law_of(self.as_observed(name)))

    def as_observed(self, name: str) -> str:
        return name[: -len(self.index)] + "i" if name.endswith(f"_{self.index}") else name

    def cumulant(self, block: Sequence[str | _Sum], by_site: Mapping[str, list[Term]]) -> Term:
        sites = [item for item in block if isinstance(item, str)]
        sums = [item for item in block if isinstance(item, _Sum)]
        if len(sites) > 1 or (sites == [""] and sums):
            return ZERO
        if len({inner.last for inner in sums}) > 1:
            ranges = {
                (name, inner.last) for inner in sums for part in inner.factors for name in self.random_names(part)
            }
            if len(ranges) > len({name for name, _ in ranges}):
                raise Unreadable("sums over different parts of one sample are multiplied under an expectation")
            return ZERO
        site = sites[0] if sites else self.index
        if sites and sums and not self.is_summed(site, by_site[site], sums):
            return ZERO
        groups = [by_site[site] for site in sites]
        groups += [[reindex(factor, self.index, site) for factor in inner.factors] for inner in sums]
        value = total(
            product(
                [
                    number((-1) ** (len(parts) - 1) * factorial(len(parts) - 1)),
                    *(self.mean_at_site([factor for group in part for factor in group]) for part in parts),
                ]
            )
            for parts in _partitions(groups)
        )
        weighted = product([*(reindex(inner.weight, self.index, site) for inner in sums), value])
        return weighted if sites else self.over_sample(weighted, sums[0].last)

    def is_summed(self, site: str, factors: Sequence[Term], sums: Sequence[_Sum]) -> bool:
        """Whether sums with one range hold the observation that these factors are about."""
        last, inside = sums[0].last, _stems(part for inner in sums for part in inner.factors)
        shared = {name for name in _stems(factors) & inside if self.is_random(f"{name}_i")}
        if not shared or (site.isdigit() and last.op == "num"):
            return bool(shared) and int(site) <= last.value
        if site.isdigit():
            self.conditions += [relation(last, ">=", number(int(site)))] * (site != "1")
        elif len({node.args[2:] for node in self.sums if node.args[1].value == site or shared & _stems([node])}) > 1:
            raise Unreadable(f"whether {min(shared)}_{site} is among those summed decides an expectation here")
        return True

    def mean_at_site(self, factors: Sequence[Term]) -> Term:
        by_name: dict[str, list[Term]] = defaultdict(list)
        for factor in factors:
            by_name[self.random_names(factor)[0]].append(factor)
        if not all(map(self.has_law, by_name)):
            return self.unknown_moment(factors)
        means = []
        for name, own in by_name.items():
            law = self.law_of(self.as_observed(name))
            assert law
            if name != self.as_observed(name):
                law = law.at(self.index)
            is_power = all(factor.op == "var" for factor in own)
            means.append(law.moment(len(own)) if is_power else law.mean_of(product(own), name))
        return product(means)

    def unknown_moment(self, factors: Sequence[Term]) -> Term:
        """A variable such as E_X_X_Y, for E[X^2 Y]."""
        names = sorted(factor.value for factor in factors if factor.op == "var")
        if len(names) < len(factors):
            raise Unreadable(f"the expectation of {product(factors)} needs a distribution", "E")
        self.guessed.update(self.as_observed(name) for name in names if not self.has_law(name))
        site = self.site(names[0])
        stems = (name.removesuffix(f"_{site}").replace("_", "") for name in names)
        self.unknown.add(moment := "_".join(["E", *stems]))
        return variable(f"{moment}_{site}" if site else moment)


def _stems(terms: Iterable[Term]) -> set[str]:
    return {name.rpartition("_")[0] for name in variables(terms)} - {""}


def _looks_random(name: str) -> bool:
    return bool(_LOOKS_RANDOM.fullmatch(name))


def _as_product(term: Term) -> Term | None:
    """The term as a product over a sample, if it is one or is the exponential of a multiple of a sum."""
    if term.op != "exp":
        return term if term.op == "prod" else None
    *scales, last = term.args[0].args if term.args[0].op == "mul" else term.args
    if last.op != "sum":
        return None
    body, index, *ends = last.args
    if any(index.value in scale.free or indexed_by(index.value, scale.free) for scale in scales):
        return None
    return Term("prod", (apply("exp", product([*scales, body])), index, *ends))


def _parted_logarithm(term: Term) -> Term | None:
    """The logarithm of a likelihood as a sum. A factor that is not positive leaves the claim undefined, not wrong."""
    op, args = term.op, term.args
    logs = [apply("log", arg) for arg in args]
    if op == "phi":
        return -(args[0] ** 2 + apply("log", TWO * PI)) / 2
    if op == "prod":
        return Term("sum", (logs[0], *args[1:]))
    if op == "mul":
        return Term("add", tuple(logs))
    if op == "pow" and args[1].rational is None:
        return args[1] * logs[0]
    return args[0] if op == "exp" else -logs[0] if op == "inv" else None


def _sorted(items: Sequence[_T]) -> tuple[_T, ...]:
    return tuple(sorted(items, key=str))


def _collected(terms: Sequence[tuple[_Monomial, Term]]) -> _Polynomial:
    grouped: dict[_Monomial, list[Term]] = defaultdict(list)
    for monomial, value in terms:
        grouped[monomial].append(value)
    return {monomial: total(values) for monomial, values in grouped.items()}


def _partitions(items: Sequence[_T]) -> Iterator[list[list[_T]]]:
    if not items:
        yield []
        return
    for blocks in _partitions(items[1:]):
        yield [[items[0]], *blocks]
        for at, block in enumerate(blocks):
            yield [*blocks[:at], [items[0], *block], *blocks[at + 1 :]]
