"""Choose the subcommand, load only that one, and turn bad input into exit status 2."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from proofs.kernel.errors import InputError

COMMANDS = {
    "prove": "prove or refute one claim",
    "recheck": "check a certificate with the kernel alone",
    "check": "check every step of claim files and documents",
    "paper": "verify a bundled derivation and write its report",
    "derive": "derive a model's likelihood theory from its density",
    "fit": "fit a model to censored or truncated data",
    "simulate": "set a model's derived theory beside simulated replicates",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="statproof", description="Check the mathematics of statistical derivations.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if words[:1] == [name]:
            module = import_module(f"proofs.cli.{name}")
            command.add_argument("--json", action="store_true", help="print one JSON value and nothing else")
            module.configure(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    try:
        return int(args.run(args))
    except InputError as error:
        print(f"statproof: {error}", file=sys.stderr)
    except BrokenPipeError:
        return 141
    except OSError as error:
        print(f"statproof: {error.filename or 'error'}: {error.strerror or error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 2
