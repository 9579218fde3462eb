"""`statproof simulate`: draw replicates from a model and set them beside its derived theory."""

import argparse
import json
from functools import partial

from rich.console import Console
from rich.progress import Progress

from proofs.cli.model_options import add_model_options, assigned, model_of, report_refusal, thresholds_of
from proofs.fitting.display import figures_for
from proofs.fitting.simulation import simulate
from proofs.models.regularity import Refusal


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.epilog = "--censor-right also takes times separated by commas, which the rows of a sample take in turn."
    parser.add_argument("--at", nargs="+", action="extend", metavar="NAME=VALUE", help="the true parameters")
    parser.add_argument("-n", "--n", nargs="+", type=int, default=[100], help="sample sizes (default: 100)")
    parser.add_argument("--replicates", type=int, default=10_000, help="for each size (default: 10000)")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--em-runs", type=int, default=10, help="replicates that measure EM's rate (default: 10)")
    parser.add_argument("--plot", metavar="FILE", help="draw every figure against n, as .pdf, .png or .svg")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, help="local cores to use (default: all)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster; needs statproof[cluster]")


def run(args: argparse.Namespace) -> int:
    if args.plot:
        figures_for(args.plot)
    thresholds = thresholds_of(args)
    if "," in (args.censor_right or ""):
        thresholds["censor_right"] = args.censor_right.split(",")
    console = Console(stderr=True)
    try:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Simulating", total=args.replicates * len(args.n))
            result = simulate(
                model_of(args),
                assigned(args.at),
                args.n,
                args.replicates,
                seed=args.seed,
                level=args.level,
                fix=assigned(args.fix),
                **thresholds,
                em_runs=args.em_runs,
                jobs=args.jobs,
                scheduler=args.scheduler,
                progress=partial(bar.advance, task),
            )
    except Refusal as refusal:
        return report_refusal(refusal, args.json)
    print(json.dumps(result.as_dict(), indent=2) if args.json else result)
    if args.plot:
        result.plot(args.plot)
    return 0
