"""The options that `fit` and `simulate` share: a model, its constants and how it is observed."""

import argparse
import json
from typing import Any

from proofs.kernel.errors import InputError
from proofs.models.model import SCHEMES
from proofs.models.regularity import Refusal

_MEANINGS = {
    "censor_left": "values up to this are recorded as it",
    "censor_right": "values from this up are recorded as it",
    "truncate_left": "values up to this are never seen",
    "truncate_right": "values above this are never seen",
}


def add_scheme_options(group: Any) -> None:
    for kind in SCHEMES:
        group.add_argument(f"--{kind.replace('_', '-')}", metavar="X", help=_MEANINGS[kind])


def add_model_options(parser: argparse.ArgumentParser) -> None:
    model = parser.add_argument_group("model")
    either = model.add_mutually_exclusive_group(required=True)
    either.add_argument("--family", help="normal, lognormal, exponential, weibull, gamma, logistic, rayleigh, ...")
    either.add_argument("--model", metavar="FILE", help="a .toml or .json model file")
    model.add_argument("--fix", nargs="+", action="extend", metavar="NAME=VALUE", help="known, so not estimated")
    add_scheme_options(model)
    model.add_argument("--level", type=float, default=0.95, help="of every interval (default: 0.95)")


def model_of(args: argparse.Namespace) -> str:
    return str(args.model if args.family is None else args.family)


def thresholds_of(args: argparse.Namespace) -> dict[str, Any]:
    return {kind: getattr(args, kind) for kind in SCHEMES}


def assigned(words: list[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for word in words or []:
        name, equals, value = map(str.strip, word.partition("="))
        if not equals or name in values:
            raise InputError(f"{name} is given twice" if equals else f"expected NAME=VALUE, not {word!r}")
        values[name] = value
    return values


def report_refusal(refusal: Refusal, as_json: bool) -> int:
    print(json.dumps({"refuse_kind": refusal.kind, "refuse": str(refusal)}) if as_json else f"Refused: {refusal}")
    return 1
