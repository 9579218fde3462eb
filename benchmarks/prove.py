"""The prover on tests/data/claims.jsonl beside SymPy, with ten seconds a claim, and the cost of a whole process.

SymPy gets each link in turn: `simplify` for an identity, and for an inequality `ask`, then its solver.
"""

import json
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path
from time import perf_counter

import sympy

import proofs
from proofs.kernel.parser import parse_claim
from proofs.search.clock import OutOfTime, time_limit
from proofs.syntax.symbolic import to_sympy

SECONDS = 10
CLAIMS = Path(__file__).parents[1] / "tests" / "data" / "claims.jsonl"


def by_statproof(text):
    return {"proved": True, "refuted": False}.get(proofs.prove(text, timeout=SECONDS).verdict)


def by_sympy(text):
    claim = parse_claim(text)
    try:
        with time_limit(SECONDS):
            given = [relation(*link) for chain in claim.conditions for link in chain.links]
            answers = [link_by_sympy(link, given) for link in claim.relations[0].links]
    except (OutOfTime, Exception):
        return None
    return False if False in answers else None if None in answers else True


def relation(left, operator, right):
    sides = [to_sympy(side).rewrite(sympy.erf).doit() for side in (left, right)]
    return sympy.Rel(*sides, "==" if operator == "=" else operator, evaluate=False)


def link_by_sympy(link, given):
    wanted = relation(*link)
    if link[1] == "=":
        return wanted.lhs == wanted.rhs or sympy.simplify(wanted.lhs - wanted.rhs).equals(0)
    answer = sympy.ask(wanted, sympy.And(*given))
    if answer is None and len(wanted.free_symbols) == 1:
        (x,) = wanted.free_symbols
        domain = sympy.And(*given).as_set() if given else sympy.Reals
        return domain.is_subset(sympy.solve_univariate_inequality(wanted, x, relational=False, domain=domain))
    return answer


def score(name, decide, entries):
    times, outcomes = [], Counter()
    for entry in entries:
        started = perf_counter()
        answer = decide(entry["claim"])
        times.append(perf_counter() - started)
        outcomes["open" if answer is None else "right" if bool(answer) == entry["true"] else "wrong"] += 1
    counts = ", ".join(f"{outcomes[kind]} {kind}" for kind in ("right", "wrong", "open"))
    print(f"{name}: {counts}")
    print(f"  median {statistics.median(times) * 1000:.0f} ms, slowest {max(times):.2f} s, all {sum(times):.1f} s")
    return sum(times)


def process_seconds(*words):
    def once():
        started = perf_counter()
        subprocess.run([sys.executable, *words], check=True, capture_output=True)
        return perf_counter() - started

    return min(once() for _ in range(7))


if __name__ == "__main__":
    entries = [json.loads(line) for line in CLAIMS.read_text(encoding="utf-8").splitlines()]
    ours, theirs = score("statproof", by_statproof, entries), score("SymPy", by_sympy, entries)
    print(f"the whole file takes {ours / theirs:.3f} of SymPy's time")
    whole = process_seconds("-m", "proofs", "prove", "1 - Phi(x) < phi(x)/x for x > 0")
    importing = process_seconds("-c", "import sympy")
    print(f"a whole `statproof prove` takes {whole:.2f} s; `import sympy` takes {importing:.2f} s")
