"""`statproof fit`: maximum likelihood from a table of exact, censored and truncated rows."""

import argparse
import json
import sys

from proofs.cli.model_options import add_model_options, assigned, model_of, report_refusal, thresholds_of
from proofs.fitting.display import figures_for
from proofs.fitting.fits import METHODS, NoMLE, fit
from proofs.fitting.setting import as_level
from proofs.models.regularity import Refusal

_COLUMNS = {
    "time": "times of failure or of right censoring",
    "event": "1 where the time is a failure, 0 where it is censored",
    "lower": "lower bounds; empty where a row is left-censored",
    "upper": "upper bounds; empty where a row is right-censored",
    "column": "plain values, exact unless a threshold censors them",
    "count": "how many observations each row stands for",
    "entry": "each row's left truncation point",
}
_PLOTS = {"qq": "a Q-Q plot", "profile": "each profile likelihood", "trace": "the method's path"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA.csv", help="columns time,event or lower,upper, or one plain column")
    add_model_options(parser)
    columns = parser.add_argument_group("columns, where their names differ")
    for role, meaning in _COLUMNS.items():
        columns.add_argument(f"--{role}", metavar="NAME", help=meaning)
    columns.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if it is ambiguous")
    search = parser.add_argument_group("search")
    search.add_argument("--method", choices=METHODS, type=str.lower, default="newton", help="default: newton")
    search.add_argument("--start", nargs="+", action="extend", metavar="NAME=VALUE", help="where the search begins")
    search.add_argument("--constraint", action="append", default=[], metavar="EQUATION", help='such as "mu = 2*sigma"')
    output = parser.add_argument_group("output")
    output.add_argument("--profile", action="store_true", help="add profile likelihood intervals")
    output.add_argument(
        "--interval",
        action="append",
        default=[],
        metavar="EXPRESSION",
        help='such as "quantile(0.1)" or "survival(365)"',
    )
    output.add_argument(
        "--test", action="append", default=[], metavar="EQUATION", help='a likelihood-ratio test, as of "shape = 1"'
    )
    output.add_argument("--latex", action="store_true", help="print a LaTeX table")
    for plot, meaning in _PLOTS.items():
        output.add_argument(f"--plot-{plot}", metavar="FILE", help=f"draw {meaning} as .pdf, .png or .svg")


def run(args: argparse.Namespace) -> int:
    plots = {plot: path for plot in _PLOTS if (path := getattr(args, f"plot_{plot}"))}
    for path in plots.values():
        figures_for(path)
    level = as_level(args.level)
    try:
        result = fit(
            model_of(args),
            args.data,
            **{role: getattr(args, role) for role in _COLUMNS},
            **thresholds_of(args),
            decimal=args.decimal,
            fix=assigned(args.fix),
            constraints=args.constraint,
            method=args.method,
            start=args.start and assigned(args.start),
        )
    except NoMLE as reason:
        print(json.dumps({"no_mle": str(reason)}) if args.json else f"No MLE exists: {reason}.")
        return 1
    except Refusal as refusal:
        return report_refusal(refusal, args.json)
    for note in result.notes:
        print(f"statproof: note: {note}", file=sys.stderr)
    summary = result.summary(level, args.profile, args.interval, args.test)
    for plot, path in plots.items():
        getattr(result, f"plot_{plot}")(path, *([level] if plot == "profile" else []))
    if args.json:
        print(json.dumps(summary.as_dict() | ({"latex": summary.latex()} if args.latex else {}), indent=2))
    else:
        print(summary.latex() if args.latex else summary)
    return 0
