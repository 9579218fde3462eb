"""Terms as text in the claim language. The parser reads the text back to the same term."""

from flint import fmpq, fmpz

from proofs.kernel.terms import ONE, ZERO, Term

_ATOM = 5
_BINDING = {"add": 1, "neg": 2, "mul": 3, "inv": 3, "pow": 4}


def show(term: Term) -> str:
    op, args = term.op, term.args
    if op == "num":
        return _decimal(term.value)
    if op == "var":
        return str(term.value)
    if op == "add":
        rest = (f" - {_within(a.args[0], 3)}" if a.op == "neg" else f" + {_within(a, 3)}" for a in args[1:])
        return _within(args[0], 2) + "".join(rest)
    if op == "mul":
        rest = (f"/{_within(a.args[0], 4)}" if a.op == "inv" else f"*{_within(a, 4)}" for a in args[1:])
        return _within(args[0], 4) + "".join(rest)
    if op == "neg":
        return f"-{_within(args[0], 3)}"
    if op == "inv":
        return f"1/{_within(args[0], 4)}"
    if op == "pow":
        return f"{_within(args[0], _ATOM)}^{_within(args[1], _ATOM)}"
    words = [arg.text for arg in args]
    if op == "diff":
        words[2:] = [words[3], words[2]] if args[2] is not args[1] else [] if args[3] is ONE else words[3:]
    elif op == "limit":
        words[3:] = [] if args[3] is ZERO else ["right" if args[3] is ONE else "left"]
    return f"{term.value or op}({', '.join(words)})" if args else op


def _within(term: Term, binding: int) -> str:
    return term.text if _BINDING.get(term.op, _ATOM) >= binding else f"({term.text})"


def _decimal(value: fmpq) -> str:
    places = value.q.bit_length()
    padded = str(value.p * fmpz(10) ** places // value.q)
    digits = padded.rstrip("0")
    if not digits:
        return "0"
    exponent = len(padded) - len(digits) - places
    if exponent > 6 or exponent + len(digits) < -5:
        fraction = f".{digits[1:]}" if digits[1:] else ""
        return f"{digits[0]}{fraction}e{exponent + len(digits) - 1}"
    if exponent >= 0:
        return digits + "0" * exponent
    digits = digits.rjust(1 - exponent, "0")
    return f"{digits[:exponent]}.{digits[exponent:]}"
