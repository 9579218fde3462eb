"""`statproof derive`: a model's likelihood theory from its density."""

import argparse
import json

from proofs.cli.model_options import add_scheme_options, assigned, thresholds_of
from proofs.derivation.result import exit_status
from proofs.models.files import families
from proofs.models.model import Model
from proofs.models.theory import DEFAULT_TIMEOUT, derive
from proofs.report.output import write_file


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Built-in families: {', '.join(families())}."
    parser.add_argument("model", metavar="MODEL", help="a built-in family, or a .toml or .json model file")
    parser.add_argument("--at", nargs="+", action="extend", metavar="NAME=VALUE", help="evaluate at these values")
    parser.add_argument(
        "--expect", action="append", default=[], metavar="FORMULA", help="check 'bias[sigma] = -sigma/n'"
    )
    parser.add_argument("--delta", action="append", default=[], metavar="FUNCTION", help="estimate this function too")
    parser.add_argument("--latex", action="store_true", help="print a LaTeX document")
    parser.add_argument("--fragment", action="store_true", help="print LaTeX without a preamble, for \\input")
    parser.add_argument("--out", metavar="FILE", help="write to this file instead")
    parser.add_argument(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT,
        metavar="S",
        help=f"seconds for each proof; 0 tries none (default: {DEFAULT_TIMEOUT:g})",
    )
    changes = parser.add_argument_group("changes to the model")
    changes.add_argument("--known", nargs="+", action="extend", metavar="NAME", help="take these parameters as known")
    changes.add_argument("--constraint", action="append", default=[], metavar="EQUATION", help="such as 'sigma = mu'")
    changes.add_argument("--reparametrise", metavar="CHANGE", help="such as 'rate = 1/theta for theta > 0'")
    add_scheme_options(changes)


def _model(args: argparse.Namespace) -> Model:
    model = Model.load(args.model)
    if args.reparametrise:
        formulas, _, ranges = args.reparametrise.partition(" for ")
        model = model.reparametrised(ranges, **assigned(formulas.split(";")))
    thresholds = {kind: value for kind, value in thresholds_of(args).items() if value is not None}
    model = model.knowing(*args.known or ()).observed(**thresholds)
    return model.replace(constraints=[*model.constraints, *args.constraint])


def run(args: argparse.Namespace) -> int:
    theory = derive(_model(args), assigned(args.at), args.delta, args.timeout)
    comparisons = [theory.expect(statement) for statement in args.expect]
    wants_latex = args.latex or args.fragment or (args.out or "").endswith(".tex")
    latex = theory.latex(comparisons, standalone=not args.fragment) if wants_latex else None
    if args.json:
        answer = theory.to_json() | {"expect": [comparison.to_json() for comparison in comparisons]}
        output = json.dumps(answer | ({"latex": latex} if latex else {}))
    else:
        output = (latex or theory.text(comparisons)).rstrip("\n")
    if args.out:
        write_file(args.out, output + "\n")
    else:
        print(output)
    return 1 if theory.refusal else exit_status(comparison.verdict for comparison in comparisons)
